"""Generates small corpora over a vocabulary so narrow that generated grammars find much in them."""

from itertools import accumulate, pairwise

from reference.text import Reading, Text, Word
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.multiwords import LAST_WORD, MIDDLE_WORD, MULTIWORD
from rulenerc.corpus.spans import Spans

LABELS = ["PER", "LOC", "ORG"]
LANGUAGE = """\
endings: [a, ko, eko, ren, aren]
joiners: ["-", "'"]
stem_changes: {a: ["", e]}
compound_marks: ["#"]
lower: {I: ı}
"""
# Each form with its possible lemmas. The common ones come first.
WORDS = {
    "Ana": ["Ana"], "eta": ["eta"], "Bilbo": ["Bilbo", "bilbo"], "Bilboko": ["Bilbo", "Bilboko"],
    "Anaren": ["Ana", "Anaren"], "Eta": ["eta", "Eta"], "Aneko": ["Aneko"], "Anko": ["_"], "bilbo": ["bil#bo", "bilbo"],
    "EI": ["EI", "_"], "EI’ko": ["EI’ko"], "EI-ren": ["EI"], "eı": ["eı"], "Éa": ["Éa"], "ako": ["a"], "a": ["a"],
    "12": ["12"], "3.5": ["_"], '"': ['"'], "«": ["«"], "(": ["("], ")": [")"], "#": ["#"], "_": ["_"],
    "-": ["-"], "ren": ["ren"], ".": ["."], "Ana.": ["Ana"], "Ana-Bilbo": ["Ana#Bilbo"], "Anaren‑Bilboko": ["_"],
    "Ana eta": ["_"], "Ea": ["Éa"], "Ekobilboko": ["Eko#bilbo", "_"],
}  # fmt: skip
COLUMNS = {"upos": ["PROPN", "NOUN", "ADJ", "_"], "xpos": ["N", "_"]}
FEATURES = {"Case": ["Gen", "Ine", "Nom"], "Number[psor]": ["Sing", "Plur"], "Mood": ["Cnd", "Cnd,Pot"]}


def chance(random, probability):
    """Return True with some probability. Hypothesis shrinks the result to False."""
    return random.randrange(20) >= 20 * (1 - probability)


def some(random, make, least, most):
    return tuple(make() for _ in range(random.randint(least, most)))


def any_form(random):
    return random.choice(list(WORDS)[: len(WORDS) if chance(random, 0.35) else 5])


def any_phrase(random):
    """Return some forms, mostly with spaces between them."""
    forms = some(random, lambda: any_form(random), 1, random.choice([1, 2, 3]))
    return ("-" if chance(random, 0.15) else " ").join(forms)


def any_text(random):
    most_readings = random.choice([1, 1, 3])

    def reading(form):
        features = [f"{name}={random.choice(values)}" for name, values in FEATURES.items() if chance(random, 0.5)]
        return Reading(random.choice(WORDS[form]), *map(random.choice, COLUMNS.values()), "|".join(features) or "_")

    def sentence():
        forms = list(some(random, lambda: any_form(random), 1, 7))
        if chance(random, 0.2):
            cut = random.randint(1, len(forms))
            forms[cut:] = ["(", random.choice(["EI", "EI-ren", "Ana"]), ")", *forms[cut : cut + 1]]
        words = [Word(form, some(random, lambda form=form: reading(form), 1, most_readings)) for form in forms]
        if len(words) > 1 and chance(random, 0.15):
            first = random.randrange(len(words) - 1)
            size = random.randint(2, min(3, len(words) - first))
            words[first] = words[first]._replace(multiword=(any_form(random).replace("_", "a"), size))
        for number in range(len(words)) if chance(random, 0.5) else ():
            head, deprel = random.randint(0, len(words)), random.choice(["nsubj", "flat", "_"])
            words[number] = words[number]._replace(head=head, deprel=deprel, space_after=not chance(random, 0.3))
        return words

    documents = some(random, lambda: some(random, sentence, 1, 3), 1, 2)
    entities = []
    for tokens in Text(documents).sentences:
        cuts = sorted({tokens.start, tokens.stop, *(token for token in tokens if chance(random, 0.55))})
        entities += [(*bounds, random.choice(LABELS)) for bounds in pairwise(cuts) if chance(random, 0.6)]
    return Text(documents, entities)


def as_tokens(text, vocabularies=None):
    rows = [(word.form, *reading) for word in text.words for reading in word.readings]
    columns = dict(zip(("form", *Reading._fields), map(list, zip(*rows, strict=True)), strict=True))
    surfaces = ["_"] * len(text.words)
    for token, word in enumerate(text.words):
        if word.multiword:
            surface, size = word.multiword
            surfaces[token : token + size] = [surface, *[MIDDLE_WORD] * (size - 2), LAST_WORD]
    columns[MULTIWORD] = [surface for surface, word in zip(surfaces, text.words, strict=True) for _ in word.readings]
    syntax = [
        (str(word.head), word.deprel, "_" if word.space_after else "SpaceAfter=No")
        for word in text.words
        for _ in word.readings
    ]
    columns |= zip(("head", "deprel", "notes"), map(list, zip(*syntax, strict=True)), strict=True)
    readings = list(accumulate((len(word.readings) for word in text.words), initial=0))
    return Tokens.of_texts(
        columns,
        [0, *(sentence.stop for sentence in text.sentences)],
        list(accumulate(map(len, text.documents[:-1]), initial=0)),
        vocabularies,
        entities=Spans.of(text.entities).in_order(),
        readings=readings if len(rows) > len(text.words) else None,
    )


def describe(text):
    lines = []
    for token, word in enumerate(text.words):
        mark = (
            "document"
            if token == text.document_of[token].start
            else "sentence" * (token == text.sentence_of[token].start)
        )
        lines.append(
            f"{mark:8} {token:2} {word.form} {word.multiword or ''}  " + "  ;  ".join(map(" ".join, word.readings))
        )
    return "\n".join([*lines, f"@input: {text.entities}"])


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
