import pytest

from rulenerc.cli.main import run
from rulenerc.files import SHIPPED
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar

UNTIDY = '# top\nlet  a=[form~/#/]   # why\n\n\n\nphase p:\n\t# above\n\trule r: a|"#"->X # after\n# end\n'
TIDY = '# top\nlet a = [form ~ /#/]  # why\n\nphase p\n    # above\n    rule r: a | "#" -> X  # after\n# end\n'


def test_rewrites_in_place_and_keeps_comments(tmp_path):
    (path := tmp_path / "a.grammar").write_text(UNTIDY)
    assert run(["fmt", "--check", str(path)]) == 1
    assert path.read_text() == UNTIDY
    assert run(["fmt", str(path)]) == 0
    assert path.read_text() == TIDY
    assert run(["fmt", "--check", str(path)]) == 0


def test_a_syntax_error_changes_no_file(tmp_path):
    (good := tmp_path / "a.grammar").write_text(UNTIDY)
    (bad := tmp_path / "b.grammar").write_text("let a =")
    assert run(["fmt", str(good), str(bad)]) == 1
    assert good.read_text() == UNTIDY


@pytest.mark.parametrize("path", sorted((SHIPPED / "grammars").rglob("*.grammar")), ids=lambda path: path.stem)
def test_is_idempotent_and_loses_nothing(path):
    original = parse_grammar(path.read_text())
    once = print_grammar(original)
    assert parse_grammar(once) == original
    assert print_grammar(parse_grammar(once)) == once
    assert [item.text for item in original.trivia.items if item.text not in once] == []
