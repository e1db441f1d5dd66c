"""Maps other tagsets onto the parts of speech and features of Universal Dependencies.

A tagset is a YAML file of lines such as `NNS: NOUN Number=Plur`. A line applies to a word that has all the tags on its
left, and of several lines the first that gives a value wins.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import EMPTY, Column
from rulenerc.corpus.language import read_yaml
from rulenerc.diagnostics import Location, RulenercError, did_you_mean, error, warn
from rulenerc.files import SHIPPED, read_text
from rulenerc.formats.concat import judged
from rulenerc.formats.options import ReadOptions
from rulenerc.tuples import NamedTuple

UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())  # noqa: SIM905
FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?=[^\s|=]+")
_FOLDER = SHIPPED / "grammars" / "tagsets"
_MIN_RECOGNIZED_SHARE = 0.7
_MIN_SENTENCE_TOKENS = 5

Analysis = Sequence[Sequence[str]]  # the tags of the stem, then those of each further part of the word


class TagMapping(NamedTuple):
    """One line of a tagset: the tags that it requires, and what it gives."""

    tags: frozenset[str]
    wildcards: tuple[re.Pattern[str], ...]
    upos: str
    features: dict[str, str]

    def fits(self, tags: set[str]) -> bool:
        """Tell whether the line applies to a word with these tags."""
        return self.tags <= tags and all(any(map(wildcard.fullmatch, tags)) for wildcard in self.wildcards)


class Tagset:
    """A mapping of tags. Those that are already Universal Dependencies' need no entry."""

    def __init__(self, name: str = "", entries: Sequence[TagMapping] = ()) -> None:
        self.name, self._entries = name, entries
        self._meanings: dict[tuple[str, ...], tuple[str, dict[str, str]]] = {}

    def upos(self, analysis: Analysis) -> str:
        """Return the part of speech of the first part that has one."""
        return next(filter(None, (self._meaning(part)[0] for part in analysis)), EMPTY)

    def feats(self, analysis: Analysis) -> str:
        """Return the features of all parts, as CoNLL-U writes them. A later part's value wins."""
        features = {name: value for part in analysis for name, value in self._meaning(part)[1].items()}
        return "|".join(f"{name}={features[name]}" for name in sorted(features, key=str.lower)) or EMPTY

    def _meaning(self, part: Sequence[str]) -> tuple[str, dict[str, str]]:
        """Return the part of speech and the features for one part's tags."""
        if (meaning := self._meanings.get(tuple(part))) is None:
            tags = set(part)
            fitting = [entry for entry in self._entries if entry.fits(tags)]
            upos = [entry.upos for entry in fitting if entry.upos] + [tag for tag in part if tag in UPOS]
            features = {name: value for entry in reversed(fitting) for name, value in entry.features.items()}
            meaning = upos[0] if upos else "", features | _features(part)
            if len(self._meanings) < 100_000:
                self._meanings[tuple(part)] = meaning
        return meaning


def _features(tags: Sequence[str]) -> dict[str, str]:
    return dict(tag.split("=") for tag in tags if FEATURE.fullmatch(tag))


def choose_tagset(read_options: ReadOptions, sample: Sequence[Analysis]) -> Tagset | None:
    """Return the tagset asked for, or else the shipped one that knows the sample, unless that has UD's tags already."""
    if read_options.tagset:
        return None if read_options.tagset.lower() == "none" else load_tagset(read_options.tagset)
    tagged = [analysis for analysis in sample if any(tag != EMPTY for part in analysis for tag in part)]
    foreign = sum(UPOS.isdisjoint(analysis[0]) for analysis in tagged)
    if read_options.tags_words or 2 * foreign <= len(tagged):
        return None
    known = {
        tagset: sum(tagset.upos(analysis) != EMPTY for analysis in tagged)
        for tagset in map(_shipped, sorted(_FOLDER.glob("*.yaml")))
    }
    best = max(known, key=known.__getitem__)
    return best if known[best] >= _MIN_RECOGNIZED_SHARE * len(tagged) else None


def check_coverage(tagset: Tagset, own_tags: Column, upos: Column, sentences: Ints, path: str) -> None:
    """Warn of a whole sentence of unknown tags, as where a file changes its tagset after the head."""
    unmapped = judged(upos, "unmapped", EMPTY.__eq__)
    if not unmapped.any():
        return
    sizes = np.diff(sentences)
    unknown = np.add.reduceat(
        unmapped & judged(own_tags, "tagged", lambda tags: bool(tags.strip("_|"))), sentences[:-1]
    )
    if ((unknown == sizes) & (sizes >= _MIN_SENTENCE_TOKENS)).any():
        message = f"the tagset {tagset.name} gives no part of speech to any token of some sentences"
        warn(message, Location(path), "if the file mixes tagsets, split it, or map both in one --tagset FILE.yaml")


def load_tagset(name: str) -> Tagset:
    """Load a tagset from a file, or a shipped one by its name."""
    if Path(name).is_file():
        return _read(Path(name), name)
    shipped = {path.stem: path for path in sorted(_FOLDER.glob("*.yaml"))}
    if name.lower() not in shipped:
        hint = did_you_mean(name, shipped, f"give a YAML file, none, or one of {', '.join(shipped)}")
        raise error(f"no tagset is named '{name}'", hint=hint)
    return _shipped(shipped[name.lower()])


@cache
def _shipped(path: Path) -> Tagset:
    return _read(path, path.stem)


def _read(path: Path, name: str) -> Tagset:
    content = read_yaml(path)
    if not isinstance(content, dict) or not content:
        raise error("a tagset must contain lines such as 'NNS: NOUN Number=Plur'", Location(str(path)))
    return Tagset(name, [_entry(path, key, value) for key, value in content.items()])


def _entry(path: Path, key: str, value: object) -> TagMapping:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = " ".join(value)
    if not isinstance(value, str) or not key.split():
        raise _problem(path, key, f"'{key}' must be tags that map to words", "as in 'NNS: NOUN Number=Plur'")
    words = re.findall(r"[^\s|]+", re.sub(r",\s", " ", re.sub(r" ?= ?", "=", value)))
    upos = [word.upper() for word in words if not FEATURE.fullmatch(word)]
    if unknown := [word for word in upos if word not in UPOS]:
        hint = did_you_mean(unknown[0], UPOS, "write a feature as in Case=Gen")
        raise _problem(path, key, f"'{unknown[0]}' is neither a UD part of speech nor a feature", hint)
    if len(upos) > 1:
        raise _problem(path, key, f"'{key}' maps to two parts of speech", "keep one")
    wild = [tag for tag in key.split() if "*" in tag and tag != "*"]
    wildcards = tuple(re.compile(re.escape(tag).replace(r"\*", ".*", 2)) for tag in wild)
    return TagMapping(frozenset(key.split()) - set(wild), wildcards, "".join(upos), _features(words))


def _problem(path: Path, key: str, message: str, hint: str) -> RulenercError:
    text = read_text(path)
    found = re.search(rf"(?m)^ *[\"']?{re.escape(key)}[\"']? *:", text)
    return error(message, Location(str(path), text.count("\n", 0, found.start()) + 1 if found else 0), hint)
