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
            "# Rebuild: rulenerc learn train.conllu -o x.grammar --no-world-lists --licence 'CC BY 4.0'",
        ]


@pytest.mark.parametrize("most", [1, 20, 600])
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
    assert learn(invented.conllu(0, 100), "--on-top-of", "project/hand.grammar", output="project/x.grammar") == 0
    (tmp_path / "project").rename(tmp_path / "moved")
    assert f1("moved/x.grammar") > 0.95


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


def test_a_list_that_was_not_learned_is_never_overwritten(learn, tmp_path, capsys):
    (tmp_path / "x-lists").mkdir()
    (tmp_path / "x-lists/known-names.txt").write_text("Mine\n")
    assert learn(invented.conllu(0, 100)) == 1
    assert "was not learned" in capsys.readouterr().err
    assert (tmp_path / "x-lists/known-names.txt").read_text() == "Mine\n"
    assert not (tmp_path / "x.grammar").exists()


def test_a_teacher_labels_the_text_once(learn, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    from rulenerc.learn.teacher import Teacher

    (tmp_path / "encoder").mkdir()
    (tmp_path / "encoder/vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "ta", "."]))
    transformers.BertTokenizerFast.from_pretrained("encoder").save_pretrained("encoder")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=7, **sizes)).save_pretrained("encoder")
    (tmp_path / "text.conllu").write_text(invented.conllu(1, 10))
    options = "--teacher", "encoder", "--unlabelled", "text.conllu"
    assert learn(invented.conllu(0, 100), *options) == 0
    assert f1("x.grammar") > 0.9
    first = contents(tmp_path)
    monkeypatch.delattr(Teacher, "label")
    assert learn(invented.conllu(0, 100), *options) == 0
    assert contents(tmp_path) == first
