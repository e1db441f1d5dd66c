"""Corpora of an invented language, whose names are new in each and whose contexts tell their types."""

import random

from rulenerc.formats.stream import parse_corpus

TRIGGERS = {"WHO": ("sarto", "belun"), "WHERE": ("ponti", "gruva")}
ENDINGS = ("", "", "ak", "ren")
FILLERS = ("ta", "mo", "lise", "duva", "ne", "kipo", "ralu", "se", "vamo", "tiru")


def name(chance):
    return "".join(chance.choice("bdfglmnpstvz") + chance.choice("eiou") for _ in range(3)).capitalize()


def sentences(seed, count, labels=tuple(TRIGGERS)):
    """Lists of (form, lemma, UPOS, tag), five to a document. Of a name's two mentions the first has a trigger."""
    chance = random.Random(seed)
    for number in range(count):
        if number % 5 == 0:
            kind = chance.randrange(len(labels))
            words = [name(chance) for _ in range(chance.choice((1, 1, 2)))]
        rows = [(word, word, "PART", "O") for word in chance.choices(FILLERS, k=chance.randint(1, 3))]
        rows[0] = (rows[0][0].capitalize(), *rows[0][1:])
        if number % 5 == 0:
            trigger = chance.choice(list(TRIGGERS.values())[kind])
            rows.append((trigger, trigger, "NOUN", "O"))
        if number % 5 in (0, 2):
            forms = [*words[:-1], words[-1] + chance.choice(ENDINGS)]
            tags = [f"{'I' if at else 'B'}-{labels[kind]}" for at in range(len(words))]
            rows += zip(forms, words, ["PROPN"] * len(words), tags, strict=True)
        yield [*rows, *((word, word, "PART", "O") for word in chance.choices(FILLERS, k=2)), (".", ".", "PUNCT", "O")]


def conllu(seed, count, change=lambda *row: row, **options):
    lines = []
    for number, rows in enumerate(sentences(seed, count, **options)):
        lines += ["# newdoc"] * (number % 5 == 0)
        for at, (form, lemma, upos, tag) in enumerate((change(*row) for row in rows), 1):
            lines.append("\t".join((str(at), form, lemma, upos, *"_____", "_" if tag == "O" else f"NER={tag}")))
        lines.append("")
    return "\n".join([*lines, ""])


def tokens(*arguments, **options):
    return parse_corpus(conllu(*arguments, **options)).tokens
