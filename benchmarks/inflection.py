"""How well lists of names in the nominative find inflected mentions, and how well `names` gathers them.

    python benchmarks/inflection.py CORPORA [--part dev] [--errors] [LANGUAGE...]

CORPORA has a folder for each language, with a `dev.conllu.gz` that has entities, lemmas and features. The gold names
are grouped by their lemmas. A group's nominative is its commonest mention whose head is in the nominative. The other
mentions are those that are spelled like none of the group's nominatives.

    tagged   other mentions of several words that `by every word` finds in the tagged corpus
    words    all other mentions that it finds from the words alone
    false    matches that overlap no gold name, as a share of all matches; tagged, and from the words alone
    listed   other mentions that `names` lists, from the words alone, under or beside their nominative
    titled   those of them where the nominative, or a full name that ends in it, is also the name's title
    unmixed  names whose variants are all related: by their lemmas, as surnames, or as acronyms
"""

import argparse
import gzip
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from rulenerc import Recognizer
from rulenerc.corpus.language import load_language
from rulenerc.formats.batches import read_batches
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.surface import text_of
from rulenerc.workbench.names import list_names


class Mention(NamedTuple):
    """A gold name. Its place is its start and end, counted in tokens through the whole file."""

    place: tuple[int, int]
    text: str
    type: str
    lemmas: tuple[str, ...]
    is_nominative: bool


def gold_mentions(path: Path, head_is_first: bool) -> list[Mention]:
    """Read the gold names. One is in the nominative if its first or last word with a case is."""
    mentions, offset = [], 0
    for batch in read_batches(path, ReadOptions(), True):
        tokens, spans = batch.tokens, batch.tokens.entities()
        lemmas, feats = (tokens.first_readings(name).texts() for name in ("lemma", "feats"))
        for (start, end, label), text in zip(
            spans.triples(), text_of(batch.block).of(spans.start, spans.end), strict=True
        ):
            cases = re.findall(r"Case=(\w+)", "|".join(feats[start:end]))
            own = tuple(lemma.lower().replace("#", "") for lemma in lemmas[start:end])
            is_nominative = bool(cases) and cases[0 if head_is_first else -1] == "Nom"
            mentions.append(Mention((offset + start, offset + end), " ".join(text.split()), label, own, is_nominative))
        offset += tokens.size
    return mentions


def words_alone(path: Path, folder: Path) -> Path:
    """Write the corpus without lemmas, tags, features and trees."""
    rows = [line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().split("\n")]
    lines = ("\t".join([*row[:2], *"_" * 7, row[9]] if len(row) == 10 else row) for row in rows)
    (folder / "words.conllu").write_text("\n".join(lines), "utf-8")
    return folder / "words.conllu"


def matches(recognizer: Recognizer, path: Path) -> dict[tuple[int, int], str]:
    """Return the text of each match by its place."""
    found, offset = {}, 0
    for batch in read_batches(path, ReadOptions(), True):
        spans = recognizer.run(batch.tokens).result.spans
        texts = text_of(batch.block).of(spans.start, spans.end)
        found |= {
            (offset + start, offset + end): text for (start, end, _), text in zip(spans.triples(), texts, strict=True)
        }
        offset += batch.tokens.size
    return found


def is_related(one: Mention, other: Mention) -> bool:
    """Tell whether two mentions have the same lemmas, or one is a surname or an acronym of the other."""
    short, long = sorted((one, other), key=lambda mention: len(mention.lemmas))
    is_surname = short.type == "PER" and long.lemmas[-len(short.lemmas) :] == short.lemmas
    is_acronym = short.text[:2].isupper() and len(long.lemmas) > 1 and short.text[0] == long.text[0]
    return one.lemmas == other.lemmas or one.text == other.text or is_surname or is_acronym


def share(flags: list[bool]) -> str:
    """Print how many of the flags are set."""
    return f"{sum(flags) / max(len(flags), 1):.1%} of {len(flags)}"


def measure(code: str, path: Path, folder: Path, shows_errors: bool) -> list[str]:
    """Return one language's figures."""
    mentions = gold_mentions(path, "first" in load_language(code).listed("head"))
    spellings = defaultdict(Counter)
    for mention in mentions:
        if mention.is_nominative:
            spellings[mention.lemmas][mention.text] += 1
    nominatives = {lemmas: counts.most_common(1)[0][0] for lemmas, counts in spellings.items()}
    others = [own for own in mentions if own.lemmas in nominatives and own.text not in spellings[own.lemmas]]
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in nominatives.values()), "utf-8")
    grammar = f'language {code}\nlexicon names = "names.txt" by every word\nphase found: all\n rule name: names -> NAME'
    recognizer, bare = Recognizer.from_text(grammar, folder / "names.grammar"), words_alone(path, folder)
    tagged, alone = matches(recognizer, path), matches(recognizer, bare)
    in_gold = {token for own in mentions for token in range(*own.place)}
    names = list_names(bare, language=code)
    beside, titles, by_text = defaultdict(set), defaultdict(set), defaultdict(list)
    for name in names:
        for text in name.variants:
            beside[text, name.type] |= {name.name, *name.variants}
            titles[text, name.type].add(name.name)
    for mention in mentions:
        by_text[mention.text, mention.type].append(mention)

    def is_unmixed(name) -> bool:
        groups = [by_text[text, name.type] for text in name.variants]
        return any(
            all(any(is_related(hub, own) for own in group) for group in groups) for hubs in groups for hub in hubs
        )

    def is_titled(own: Mention) -> bool:
        return any(title.endswith(tuple(spellings[own.lemmas])) for title in titles[own.text, own.type])

    columns = {
        "tagged": [(own.place in tagged, own.text) for own in others if len(own.lemmas) > 1],
        "words": [(own.place in alone, own.text) for own in others],
        "false, tagged": [(in_gold.isdisjoint(range(*place)), text) for place, text in tagged.items()],
        "false, words": [(in_gold.isdisjoint(range(*place)), text) for place, text in alone.items()],
        "listed": [(not beside[own.text, own.type].isdisjoint(spellings[own.lemmas]), own.text) for own in others],
        "titled": [(is_titled(own), f"{own.text}>{'/'.join(titles[own.text, own.type])}") for own in others],
        "unmixed": [(is_unmixed(name), "/".join(name.variants)) for name in names],
    }
    for title, results in columns.items() if shows_errors else ():
        errors = Counter(text for flag, text in results if flag == title.startswith("false"))
        print(f"{code} {title}:", ", ".join(f"{text} {count}" for text, count in errors.most_common(40)))
    return [share([flag for flag, _ in results]) for results in columns.values()]


def main() -> None:
    """Print a table with a row for each language."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("languages", nargs="*", default=["fi", "hr", "lv", "sk"])
    parser.add_argument("--part", default="dev")
    parser.add_argument("--errors", action="store_true", help="also list the commonest errors")
    arguments = parser.parse_intermixed_args()
    print(
        "| Language | Tagged | Words | False, tagged | False, words | Listed | Titled | Unmixed |\n"
        + "| --- " * 8
        + "|"
    )
    for code in arguments.languages:
        with tempfile.TemporaryDirectory() as folder:
            path = arguments.corpora / code / f"{arguments.part}.conllu.gz"
            print("|", " | ".join([code, *measure(code, path, Path(folder), arguments.errors)]), "|")


if __name__ == "__main__":
    main()
