"""Races rulenerc against HFST pmatch and spaCy, whole process, file to file.

    python benchmarks/races.py CORPUS.conllu[.gz] [--times 10] [--races names gazetteer rules] [--no-spacy]

Needs Debian's hfst and the extra `spacy`. rulenerc reads and writes all of CoNLL-U. A peer gets only
the columns that the job tests, in a format of its own; converting them, and compiling the
grammars, are not timed. All engines must find the same number of matches.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from timing import NAMES, RULENERC, corpus_text, sentences_of, timed, write_repeated

FORM, LEMMA, UPOS, FEATS = 1, 2, 3, 5
OPEN, PART, CLOSE = "⟪", "⸬", "⟫"  # signs that no corpus has
ANYTHING = f"[? - {{{PART}}} - {{{CLOSE}}}]*"


class Job(NamedTuple):
    columns: tuple
    grammar: str
    pmatch: str
    spacy: dict | None = None


def spelled(values):
    return OPEN + PART.join(values) + CLOSE


def pmatch_token(*fields):
    return f"[{{{OPEN}}} " + f" {{{PART}}} ".join(fields) + f" {{{CLOSE}}}]"


def either(words):
    return "[" + " | ".join(f"{{{word}}}" for word in words) + "]"


def names(sentences, folder):
    capitalized = (
        either(sorted({row[FORM][0] for rows in sentences for row in rows if row[FORM][0].isupper()})) + ANYTHING
    )
    nominal, case = either(["PROPN", "NOUN", "ADJ"]), ANYTHING + either(["Case=Nom", "Case=Gen"]) + ANYTHING
    run = f"{pmatch_token(capitalized, nominal, case)}+ {pmatch_token(capitalized, nominal, ANYTHING)}"
    return Job((FORM, UPOS, FEATS), NAMES.read_text(), f"[{run}] | {pmatch_token(capitalized, '{PROPN}', ANYTHING)}")


def gazetteer(sentences, folder):
    """100,000 entries of one to three words: up to half occur in the corpus, and the rest are made of its words."""
    random = Random(0)
    stretches = {
        tuple(row[FORM] for row in rows[at : at + size])
        for rows in sentences
        for at in range(len(rows))
        for size in (1, 2, 3)
        if rows[at][FORM].istitle()
    }
    # Only rulenerc lets the entry `Kft` match the token `Kft.`, so such words would make the engines disagree.
    abbreviated = {row[FORM][:-1] for rows in sentences for row in rows if row[FORM].endswith(".")}
    real = sorted(words for words in stretches if all(map(str.isalpha, words)) and abbreviated.isdisjoint(words))
    entries, words = (
        set(random.sample(real, min(len(real), 50_000))),
        sorted({word for entry in real for word in entry}),
    )
    while len(entries) < 100_000:
        entries.add(tuple(random.choices(words, k=random.randint(2, 3))))
    entries = sorted(entries)
    (folder / "entries.txt").write_text("".join(" ".join(entry) + "\n" for entry in entries))
    (folder / "spelled.txt").write_text("".join("".join(spelled([word]) for word in entry) + "\n" for entry in entries))
    grammar = 'lexicon entries = "entries.txt" by form\nphase found\n    rule listed: entries -> NE\n'
    return Job((FORM,), grammar, '@txt"spelled.txt"', {"phrases": entries})


def rules(sentences, folder):
    """500 rules, each a frequent lemma, then any number of one part of speech, then one of two others."""
    random, tags = Random(0), ["ADJ", "NOUN", "PROPN", "DET", "NUM", "VERB", "ADV"]
    lemmas = Counter(row[LEMMA] for rows in sentences for row in rows if row[LEMMA].isalpha()).most_common(550)[50:]
    listed = [(lemma, *random.sample(tags, 3)) for lemma, _ in lemmas]
    grammar = "phase found\n" + "".join(
        f'    rule r{number}: [lemma = "{lemma}"] [upos = {between}]* [upos in {{{one}, {other}}}] -> NE\n'
        for number, (lemma, between, one, other) in enumerate(listed)
    )
    pmatch = " | ".join(
        f"[{pmatch_token(either([lemma]), ANYTHING)} {pmatch_token(ANYTHING, either([between]))}* "
        f"{pmatch_token(ANYTHING, either(last))}]"
        for lemma, between, *last in listed
    )
    patterns = [
        [{"LEMMA": lemma}, {"TAG": between, "OP": "*"}, {"TAG": {"IN": last}}] for lemma, between, *last in listed
    ]
    return Job((LEMMA, UPOS), grammar, pmatch, {"patterns": patterns})


def spacy_process(path):
    from spacy.matcher import Matcher, PhraseMatcher
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

    vocab, job = Vocab(), json.loads(Path(path).read_text())
    matcher = (PhraseMatcher if "phrases" in job else Matcher)(vocab)
    matcher.add("NE", job.get("patterns") or [Doc(vocab, words) for words in job["phrases"]])
    for line in sys.stdin:
        words, *tags = map(list, zip(*(token.split(PART) for token in line[1:-2].split(CLOSE + OPEN)), strict=True))
        doc, free = Doc(vocab, words, lemmas=words, tags=tags[0]) if tags else Doc(vocab, words), 0
        for _, start, end in sorted(matcher(doc), key=lambda match: (match[1], -match[2])):
            if start >= free:
                words[start], free = "<NE>" + words[start], end
        print(*words)


def race(name, text, sentences, times, with_spacy):
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        job, out = globals()[name](sentences, folder), folder / "out"
        lines = "".join("".join(spelled(row[at] for at in job.columns) for row in rows) + "\n" for rows in sentences)
        own, peers = write_repeated(folder / "in.conllu", text, times), write_repeated(folder / "in.txt", lines, times)
        (folder / "job.grammar").write_text(job.grammar)
        script = f"set need-separators off\nDefine TOP [{job.pmatch}] EndTag(NE) ;\n"
        subprocess.run(["hfst-pmatch2fst", "-o", "job.pm"], input=script.encode(), cwd=folder, check=True)
        commands = {
            "rulenerc": [RULENERC, "apply", folder / "job.grammar", own],
            "pmatch": ["hfst-pmatch", "--newline", folder / "job.pm"],
        }
        if job.spacy and with_spacy:
            (folder / "job.json").write_text(json.dumps(job.spacy))
            commands["spaCy"] = [sys.executable, __file__, "--spacy-process", folder / "job.json"]
        results = {}
        for engine, command in commands.items():
            runs, warm_up_runs = (1, 0) if engine == "spaCy" else (3, 1)
            seconds = timed(command, out, peers, runs=runs, warm_up_runs=warm_up_runs)
            results[engine] = seconds, out.read_bytes().count(b"=B-NE" if engine == "rulenerc" else b"<NE>")
            ratio = seconds / results["rulenerc"][0]
            print(f"{name:10} {engine:9} {seconds:7.2f} s {ratio:6.1f}x {results[engine][1]:9,} matches", flush=True)
    return len({found for _, found in results.values()}) == 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--times", type=int, default=1, help="repeat the corpus")
    parser.add_argument(
        "--races", nargs="+", choices=["names", "gazetteer", "rules"], default=["names", "gazetteer", "rules"]
    )
    parser.add_argument("--no-spacy", action="store_true")
    arguments = parser.parse_args()
    text = corpus_text(arguments.corpus)
    sentences = sentences_of(text)
    agreed = [race(name, text, sentences, arguments.times, not arguments.no_spacy) for name in arguments.races]
    sys.exit(0 if all(agreed) else "the engines disagree")


if __name__ == "__main__":
    spacy_process(sys.argv[2]) if sys.argv[1:2] == ["--spacy-process"] else main()
