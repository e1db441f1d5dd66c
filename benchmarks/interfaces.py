"""Times each way to call rulenerc, on one sentence, on a corpus, and on ten times that.

    python benchmarks/interfaces.py CORPUS.conllu[.gz] [PART ...] [--recognizer NAME]

Parts: start commands policies grammars lexicons plain_text python strings spacy. The corpus needs gold entities. The
parts `plain_text` and `strings` run a built-in recognizer on the corpus as plain text, which does not repeat: as one
sentence, as one file, and as a folder of short articles.
"""

import argparse
import os
import time
from functools import cached_property, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from timing import NAMES, RULENERC, corpus_text, sentences_of, timed, write_repeated

from rulenerc import Recognizer, Token

PARTS = ["start", "commands", "policies", "grammars", "lexicons", "plain_text", "python", "strings", "spacy"]
ARTICLE_SENTENCES = 25


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Benchmark:
    def __init__(self, corpus, folder, recognizer):
        self.recognizer = recognizer
        self.folder, self.text = folder, corpus_text(corpus, entities=True)
        sentence = next(block for block in self.text.split("\n\n") if "NER=" in block) + "\n\n"
        sizes = (("one", sentence, 1), ("usual", self.text, 1), ("tenfold", self.text, 10))
        self.files = [write_repeated(folder / f"{name}.conllu", text, times) for name, text, times in sizes]

    @cached_property
    def sentences(self):
        return [[Token(*row[1:6]) for row in rows] for rows in sentences_of(self.text)]

    @cached_property
    def lines(self):
        return [" ".join(token.form for token in sentence) for sentence in self.sentences]

    @cached_property
    def articles(self):
        starts = range(0, len(self.lines), ARTICLE_SENTENCES)
        return ["\n\n".join(self.lines[start : start + ARTICLE_SENTENCES]) for start in starts]

    def time(self, *arguments, **options):
        return timed([RULENERC, *arguments], self.folder / "out", **options)

    def row(self, name, *arguments):
        """Time a command on the three sizes. `...` among its arguments stands for the corpus."""
        one, usual, tenfold = (
            self.time(*(file if argument is ... else argument for argument in arguments), runs=runs)
            for file, runs in zip(self.files, (5, 3, 1), strict=True)
        )
        print(
            f"{name:24} {one:6.2f} s {usual:6.2f} s {tenfold:6.2f} s   tenfold takes {tenfold / usual:4.1f}x",
            flush=True,
        )

    def grammar(self, text):
        (path := self.folder / "trial.grammar").write_text(text)
        return path

    def start(self):
        print(f"--help {self.time('--help', runs=5):.2f} s")
        for grammar in (NAMES, "eu/eihera"):
            with TemporaryDirectory() as cache:
                fresh = os.environ | {"RULENERC_CACHE": cache}
                first, later = (
                    self.time("apply", grammar, self.files[0], runs=runs, environment=fresh, warm_up_runs=0)
                    for runs in (1, 5)
                )
            print(f"{Path(grammar).name}: first run {first:.1f} s, later {later:.2f} s")
        stars = self.grammar('phase p\n    rule r: ([]* []*)* [upos = NOUN]+ "never" -> X\n')
        for size in (200_000, 800_000):
            (path := self.folder / "long.conllu").write_text(
                "".join(f"{n}\tw\tw\tNOUN" + "\t_" * 6 + "\n" for n in range(1, size))
            )
            print(f"nested stars on one sentence of {size:,} tokens {self.time('apply', stars, path):.2f} s")

    def commands(self):
        self.row("apply", "apply", NAMES, ...)
        self.row("convert --to iob2", "convert", ..., "--to", "iob2")
        for to in ("jsonl", "tsv", "html"):
            self.row(f"convert --to {to}", "convert", ..., "--to", to)
        self.row("eval", "eval", ..., ...)
        self.row("eval of a grammar", "eval", ..., NAMES)
        self.row("names", "names", ...)
        self.row("search", "search", "[upos = ADJ] [upos = PROPN]", ...)
        self.row("features", "features", ...)

    def policies(self):
        for policy in ("shortest", "first", "widest", "best", "all"):
            self.row(policy, "apply", self.grammar(NAMES.read_text().replace("longest", policy)), ...)

    def grammars(self):
        for name in (NAMES, "eu/eihera", "en/newswire", "hu/names", "eu", "en", "hu"):
            self.row(Path(name).name, "apply", name, ...)

    def lexicons(self):
        random, words = (
            Random(0),
            sorted({token.form for sentence in self.sentences for token in sentence if token.form.isalpha()}),
        )
        for size in (1000, 1_000_000):
            entries = (
                " ".join(random.choices(words, k=random.randint(1, 3))) + (f"{n}\n" if n > 500 else "\n")
                for n in range(size)
            )
            (self.folder / "entries.txt").write_text("".join(entries))
            grammar = self.grammar('lexicon all = "entries.txt"\nphase p\n    rule r: all -> X\n')
            self.row(f"{size:,} entries", "apply", grammar, ...)
            print(f"explain with {size:,} entries {self.time('explain', grammar, self.files[1], runs=3):.2f} s")

    def text_row(self, name, inputs, *arguments):
        """Time a command on the three forms of plain text. `...` among its arguments stands for the text."""
        one, file, folder = (
            self.time(*(path if argument is ... else argument for argument in arguments)) for path in inputs
        )
        print(
            f"{name:24} {one:6.2f} s {file:6.2f} s {folder:6.2f} s   the folder takes {folder / file:4.1f}x", flush=True
        )

    def plain_text(self):
        one, file, folder = inputs = [self.folder / name for name in ("one.txt", "all.txt", "articles")]
        one.write_text(max(self.lines[:ARTICLE_SENTENCES], key=len), "utf-8")
        file.write_text("\n\n".join(self.articles), "utf-8")
        folder.mkdir(exist_ok=True)
        for number, article in enumerate(self.articles):
            (folder / f"{number}.txt").write_text(article, "utf-8")
        print(f"{sum(map(len, self.sentences)):,} tokens: one sentence, one file, {len(self.articles):,} files")
        for to in ("conllu", "tsv", "html", "spans"):
            self.text_row(f"apply --to {to}", inputs, "apply", self.recognizer, ..., "--to", to)
        self.text_row("names", inputs, "names", "--grammar", self.recognizer, ...)
        self.text_row("search", inputs, "search", "[capitalized] [capitalized]", ...)
        self.text_row("convert", inputs, "convert", ..., "--to", "conllu")

    def strings(self):
        recognizer, tokens = Recognizer.load(self.recognizer), sum(map(len, self.sentences))
        recognizer.tag_text(self.articles[-1])
        for name, texts in (("sentences", self.lines[-500:-100]), ("articles", self.articles[:100])):
            for familiarity in ("new", "seen before"):
                seconds = seconds_of(lambda texts=texts: list(map(recognizer.tag_text, texts)))
                print(f"tag_text, {name} {familiarity}: {1000 * seconds / len(texts):.1f} ms")
        forms = [[[token.form for token in sentence]] for sentence in self.sentences]
        for name, work in (
            ("tag_text, one long text", lambda fresh: fresh.tag_text("\n\n".join(self.articles))),
            ("tag_texts, articles", lambda fresh: list(fresh.tag_texts(self.articles))),
            ("tag_texts, sentences", lambda fresh: list(fresh.tag_texts(self.lines))),
            ("tag_documents, forms", lambda fresh: list(fresh.tag_documents(forms))),
        ):
            print(f"{name}: {tokens / seconds_of(partial(work, Recognizer.load(self.recognizer))):,.0f} tokens/s")

    def python(self):
        recognizer, twenty = Recognizer.load(NAMES), [sentence for sentence in self.sentences if len(sentence) == 20]
        recognizer.tag(self.sentences[0])
        for familiarity in ("new", "seen before"):
            seconds = seconds_of(lambda: list(map(recognizer.tag, twenty)))
            print(f"tag, 20-token sentences {familiarity}: {1000 * seconds / len(twenty):.3f} ms")
        tokens = sum(map(len, self.sentences))
        for name, work in (
            ("tag_documents", lambda: list(recognizer.tag_documents([sentence] for sentence in self.sentences))),
            ("tag_file", lambda: list(recognizer.tag_file(self.files[1]))),
        ):
            print(f"{name}: {tokens / seconds_of(work):,.0f} tokens/s")

    def spacy(self):
        import spacy
        from spacy.matcher import Matcher
        from spacy.tokens import Doc

        nlp = spacy.blank("xx")
        capitalized = nlp.vocab.add_flag(lambda form: form[:1].isupper(), spacy.attrs.IS_TITLE) and {"IS_TITLE": True}
        columns = (map(list, zip(*sentence, strict=True)) for sentence in self.sentences)
        docs = [
            Doc(
                nlp.vocab,
                forms,
                tags=tags,
                morphs=feats,
                pos=[tag if tag in spacy.parts_of_speech.IDS else "X" for tag in tags],
            )
            for forms, _, tags, _, feats, *_ in columns
        ]
        nominal = capitalized | {"POS": {"IN": ["PROPN", "NOUN", "ADJ"]}}
        run = [nominal | {"MORPH": {"INTERSECTS": ["Case=Nom", "Case=Gen"]}, "OP": "+"}, nominal]
        matcher, component = Matcher(nlp.vocab), nlp.add_pipe("rulenerc", config={"grammar": str(NAMES)})
        matcher.add("NE", [[capitalized | {"POS": "PROPN"}], run], greedy="LONGEST")
        component(docs[0].copy())
        counts = []
        theirs = seconds_of(lambda: counts.extend(len(matcher(doc)) for doc in docs))
        ours = seconds_of(lambda: list(nlp.pipe(docs)))
        found, ratio = sum(len(doc.ents) for doc in docs), theirs / ours
        print(f"Matcher {theirs:.2f} s, {sum(counts):,} names; component {ours:.2f} s, {found:,} names; {ratio:.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus")
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART")
    parser.add_argument("--recognizer", default="hu", help="the built-in one for the corpus's language (default: hu)")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        benchmark = Benchmark(arguments.corpus, Path(temporary), arguments.recognizer)
        for part in arguments.parts:
            getattr(benchmark, part)()
