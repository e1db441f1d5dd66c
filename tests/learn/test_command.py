import re

import pytest
from learn import invented

from rulenerc.cli.main import run
from rulenerc.evaluate.scores import score
from rulenerc.formats.stream import read_corpus
from rulenerc.recognizer import Recognizer


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(corpus, *options, output="x.grammar"):
        (tmp_path / "train.conllu").write_text(corpus, encoding="utf-8")
        return run(["learn", "train.conllu", "-o", output, "--no-world-lists", *options])

    return command


def f1(grammar, corpus="train.conllu"):
    tokens = read_corpus(corpus).tokens
    return score(tokens.entities(), Recognizer.load(grammar).run(tokens).result.spans).entities.f1


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_seed_gives_the_same_files(learn, tmp_path):
    seen = []
    for seed in "001":
        assert learn(invented.conllu(0, 100), "--seed", seed) == 0
        seen.append({path: text.split(b"\n\n", 1)[-1] for path, text in contents(tmp_path).items()})
    assert seen[0] == seen[1]
    assert seen[0][tmp_path / "x.grammar"] != seen[2][tmp_path / "x.grammar"]


def test_every_file_states_its_licence_and_its_command(learn, tmp_path):
    assert learn(invented.conllu(0, 100), "--licence", "CC BY 4.0") == 0
    for path in [tmp_path / "x.grammar", *(tmp_path / "x-lists").iterdir()]:
        assert path.read_text().splitlines()[1:3] == [
            "# Licence: CC BY 4.0",
            '# Rebuild: rulenerc learn train.conllu -o x.grammar --no-world-lists --licence "CC BY 4.0"',
        ]


@pytest.mark.parametrize("most", [1, 3, 12])
def test_max_rules_bounds_the_lines_with_weights(learn, tmp_path, most):
    assert learn(invented.conllu(0, 300), "--max-rules", str(most)) == 0
    weighted = re.findall(r"^ .*(?: [-+]= | [-+]\d).*$", (tmp_path / "x.grammar").read_text(), re.MULTILINE)
    assert most / 3 < len(weighted) <= most


def test_a_dozen_sentences_are_learned(learn):
    assert learn(invented.conllu(0, 12)) == 0
    assert f1("x.grammar") > 0.8


def test_one_label_is_learned(learn):
    assert learn(invented.conllu(0, 100, labels=["NE"])) == 0
    assert f1("x.grammar") == 1


def test_odd_words_labels_and_paths_stay_text(learn, tmp_path):
    odd = {"ta": '"', "mo": "\\", "ne": "#", "se": "__out__", "lise": "type=x", "duva": "none", "sarto": "a b"}
    odd |= {"kipo": "J\u030c", "ralu": "\u01f0"}  # the same in lower case, but only after NFC

    def change(form, lemma, upos, tag):
        return odd.get(form, form), odd.get(lemma, lemma), upos, tag

    (tmp_path / "my rules").mkdir()
    assert learn(invented.conllu(0, 200, change, labels=["reject", "work.of-art"]), output="my rules/a #1.grammar") == 0
    assert f1("my rules/a #1.grammar") > 0.95


def test_a_grammar_moves_with_its_folder(learn, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/hand.grammar").write_text("phase found\n    rule name: [upos = PROPN]+ -> NE\n")
    assert learn(invented.conllu(0, 300), "--on-top-of", "project/hand.grammar", output="project/x.grammar") == 0
    (tmp_path / "project").rename(tmp_path / "moved")
    assert f1("moved/x.grammar") > 0.9


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ("", [], "the corpus is empty"),
        (invented.conllu(0, 20, lambda *row: (*row[:3], "O")), [], "no entities to learn from"),
        (invented.conllu(0, 10), [], "at least 5 entities, and the corpus has 4"),
        (invented.conllu(0, 20), ["-o", "train.conllu"], "would overwrite an input"),
        (invented.conllu(0, 20), ["-o", "missing/x.grammar"], "its folder does not exist"),
        (invented.conllu(0, 20), ["--teacher", "some/model"], "needs text to label"),
        (invented.conllu(0, 20), ["--on-top-of", "missing"], "no grammar named 'missing'"),
        (invented.conllu(0, 20), ["--lexicon", "missing.txt"], "no lexicon file 'missing.txt'"),
        (invented.conllu(0, 20), ["--language", "ue"], "no endings are known for the language 'ue'"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 50 else "",
)
def test_what_cannot_be_learned_is_named_and_nothing_is_written(learn, tmp_path, capsys, corpus, options, message):
    assert learn(corpus, *options) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["train.conllu"]


@pytest.mark.parametrize("name", ["x.grammar", "x-lists/known-names.txt", "x-lists/language.yaml"])
@pytest.mark.parametrize("change", ["edited", "written anew", "read-only"])
def test_the_users_work_is_refused_before_learning_unless_forced(learn, tmp_path, capsys, monkeypatch, name, change):
    corpus, path = invented.conllu(0, 40), tmp_path / name
    assert learn(corpus) == 0
    learned = contents(tmp_path)
    if change == "read-only":
        path.chmod(0o444)
    else:
        path.write_text(path.read_text() * (change == "edited") + "# mine\n")
    mine = contents(tmp_path)
    with monkeypatch.context() as patch:
        patch.delattr("rulenerc.cli.learning.learn.learned_from")
        assert learn(corpus) == 1
    assert re.search(f"^{name}: error: .*nothing was written\n.*--force", capsys.readouterr().err, re.MULTILINE)
    assert contents(tmp_path) == mine
    assert learn(corpus, "--force") == 0
    assert contents(tmp_path) == learned


def test_the_users_other_lists_may_lie_in_the_folder(learn, tmp_path):
    (tmp_path / "x-lists").mkdir()
    (tmp_path / "x-lists/my-firms.txt").write_text("Mine\n")
    assert learn(invented.conllu(0, 40)) == 0
    assert (tmp_path / "x-lists/my-firms.txt").read_text() == "Mine\n"


def test_nested_entities_and_long_names_are_counted(learn, capsys):
    row = "{}\t{}\t_\tPROPN\t_\t_\t_\t_\t_\t{}\n".format
    nested = row(1, "Ponti", "NER=B-WHO|NER.2=B-WHERE") + row(2, "Bank", "NER=I-WHO") + "\n"
    long = "".join(row(at, "Word", f"NER={'I' if at > 1 else 'B'}-WHO") for at in range(1, 21)) + "\n"
    assert learn(invented.conllu(0, 100) + 2 * nested + long) == 0
    messages = capsys.readouterr().err
    assert "train.conllu: warning: nested or overlapping entities are left out (2 of 45)" in messages
    assert "more than 12 words are found only where a list or your grammar has them (1 in the corpus)" in messages


def test_further_readings_are_counted(learn, capsys):
    stream = '"<to>"\n\t"to" ADP\n\t"to" PART\n"<Rome>"\n\t"Rome" PROPN NER=B-LOC\n"<.>"\n\t"." PUNCT\n\n'
    assert learn(stream * 6) == 0
    assert "only the first reading is used where a token has several (6 of 18)" in capsys.readouterr().err


@pytest.mark.parametrize("options", [["--lexicon", "all.txt"], ["--on-top-of", "hand.grammar"]])
@pytest.mark.parametrize("labels", [("WHO", "WHERE"), ("WHO",)])
def test_a_list_of_the_corpus_own_names_is_reported_and_withheld(learn, tmp_path, capsys, options, labels):
    corpus = invented.conllu(0, 300)
    (tmp_path / "train.conllu").write_text(corpus)
    tokens = read_corpus("train.conllu").tokens
    forms = tokens.column("form").texts()
    names = [(" ".join(forms[start:end]), label) for start, end, label in tokens.entities().triples()]
    (tmp_path / "all.txt").write_text("".join(f"{name}\ttype={label}\n" for name, label in names if label in labels))
    (tmp_path / "hand.grammar").write_text('lexicon all = "all.txt"\nphase a\n    rule r: all -> label of all\n')
    assert learn(corpus, *options) == 0
    assert re.search(
        r"all.txt: warning: the list .* contains (\d+) of the training corpus's \1 ", capsys.readouterr().err
    )
    (tmp_path / "new.conllu").write_text(invented.conllu(1, 100))
    assert f1("x.grammar", "new.conllu") > 0.9


def test_a_list_with_some_of_the_names_is_taken_as_it_is(learn, tmp_path, capsys):
    names = [row[1] for rows in invented.sentences(0, 150) for row in rows if row[3] != "O"]
    (tmp_path / "some.txt").write_text("\n".join(names))
    assert learn(invented.conllu(0, 300), "--lexicon", "some.txt") == 0
    assert "warning" not in capsys.readouterr().err


def test_a_teacher_labels_the_text_once(learn, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    from rulenerc.learn.teacher.model import Teacher

    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder/vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ta", "."]))
    transformers.BertTokenizerFast.from_pretrained("encoder").save_pretrained("encoder")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=7, **sizes)).save_pretrained("encoder")
    (tmp_path / "text.conllu").write_text(invented.conllu(1, 10))
    options = "--teacher", "encoder", "--unlabelled", "text.conllu"
    assert learn(invented.conllu(0, 400), *options) == 0
    assert f1("x.grammar") > 0.9
    first = contents(tmp_path)
    monkeypatch.delattr(Teacher, "label")
    assert learn(invented.conllu(0, 400), *options) == 0
    assert contents(tmp_path) == first
