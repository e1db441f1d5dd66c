"""An entity that nobody touched is written back with its original bytes."""

import random
from io import BytesIO
from pathlib import Path

import pytest

from rulenerc.diagnostics import RulenercError
from rulenerc.formats.output.saving import can_save_in_place, save_annotation, saved_path
from rulenerc.formats.stream import parse_corpus, read_corpus

FORMS = ["Ann", "Lee", "saw", "Oslo", "and", "Rome"]


def conllu(items):
    rows = (f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}\r\n" for n, (form, misc) in enumerate(zip(FORMS, items), 1))  # noqa: B905
    return "\ufeff# text = Ann Lee saw Oslo and Rome\r\n" + "".join(rows)


def each(template, tags):
    return "".join(template.format(form=form, tag=tag) for form, tag in zip(FORMS, tags.split(), strict=True))


def keyed(key, tags):
    return conllu(f"{key}{tag}|A=b" for tag in tags.split())


def jsonl(tags):
    return f'{{"tokens":{FORMS},"ner":{tags.split()},"x":1.0}}\n'.replace("'", '"').replace(", ", ",")


LAYOUTS = {
    "conllu": lambda tags: keyed("NER=", tags),
    "own key": lambda tags: keyed("name=", tags),
    "no key": lambda tags: keyed("", tags),
    "columns": lambda tags: each("{form}  {tag}\n", tags),
    "returns": lambda tags: each("{form}\t{tag}\r", tags),
    "plus": lambda tags: "# global.columns = FORM MISC\n" + each("{form}\tNE={tag}\n", tags),
    "jsonl": jsonl,
    "cg3": lambda tags: each('"<{form}>"\n\t"{form}" np NER={tag}\n', tags),
    "apertium": lambda tags: each("^{form}/a<n><NER={tag}>/b<n><NER={tag}>$ ", tags),
}
# The tags at first, after Oslo is given another label, and after Ann Lee is removed.
SCHEMES = [
    ("B-PER E-PER O S-LOC O S-LOC", "B-PER E-PER O S-ORG O S-LOC", "O O O S-LOC O S-LOC"),
    ("I-PER I-PER O I-LOC O I-LOC", "I-PER I-PER O I-ORG O I-LOC", "O O O I-LOC O I-LOC"),
    ("B_PER I_PER O B_LOC O I_LOC", "B_PER I_PER O B_ORG O I_LOC", "O O O B_LOC O I_LOC"),
]
INLINE = (
    '\ufeff<DOC id=1>\r\nThe <enamex type=\'ORG\' STATUS="OPT" ALT="Yahoo">Yahoo! <LOC>Japan</LOC></enamex> firm is '
    "<ENAMEX TYPE=LOC ID=7>London</ENAMEX>-based &amp; <PER> Ann </PER>runs it<MISC></MISC>.\r\n</DOC>"
)
TEXT = "\ufeffThe Yahoo! Japan firm is London-based."
STANDOFF = "T7\tORG 4 16\tYahoo! Japan\r\n\r\nT2 LOC 25 31\tLondon\r\nT3\tLOC 11 16\tJapan\r\nR1\tIn Arg1:T7 Arg2:T2"


@pytest.fixture
def kept(cli, write):
    """Applies a grammar that passes on the corpus's own entities, after these rules."""

    def call(path, *options, rules=""):
        return cli("apply", write("keep.grammar", f"phase p\n{rules}    keep all @input\n"), path, *options)

    return call


def edited(path, *edits):
    corpus = read_corpus(path)
    entities = corpus.annotation()
    for edit in edits:
        entities = entities.replaced(*edit)
    assert can_save_in_place(corpus)
    save_annotation(corpus, entities, saved_path(corpus))
    assert sorted(read_corpus(path).annotation().keys()) == sorted(entities.keys())
    return Path(saved_path(corpus)).read_bytes().decode()


@pytest.mark.parametrize(("tags", "retyped", "removed"), SCHEMES)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_an_edit_follows_the_files_own_style(kept, write, layout, tags, retyped, removed):
    assert kept(write("in", layout(tags))) == layout(tags)
    assert edited(write("in", layout(tags)), (3, 4, "ORG")) == layout(retyped)
    assert edited(write("in", layout(tags)), (0, 2, "")) == layout(removed)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_new_neighbour_does_not_swallow_an_entity(cli, write, layout):
    tags = "B-PER I-PER O I-LOC O B-LOC"
    assert edited(write("in", layout(tags)), (2, 3, "LOC")) == layout("B-PER I-PER B-LOC B-LOC O B-LOC")


def test_nested_entities_and_fields_stay(kept, write):
    items = ["NER=B-PER|NER.id=Q1|NER.2=S-X", "NER=E-PER", "_", "NER=S-LOC|NER.id=Q585", "_", "_"]
    assert kept(write("in", conllu(items))) == conllu(items)
    assert kept("in", rules='    rule again: "Ann" "Lee" -> PER\n') == conllu(items)
    items[3], items[5] = "NER=S-ORG|NER.id=Q585", "NER=S-LOC"
    assert edited("in", (3, 4, "ORG"), (5, 6, "LOC")) == conllu(items)


def test_inline_markup_keeps_its_spelling(cli, kept, write):
    assert (kept(write("in", INLINE)), cli.notices) == (INLINE, "")
    labelled = INLINE.replace("firm", '<ENAMEX TYPE="X">firm</ENAMEX>')
    assert kept("in", rules='    rule r: "firm" -> X\n') == edited("in", (4, 5, "X")) == labelled
    assert edited("in", (6, 7, "GPE")) == labelled.replace("=LOC", "=GPE")
    assert edited(write("in", INLINE), (3, 4, "")) == INLINE.replace("<LOC>Japan</LOC>", "Japan")


def test_a_rules_match_goes_around_an_entity_that_it_contains(cli, kept, write):
    found = kept(
        write("in", "in <LOC>Oslo</LOC>-based <LOC>Rome</LOC>"), rules='    rule r: "Oslo-based" "Rome" -> X\n'
    )
    assert found == "in <X><LOC>Oslo</LOC>-based <LOC>Rome</LOC></X>"


def test_brat_keeps_its_lines(kept, write):
    write("a.txt", TEXT)
    kept(write("a.ann", STANDOFF), "-o", "b.ann")
    assert (Path("b.ann").read_bytes(), Path("b.txt").read_bytes()) == (STANDOFF.encode(), TEXT.encode())
    assert (
        edited("a.txt", (6, 7, "GPE"), (4, 5, "X"))
        == STANDOFF.replace("LOC 25", "GPE 25") + "\r\nT8\tX 17 21\tfirm\r\n"
    )


def test_a_docbin_keeps_its_spans(cli, kept):
    spacy = pytest.importorskip("spacy")
    doc = spacy.tokens.Doc(
        spacy.Vocab(), ["Who", "?", "Play", "in", "Oslo"], sent_starts=[True, False, True, False, False]
    )
    doc.ents = [spacy.tokens.Span(doc, 0, 3, "WORK", kb_id="Q1")]
    spacy.tokens.DocBin(docs=[doc]).to_disk("in.spacy")
    kept("in.spacy", "-o", "same.spacy")
    assert Path("same.spacy").read_bytes() == Path("in.spacy").read_bytes()
    kept("in.spacy", "-o", "out.spacy", rules='    rule r: "Oslo" -> LOC\n')
    (out,) = spacy.tokens.DocBin().from_disk("out.spacy").get_docs(spacy.Vocab())
    assert [(span.text, span.kb_id_) for span in out.ents] == [("Who ? Play", "Q1"), ("Oslo", "")]
    assert "\tWho ? Play\t" in cli("convert", "in.spacy", "--to", "tsv")


def test_another_format_gets_the_original_bounds(kept, write, read):
    expected = [("Yahoo ! Japan", "ORG"), ("London", "LOC"), ("Ann", "PER")]
    assert read(kept(write("in", INLINE), "--to", "conllu")).entities == expected
    corpus, copy = read_corpus("in"), BytesIO()
    save_annotation(corpus, corpus.annotation().replaced(3, 4, ""), copy)
    assert read(copy.getvalue()).entities == expected


def test_labels_that_a_file_cannot_hold_are_refused(cli, write):
    text = each("{form}\t{tag}\n", "PER PER O LOC O O")
    with pytest.raises(RulenercError, match="1 border between adjacent entities"):
        edited(write("in", text), (2, 3, "LOC"))
    assert Path("in").read_text() == text


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("layout", [*LAYOUTS.values(), lambda _: INLINE], ids=[*LAYOUTS, "inline"])
def test_any_edits_read_back(cli, write, layout, seed):
    choose = random.Random(seed)
    write("in", layout(choose.choice(SCHEMES)[0]))
    for _ in range(6):
        start = choose.randrange(3, 6) if "DOC" in layout(SCHEMES[0][0]) else choose.randrange(6)
        edited("in", (start, min(6, start + choose.randint(1, 2)), choose.choice(["PER", "LOC"])))
    assert parse_corpus(Path("in").read_bytes()).annotation().spans.size
