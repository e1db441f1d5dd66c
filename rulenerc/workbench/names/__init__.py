"""The index of the names in a corpus: each distinct name, with the forms in which it is mentioned.

for name in list_names(["letters/"], language="fi"):
    print(name.name, name.type, name.mentions, name.variants)
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from rulenerc.corpus.language import Language, load_language
from rulenerc.diagnostics import error, warn
from rulenerc.formats.options import ReadOptions
from rulenerc.recognizer import Recognizer
from rulenerc.workbench.names.inflections import dictionary_names
from rulenerc.workbench.names.mentions import Context, Mentions
from rulenerc.workbench.names.short_forms import Identity, full_names, remembered_words

__all__ = ["Context", "Name", "list_names"]


class Name(NamedTuple):
    """A name in its dictionary form. `variants` counts its mentions by their text, the most frequent first."""

    name: str
    type: str
    mentions: int
    documents: int
    variants: dict[str, int]
    contexts: Sequence[Context] = ()


def list_names(
    corpora: str | Path | Sequence[str | Path],
    grammar: Recognizer | str | Path | None = None,
    language: str | None = None,
    read_options: ReadOptions | None = None,
    contexts: bool = False,
    progress: Callable[[int], None] | None = None,
) -> list[Name]:
    """List the names that a grammar finds in corpora or, without one, the corpora's own entities.

    The most frequent come first. `language` is a code such as "fi", or the path of a language file; a grammar
    has its own. With `contexts`, each name also has all its mentions in context. `progress` gets the number of tokens
    read.
    """
    if grammar is not None and language:
        raise error("a grammar has its own language", hint="give either a grammar or a language")
    recognizer = Recognizer.load(grammar) if isinstance(grammar, str | Path) else grammar
    rules = recognizer.language if recognizer else load_language(language) if language else Language()
    mentions = Mentions(contexts)
    paths = [corpora] if isinstance(corpora, str | Path) else corpora
    mentions.read(paths, recognizer, (read_options or ReadOptions()).with_language(rules), progress)
    if recognizer is None and not mentions.variants:
        warn("the corpus has no annotated entities", hint="to find them, add --grammar GRAMMAR")
    return _gathered(mentions, rules, remembered_words(recognizer.program) if recognizer else set())


def _gathered(mentions: Mentions, language: Language, remembered: set[tuple[str | None, int]]) -> list[Name]:
    variants = list(mentions.variants)
    totals = Counter[int]()
    for counts in mentions.documents:
        totals.update(counts)
    names = dictionary_names(variants, [totals[number] for number in range(len(variants))], language)
    texts = defaultdict[Identity, Counter[str]](Counter)
    places = defaultdict[Identity, list[Context]](list)
    documents = Counter[Identity]()
    for document, owners in enumerate(full_names(variants, names, mentions.documents, language, remembered)):
        documents.update(set(owners.values()))
        for number, count in mentions.documents[document].items():
            texts[owners[number]][variants[number].text] += count
        for number, context in mentions.contexts.get(document, ()):
            places[owners[number]].append(context)
    found = [
        Name(own.text, own.type, counts.total(), documents[own], dict(counts.most_common()), places.get(own, ()))
        for own, counts in texts.items()
    ]
    return sorted(found, key=lambda name: (-name.mentions, name.name.casefold(), name.name, name.type))
