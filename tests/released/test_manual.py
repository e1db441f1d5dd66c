"""The Python of the released manual still runs. `manual/` holds each page's programs, exactly as they were released."""

import inspect
import pkgutil
import shutil
from pathlib import Path

import pytest

from rulenerc import Recognizer
from rulenerc.cli import main
from rulenerc.files import SHIPPED
from rulenerc.formats.stream import read_corpus
from rulenerc.workbench.check import check_grammar
from rulenerc.workbench.diff import difference
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.search import Search
from rulenerc.workbench.suggest import suggest

HERE = Path(__file__).parent

# Each name that the manual gives, with the parameters that it was released with.
SIGNATURES = {
    "rulenerc.Recognizer.load": "grammar",
    "rulenerc.Recognizer.from_text": "text path",
    "rulenerc.Recognizer.tag": "self sentence",
    "rulenerc.Recognizer.tag_document": "self sentences",
    "rulenerc.Recognizer.tag_documents": "self documents",
    "rulenerc.Recognizer.tag_file": "self path",
    "rulenerc.Token": "form lemma upos xpos feats",
    "rulenerc.Entity": "label text sentence start end rule source score fields",
    "rulenerc.RulenercError": "diagnostics",
    "rulenerc.recognizer.Recognizer.run": "self tokens",
    "rulenerc.tagging.tag_files": "recognizer paths output",
    "rulenerc.formats.stream.read_corpus": "path",
    "rulenerc.evaluate.evaluation.evaluate": "tokens gold result",
    "rulenerc.evaluate.scores.score": "gold predicted",
    "rulenerc.importers.compiling.compile_fitted": "",
    "rulenerc.importers.compiling.compile_file": "path",
    "rulenerc.integrations.dask.tag_bag": "documents grammar",
    "rulenerc.workbench.draft.Draft": "path source unsaved",
    "rulenerc.workbench.draft.Draft.load": "grammar",
    "rulenerc.workbench.explanation.SentenceReport.of": "draft tokens sentence",
    "rulenerc.workbench.explanation.reason_lines": "reason unfold",
    "rulenerc.workbench.search.Search": "pattern tokens grammar language policy",
    "rulenerc.workbench.diff.difference": "old new gold",
    "rulenerc.workbench.suggest.suggest": "draft tokens gold most",
    "rulenerc.workbench.check.check_grammar": "path text tokens unsaved",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_name_keeps_its_path_and_its_parameters(name):
    released, parameters = SIGNATURES[name].split(), inspect.signature(pkgutil.resolve_name(name)).parameters
    assert list(parameters)[: len(released)] == released


@pytest.fixture
def run_page(tmp_path, monkeypatch, capsys):
    """Run a page's programs in a folder with the files that they name, and return their variables and their output."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(SHIPPED / "examples", "examples")
    assert main.run(["init", "en"]) == 0
    capsys.readouterr()

    def run(page):
        variables = {}
        exec((HERE / "manual" / f"{page}.txt").read_text(encoding="utf-8"), variables)
        return variables, capsys.readouterr().out

    return run


def test_the_python_page(run_page):
    run_page("python")
    assert "Bernardo Atxaga" in Path("names.tsv").read_text(encoding="utf-8")


def test_the_evaluation_page(run_page, capsys):
    assert main.run(["apply", "eu/eihera", "examples/basque.conllu", "-o", "tagged.conllu"]) == 0
    tagged = Path("tagged.conllu").read_text(encoding="utf-8")
    Path("gold.conllu").write_text(tagged.replace("-PER", "-ORG"), encoding="utf-8")
    variables, out = run_page("evaluation")
    evaluation, wrong = variables["evaluation"], tagged.count("B-PER")
    assert evaluation.scores.entities == (tagged.count("NER=B-") - wrong, *[tagged.count("NER=B-")] * 2)
    assert [line.split()[0] for line in out.splitlines()[1:]] == ["TYPE"] * wrong
    assert evaluation.gold.kind.sum() == evaluation.predicted.kind.sum() == wrong > 0
    assert evaluation.gold.partner.tolist() == list(range(evaluation.gold.spans.size))


def test_the_workbench_page(run_page):
    _, out = run_page("workbench")
    assert "as in the corpus" in out and "phase names" in out


def test_the_workbench_takes_what_it_took(run_page):
    draft, tokens = Draft.load("names.grammar"), read_corpus("sample.conllu").tokens
    gold, found = tokens.entities(), Recognizer.load("names.grammar").run(tokens).result.spans
    search = Search("@names", tokens, draft)
    assert search.matches.start.tolist() == found.start.tolist() and search.notices() == []
    assert sum(count for _, count in search.counts(["gold"])) == found.size
    assert len(list(difference(found, gold, gold).rows())) > 0 == len(list(difference(found, found).rows()))
    assert suggest(draft, tokens, gold).before.gold > 0
    assert check_grammar(Path("names.grammar"), None, tokens) == []


def test_the_compile_page(run_page):
    pytest.importorskip("sklearn")
    assert main.run(["features", "sample.conllu", "-o", "train.csv"]) == 0
    assert main.run(["features", "sample.conllu", "--schema", "train.csv", "-o", "test.csv"]) == 0
    variables, _ = run_page("compile")
    assert Recognizer.load("fitted.grammar").tag(["Bilbo"]) == variables["entities"]


@pytest.mark.parametrize(("page", "library"), [("scale", "dask"), ("spacy", "spacy")])
def test_a_page_whose_programs_check_themselves(run_page, page, library):
    pytest.importorskip(library)
    assert library in run_page(page)[0]
