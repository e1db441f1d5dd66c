"""A generated corpus with awkward words, and the few lines that a user writes to train on its table."""

import csv
import random
from pathlib import Path

from rulenerc.evaluate.notation import parse_passage
from rulenerc.importers.verify import predict

AWKWARD = ['"', "'", "\\", "#", "[", "]", "{", "}", ",", ",7%", "4,000", ":", ":)", "=", "a=b", "?", "|", ".", "if",
           "else", "none", "outside", "reject", "<=", "in", "é", "a\\b", "(1)", "-->", "%", "<b>&"]  # fmt: skip
NAMES = {"PER": ["Ana", "Jon", "Miren", "Ödön"], "LOC": ["Bilbo", "Irun", "Győr"], "ORG": ["EITB", "Kutxa", "Udala"]}
CUES = {"PER": AWKWARD[0::3], "LOC": AWKWARD[1::3], "ORG": AWKWARD[2::3]}
AMBIGUOUS_LISTS = 'lexicon people = {"Ana", "Jon Miren"} by lemma\nlexicon places = {"Bilbo", "Irun"} by lemma\n'


def corpus_text(seed, sentences):
    """The word before a name hints at its type, so that models test the awkward words."""
    chance = random.Random(seed)
    blocks = []
    for _ in range(sentences):
        rows = []
        for _ in range(chance.randint(1, 5)):
            label = chance.choice(list(NAMES))
            word = chance.choice(CUES[label]) if chance.random() < 0.8 else "e" * chance.randint(1, 12) + str(seed)
            rows.append((word, chance.choice(["NOUN", "VERB", "PUNCT"]), "_"))
            for place in range(chance.choice([0, 1, 1, 2, 3])):
                pool = NAMES[label if chance.random() < 0.6 else chance.choice(list(NAMES))]
                upos = "PROPN" if chance.random() < 0.8 else "NOUN"
                rows.append((chance.choice(pool), upos, f"NER={'BI'[place > 0]}-{label}"))
        cases = ["_", "_", "Case=Gen", "Case=Ine"]
        blocks += [
            f"{number}\t{word}\t{word}\t{upos}\t_\t{chance.choice(cases)}\t_\t_\t_\t{tag}\n"
            for number, (word, upos, tag) in enumerate(rows, 1)
        ]
        blocks.append("\n")
    return "".join(blocks)


def ambiguous_stream(seed, sentences, further=2):
    """The same corpus as a CG-3 stream in which most words have further readings, of other lemmas and classes."""
    chance, lines = random.Random(seed), []
    for line in corpus_text(seed, sentences).splitlines():
        if not line:
            lines.append("<STREAMCMD:FLUSH>")
            continue
        _, word, _, upos, _, case, *_, tag = line.split("\t")
        word = word if word.isalnum() else "w" + word.encode().hex()
        readings = [(word, upos, case)]
        for _ in range(chance.randint(0, further)):
            lemma = chance.choice([name for names in NAMES.values() for name in names])
            readings.append((lemma, chance.choice(["PROPN", "NOUN", "VERB"]), chance.choice(["_", "Case=Ine"])))
        lines.append(f'"<{word}>"')
        lines += [
            " ".join([f'\t"{lemma}"', *(part for part in (*rest, tag) if part != "_")]) for lemma, *rest in readings
        ]
    return "\n".join(lines) + "\n"


def read_rows(path):
    with open(path, encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table))
    labels = [row.pop("label") for row in rows]
    numbers = ({k: float(v.replace("?", "nan")) for k, v in row.items() if k.startswith("length_")} for row in rows)
    return [row | numeric for row, numeric in zip(rows, numbers, strict=True)], labels


def read_sequences(path):
    blocks = Path(path).read_text(encoding="utf-8").strip("\n").split("\n\n")
    sentences = [[line.split("\t") for line in block.split("\n")] for block in blocks]
    items = [[[cell.replace("\\:", ":").replace("\\\\", "\\") for cell in row[1:]] for row in s] for s in sentences]
    return items, [[row[0] for row in sentence] for sentence in sentences]


def labels_of(compiled, marked):
    return predict(compiled, parse_passage(marked).tokens())[1].texts()
