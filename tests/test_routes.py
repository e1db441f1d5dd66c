"""Every command and interface finds what `apply` finds, on texts that are long enough to be cut, in every format.

Blocks and documents are made small. The grammar has a memory, so its entities show exactly where a route has cut.
"""

import json
import re
import shlex
import warnings
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

import pytest

from rulenerc import Recognizer, RulenercWarning
from rulenerc.cli import main
from rulenerc.evaluate.evaluation import evaluate
from rulenerc.evaluate.notation import forms_of
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.studio.api import BackgroundApi, StudioApi
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.studio.session import StudioSession
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.suggest import held_out, suggest

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")

GRAMMAR = """phase found
    rule person: "sir" < [capitalized]{2} -> PER
memory surnames = last words of @found
phase again
    fill @found
    rule recall: surnames -> label of surnames
"""
LISTED = "    rule entry: listed -> LOC\nphase linked\n    keep @again\n"
NOTHING = 'phase none\n    rule never: "never" -> PER\n'
SURNAMES = ["Abbot", "Baker", "Clark", "Davis", "Evans", "Frost"]
MAX_DOCUMENT_TOKENS, UNMARKED_SENTENCES = 90, 7
NOTE = "document memory is cleared"

# For each format, the name of its file and the options that read it.
FORMATS = {
    "conllu": ("c.conllu", {}),
    "conllx": ("c.conllx", {}),
    "conllup": ("c.conllup", {}),
    "iob2": ("c.iob2", {}),
    "bioes": ("c.bioes", {}),
    "jsonl": ("c.jsonl", {}),
    "cg3": ("c.cg", {}),
    "apertium": ("c.apertium", {}),
    "inline": ("c.sgml", {}),
    "brat": ("c.ann", {}),
    "docbin": ("c.spacy", {}),
    "text": ("c.txt", {}),
    "lines": ("c.txt", {"format": "lines"}),
    "folder": ("c", {}),
}


def random_document(random, sentence_count):
    """Return sentences of (form, tag). Every surname is gold, though only those after a full name can be found."""
    sentences = []
    for _ in range(sentence_count):
        surname = random.choice(SURNAMES)
        name = [("sir", "O"), ("John", "B-PER"), (surname, "I-PER")] if random.random() < 0.3 else [(surname, "B-PER")]
        sentences.append([("Then", "O"), *name, *[("walked", "O")] * random.randint(1, 4), (".", "O")])
    return sentences


def conllu(sentences, marked):
    blocks = (
        "".join(f"{n}\t{form}" + "\t_" * 7 + f"\tNER={tag}\n" for n, (form, tag) in enumerate(sentence, 1)) + "\n"
        for sentence in sentences
    )
    return ("# newdoc\n" if marked else "") + "".join(blocks)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rulenerc.formats.chunks.BLOCK_BYTES", 200)
    monkeypatch.setattr("rulenerc.formats.sources.PIECE_BYTES", 600)
    monkeypatch.setattr("rulenerc.corpus.documents.MAX_DOCUMENT_TOKENS", MAX_DOCUMENT_TOKENS)
    monkeypatch.setattr("rulenerc.corpus.documents.UNMARKED_SENTENCES", UNMARKED_SENTENCES)
    Path("g.grammar").write_text(GRAMMAR)
    Path("nothing.grammar").write_text(NOTHING)

    def run(line):
        status = main.run(shlex.split(line))
        out, err = capsys.readouterr()
        assert status == 0, err
        return out, err

    return run


def write_corpus(command, name, documents, marked):
    """Write the documents in a format, and return the corpus's path and the options that read it."""
    path, options = FORMATS[name]
    if name == "folder":
        Path(path).mkdir()
        for number, document in enumerate(documents):
            Path(path, f"{number}.conllu").write_text(conllu(document, marked))
        return path, options
    if name == "docbin":
        pytest.importorskip("spacy")
    Path("source.conllu").write_text("".join(conllu(document, marked) for document in documents))
    with pytest.MonkeyPatch.context() as patch:  # some formats would mark a document at each cut
        for limit in ("MAX_DOCUMENT_TOKENS", "UNMARKED_SENTENCES"):
            patch.setattr(f"rulenerc.corpus.documents.{limit}", 10_000)
        command(f"convert source.conllu -o {path} --to {'text' if name == 'lines' else name}")
    return path, options


def entities_of(path):
    """Read a tagged file, as the set of its entities' tokens, counted through the file."""
    return {span[:2] for span in read_corpus(path).annotation().spans.triples()}


def notes_of(work):
    """Return what a call returns, and the notes that it issues."""
    with warnings.catch_warnings(record=True, action="always", category=RulenercWarning) as caught:
        value = work()
    return value, [str(warning.message) for warning in caught if NOTE in str(warning.message)]


def count_without_cuts(documents):
    """Count the entities that the grammar would find if all the documents were one."""
    words = [form for document in documents for sentence in document for form, _ in sentence]
    known = {words[at + 2] for at, form in enumerate(words) if form == "sir"}
    return sum(form in known for form in words)


@pytest.mark.parametrize("marked", [True, False], ids=["marked", "unmarked"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_route_through_a_file_agrees_with_apply(command, name, marked):
    random = Random(f"{name} {marked}")
    documents = [random_document(random, count) for count in random.sample([2, 5, 9, 33, 50], 5)]
    path, options = write_corpus(command, name, documents, marked)
    corpus = path + "".join(f" --from {value}" for value in options.values())
    read_options, has_gold = ReadOptions(**options), name not in ("text", "lines")
    tokens = read_corpus(path, read_options).tokens
    sentences = tokens.sentences.tolist()

    _, err = command(f"apply g.grammar {corpus} -o applied.conllu")
    expected, note_count = entities_of("applied.conllu"), err.count(NOTE)
    assert re.search(f"(?m)^{path}\\S*: note: .*{NOTE}", err)
    assert note_count == 1 and 20 < len(expected) < count_without_cuts(documents)

    def output(line):
        out, err = command(line)
        assert err.count(NOTE) == 1, line
        return out

    def bounds(spans):
        return {span[:2] for span in spans.triples()}

    ids = read_corpus(path, read_options).sentence_ids()
    quoted = [
        (ids[tokens.sentence_of()[start]], " ".join(forms_of(tokens, start, end))) for start, end in sorted(expected)
    ]
    for listing in (f"search @again {corpus} -g g.grammar", f"diff nothing.grammar g.grammar {corpus}"):
        assert re.findall(r"(?m)^(\S+) .*?\[(.*?)\]", output(listing)) == quoted
    assert output(f"check g.grammar {corpus} --strict").endswith("0 errors, 0 warnings\n")
    for sentence in random.sample(range(len(sentences) - 1), 4):
        first, last = sentences[sentence : sentence + 2]
        found = json.loads(output(f"explain g.grammar {corpus} -s '#{sentence + 1}' --json"))["entities"]
        assert {(first + start, first + end) for start, end, _ in found} == {
            span for span in expected if first <= span[0] < last
        }

    found, notes = notes_of(lambda: list(Recognizer.load("g.grammar").tag_file(path, read_options)))
    assert {(sentences[one.sentence] + one.start, sentences[one.sentence] + one.end) for one in found} == expected
    assert len(notes) == 1
    result, notes = notes_of(lambda: Recognizer.load("g.grammar").run(tokens).result)
    assert (bounds(result.spans), len(notes)) == (expected, 1)
    session = StudioSession(Path("g.grammar"), LabelledCorpus(path, read_options, None), [])
    assert bounds(session.saved.result.spans) == expected
    assert sum(NOTE in problem["message"] for problem in BackgroundApi(session).check()["problems"]) == 1

    if has_gold:
        gold = bounds(tokens.annotation().spans)
        by_grammar = json.loads(output(f"eval {corpus} g.grammar --json --errors"))
        by_files = json.loads(command(f"eval {corpus} applied.conllu --json --errors")[0])
        assert by_grammar | {"rules": []} == by_files
        counts = [by_grammar["entities"][key] for key in ("correct", "predicted", "gold")]
        assert counts == [len(expected & gold), len(expected), len(gold)]
        whole = evaluate(tokens, tokens.entities(), result)
        assert by_grammar["entities"]["intervals"]["f1"] == list(whole.entity_intervals.f1)
        assert len(by_grammar["errors"]) == len(whole.mistakes())
        suggestions, notes = notes_of(lambda: suggest(Draft.load("g.grammar"), tokens, tokens.entities()))
        assert (suggestions.before.predicted, len(notes)) == (sum(held_out(tokens)[at] for at, _ in expected), 1)


@pytest.fixture
def marked_corpus(command):
    """Return documents as lists of sentences of forms, and for each the tokens of the entities that `apply` finds."""
    random = Random(1)
    documents = [random_document(random, count) for count in (40, 3, 60, 12)]
    write_corpus(command, "conllu", documents, marked=True)
    command("apply g.grammar c.conllu -o applied.conllu")
    forms = [[[form for form, _ in sentence] for sentence in document] for document in documents]
    found = entities_of("applied.conllu")
    firsts = accumulate((sum(map(len, document)) for document in forms), initial=0)
    return forms, [
        {(start - first, end - first) for start, end in found if first <= start < last}
        for first, last in pairwise(firsts)
    ]


def token_bounds(document, entities):
    firsts = list(accumulate(map(len, document), initial=0))
    return {(firsts[entity.sentence] + entity.start, firsts[entity.sentence] + entity.end) for entity in entities}


@pytest.mark.parametrize("route", ["tag_document", "tag_documents", "tag_bag"])
def test_documents_in_memory_are_cut_as_apply_cuts_them(marked_corpus, route):
    (documents, expected), recognizer = marked_corpus, Recognizer.load("g.grammar")

    def tag():
        if route == "tag_bag":
            from rulenerc.integrations.dask import tag_bag

            bag = pytest.importorskip("dask.bag").from_sequence(documents, npartitions=1)
            return tag_bag(bag, "g.grammar").compute(scheduler="synchronous")
        return list(
            recognizer.tag_documents(documents) if route == "tag_documents" else map(recognizer.tag_document, documents)
        )

    found, notes = notes_of(tag)
    assert (list(map(token_bounds, documents, found)), len(notes)) == (expected, 1)


@pytest.mark.parametrize("route", ["tag_text", "tag_texts"])
def test_strings_give_the_table_that_apply_gives(command, monkeypatch, route):
    monkeypatch.setattr("rulenerc.recognizer.texts.CHARACTERS_PER_BATCH", 900)
    Path("g.grammar").write_text('language fi\nlexicon listed = {"Clark id=Q1"} by stem\n' + GRAMMAR + LISTED)
    random, texts = Random(6), ["", "sir John Ba-", "ker, sir Zoe\u0308 \U0001d400bbot\rEvans", " \n", "Clarkille Dr."]
    for count in (40, 1, 3, 60, 2, 5):
        forms = [form for sentence in random_document(random, count) for form, _ in sentence]
        words = (form + random.choice(["", "", "ille"]) * (form in SURNAMES) for form in forms)
        texts.append("".join(word + random.choice([*" " * 12, "\n", "\r\n", "\xa0", "\n\n"]) for word in words))
    Path("texts").mkdir()
    for number, text in enumerate(texts):
        Path("texts", f"{number:02}.txt").write_bytes(text.encode())
    out, err = command("apply g.grammar texts --from text --to entities-jsonl")
    rows = [json.loads(line) for line in out.splitlines()]
    keys = ("type", "base", "rule", "start", "end", "id", "refers_to")
    expected = [(int(Path(row["document"]).stem), int(row["sentence"]) - 1, *map(row.get, keys)) for row in rows]

    recognizer = Recognizer.load("g.grammar")
    results, notes = notes_of(
        lambda: list(recognizer.tag_texts(iter(texts)) if route == "tag_texts" else map(recognizer.tag_text, texts))
    )
    found = [
        (number, one.sentence, one.label, one.base, one.rule, one.start_char, one.end_char,
         one.fields.get("id", ""), one.fields.get("refers_to", ""))
        for number, entities in enumerate(results)
        for one in entities
    ]  # fmt: skip
    assert found == expected and len(notes) == err.count(NOTE) == 1
    assert all(any(row[key] for row in rows) for key in keys) and any(row["base"] != row["text"] for row in rows)
    assert [entities.text for entities in results] == texts
    assert all(one.text == each.text[one.start_char : one.end_char] for each in results for one in each)


def test_spacy_docs_are_cut_as_apply_cuts_them(marked_corpus):
    spacy = pytest.importorskip("spacy")
    (documents, expected), nlp = marked_corpus, spacy.blank("xx")
    nlp.add_pipe("rulenerc", config={"grammar": "g.grammar"})
    docs = [
        spacy.tokens.Doc(
            nlp.vocab,
            [form for sentence in document for form in sentence],
            sent_starts=[at == 0 for sentence in document for at in range(len(sentence))],
        )
        for document in documents
    ]
    docs, notes = notes_of(lambda: list(nlp.pipe(docs, batch_size=2)))
    assert ([{(span.start, span.end) for span in doc.ents} for doc in docs], len(notes)) == (expected, 1)


def test_a_cluster_cuts_as_apply_does_in_every_format(command):
    distributed = pytest.importorskip("distributed")
    random = Random(2)
    documents = [random_document(random, count) for count in (30, 4)]
    paths = [
        write_corpus(command, name, documents, marked=True)[0] for name in FORMATS if name not in ("text", "lines")
    ]
    Path("raw.txt").write_text(Path("c.txt").read_text())
    # Threads for workers, so that they have the small limits too.
    cluster = distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    )
    with cluster:
        for number, path in enumerate([*paths, "raw.txt"]):
            here, notes = command(f"apply g.grammar {path} --to tsv")
            apply = f"apply g.grammar {path} --to tsv --scheduler {cluster.scheduler_address}"
            there, err = command(apply)
            assert (there, err.count(NOTE)) == (here, notes.count(NOTE)) and notes.count(NOTE) == 1
            command(f"apply g.grammar {path} --to tsv -o here{number}/")
            for _ in range(2):  # the second run finds the files finished
                assert command(f"{apply} -o there{number}/")[1].count(NOTE) == 1
            local, remote = (
                [file.read_text() for file in sorted(Path(f"{side}{number}").glob("*.tsv"))]
                for side in ("here", "there")
            )
            assert local == remote != []


def test_there_is_no_note_without_a_memory_or_without_a_cut(command):
    write_corpus(command, "conllu", [random_document(Random(3), 60)], marked=False)
    Path("short.conllu").write_text(conllu(random_document(Random(3), UNMARKED_SENTENCES), marked=False))
    for grammar, corpus in (("nothing.grammar", "c.conllu"), ("g.grammar", "short.conllu")):
        for name in ("apply", "eval", "check", "explain"):
            assert NOTE not in command(f"{name} {grammar} {corpus}")[1]


def test_a_phase_that_the_result_does_not_need_still_gets_whole_documents(command):
    write_corpus(command, "conllu", [random_document(Random(4), 40)], marked=True)
    Path("side.grammar").write_text(GRAMMAR + NOTHING)
    assert command("eval c.conllu side.grammar --phase again --json")[0] == command("eval c.conllu g.grammar --json")[
        0
    ].replace("g.grammar", "side.grammar")


WIDE = (
    "phase wide: widest\n    rule r: []{1,3} -> PER\nphase typed over wide\n    if span.size > 2: PER\n    else: LOC\n"
)


def test_what_holds_a_corpus_whole_runs_whatever_apply_runs(command, monkeypatch):
    monkeypatch.setattr("rulenerc.engine.patterns.scanner.MAX_CANDIDATES", 400)
    write_corpus(command, "conllu", [random_document(Random(5), 200)], marked=True)
    Path("wide.grammar").write_text(WIDE)
    command("apply wide.grammar c.conllu -o applied.conllu")
    expected, tokens = read_corpus("applied.conllu").annotation().spans.triples(), read_corpus("c.conllu").tokens
    assert Recognizer.load("wide.grammar").run(tokens).result.spans.triples() == expected
    document = [forms_of(tokens, start, end) for start, end in pairwise(tokens.sentences)]
    assert len(Recognizer.load("wide.grammar").tag_document(document)) == len(expected)
    for line in ("eval", "check", "suggest", "explain", "diff wide.grammar", "search @typed -g"):
        command(f"{line} wide.grammar c.conllu")

    session = StudioSession(Path("wide.grammar"), LabelledCorpus("c.conllu", ReadOptions(), None), [])
    api, background = StudioApi(session), BackgroundApi(session)
    assert session.saved.result.spans.triples() == expected and background.check()["problems"] == []
    labels = Counter(label for _, _, label in expected)
    assert [node["cases"] for node in background.tree(1)["children"]] == [labels["PER"], labels["LOC"]]
    assert api.why(0, 150, 0, 3)["reasons"][0]["text"].startswith("[Then ")
