import pytest

from rulenerc.cli.main import run
from rulenerc.diagnostics import RulenercError
from rulenerc.files import SHIPPED
from rulenerc.generated import check_output, check_replaceable, write_generated

TEXT = "# About it.\n\nphase a\n    rule r: [] -> X\n"


@pytest.fixture
def path(tmp_path):
    write_generated({tmp_path / "a.grammar": TEXT}, "learn")
    return tmp_path / "a.grammar"


@pytest.mark.parametrize("saved", [bytes, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")])
def test_a_command_replaces_its_own_file_however_its_lines_end(path, saved):
    path.write_bytes(saved(path.read_bytes()))
    write_generated({path: "phase b\n"}, "learn")
    assert path.read_text().splitlines()[1:] == ["phase b"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text + "# mine\n", "was edited"),
        (lambda text: "# mine\n" + text, "was edited"),
        (lambda text: text.replace("\n\n", "\n# mine\n\n"), "was edited"),
        (lambda text: text.replace("-> X", "-> Y"), "was edited"),
        (lambda text: text + text, "was edited"),
        (lambda _: TEXT, "may contain your own work"),
    ],
)
def test_any_edit_is_kept_and_no_other_file_is_written(path, edit, cause):
    path.write_text(edited := edit(path.read_text()))
    with pytest.raises(RulenercError, match=f"a.grammar: error: .*{cause}(?s:.*)--force"):
        write_generated({path.with_name("b.txt"): "Bilbo\n", path: TEXT}, "learn")
    assert [file.read_text() for file in path.parent.iterdir()] == [edited]


def test_another_commands_file_is_kept(path):
    with pytest.raises(RulenercError, match="written by 'rulenerc learn'"):
        check_replaceable(path, "compile")


def test_force_never_overwrites_an_input(path):
    with pytest.raises(RulenercError, match="overwrite an input"):
        write_generated({path: ""}, "learn", [path], force=True)


def test_fmt_leaves_the_checksum_valid(path):
    before = path.read_bytes()
    assert run(["fmt", str(path)]) == 0
    assert path.read_bytes() == before


def test_fmt_rewrites_no_file_if_one_is_read_only(tmp_path):
    paths = [tmp_path / "a.grammar", tmp_path / "b.grammar"]
    for path in paths:
        path.write_text("phase   a\n    rule r: [] -> X\n")
    paths[1].chmod(0o444)
    assert run(["fmt", *map(str, paths)]) == 1
    assert [path.read_text()[:9] for path in paths] == ["phase   a"] * 2
    assert run(["fmt", "--force", *map(str, paths)]) == 0
    assert [path.read_text()[:7] for path in paths] == ["phase a"] * 2


def test_import_replaces_only_its_own_grammar(tmp_path):
    (tmp_path / "p.json").write_text('{"ORG": [[{"LOWER": "acme"}]]}')
    command = ["import", str(tmp_path / "p.json"), "-o", str(path := tmp_path / "p.grammar")]
    assert [run(command), run(command)] == [0, 0]
    path.write_text(edited := path.read_text() + "# mine\n")
    assert run(command) == 1 and path.read_text() == edited
    assert run([*command, "--force"]) == 0 and "mine" not in path.read_text()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.grammar", TEXT),
        ("language.YAML", "endings: [a]\n"),
        ("places.txt", "# Mine.\nBilbo\ttype=LOC\tid=Q1\nNew York\t\nJackie O\n"),
        ("notes.txt", "# Only a comment.\n"),
    ],
)
def test_another_output_does_not_replace_a_grammar_list_or_map(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (tmp_path / "link.conllu").symlink_to(name)
    for output in (name, "link.conllu"):
        with pytest.raises(RulenercError, match="--force"):
            check_output(tmp_path / output)


@pytest.mark.parametrize("to", ["conllu", "iob2", "jsonl", "cg3", "apertium", "inline", "tsv", "csv", "html"])
def test_an_earlier_output_named_like_a_list_is_replaced(tmp_path, to):
    command = ["apply", "eu/eihera-paper", str(SHIPPED / "examples/basque.conllu"), "--to", to]
    assert [run([*command, "-o", str(tmp_path / "out.txt")]) for _ in range(2)] == [0, 0]
