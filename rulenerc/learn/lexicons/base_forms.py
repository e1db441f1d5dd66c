"""Puts the names of a corpus in their dictionary forms, as the entries of lists.

The language's file restores what it safely can from a name alone, and the language's lists of names may know the
rest. The corpus then adds its own evidence: of the words that a form may be an inflection of, and that occur
themselves, the base is the one that accounts for most mentions (Bilbo, for Bilbon and Bilboko).
No bare stem is made up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from rulenerc.corpus.columns import EMPTY, Tokens
from rulenerc.corpus.language import Language
from rulenerc.corpus.morphology.dictionary_forms import restored_names, words_of_spans
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.corpus.spans import Spans

TypedEntry = tuple[tuple[str, ...], str]  # an entry's words and type

_MIN_USE_SHARE = 0.9
_NOISE_SHARE = 0.05
_FREQUENT = 5  # beside a word with this many mentions, a single one is a slip


def dictionary_entries(
    tokens: Tokens, spans: Spans, language: Language, dictionary: Container[str] = ()
) -> set[TypedEntry]:
    """Return an entry that matches each span `by every word`. `dictionary` has words known to be dictionary forms."""
    names = Counter(zip(words_of_spans(tokens, spans.start, spans.end), spans.label.tolist(), strict=True))
    restored = restored_names((name for name, _ in names), language)
    stems = stems_of((word.form for name, _ in names for word in name), language)
    counted: Counter[TypedEntry] = Counter()
    entries = set()
    for (name, label), count in names.items():
        words = [word.form for word in name]
        for at, word in enumerate(restored[name]):
            words[at] = word if word in stems[words[at]] else words[at]
        if words[-1] not in dictionary:
            words[-1] = max((stem for stem in stems[name[-1].form] if stem in dictionary), key=len, default=words[-1])
        last = name[-1]
        # A tagger's lemmas are good for common words, and all there is for a language without endings.
        has_lemma = last.lemma not in (EMPTY, last.form) and last.lemma[:1] == last.form[:1]
        if has_lemma and (last.form.islower() or not language.endings):
            entries.add(((*words[:-1], last.lemma), spans.labels[label]))
        counted[tuple(words), spans.labels[label]] += count
    last_words: dict[str, Counter[str]] = {type_: Counter() for type_ in spans.labels}
    for (entry, type_), count in counted.items():
        last_words[type_][entry[-1]] += count
    bases = {type_: base_forms(counts, stems_of(counts, language)) for type_, counts in last_words.items()}
    return entries | {((*entry[:-1], bases[type_][entry[-1]]), type_) for entry, type_ in counted}


def base_forms(words: Counter[str], stems: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Map each of the counted words to its base, which is one of them. `stems` has what each may be a form of."""
    candidates = {word: {word, *(stem for stem in stems[word] if stem in words)} for word in words}
    uses: Counter[str] = Counter()
    for word, count in words.items():
        uses.update(dict.fromkeys(candidates[word], count))

    def base(options: set[str]) -> str:
        enough = _MIN_USE_SHARE * max(uses[stem] for stem in options)
        best = sorted(
            (stem for stem in options if uses[stem] >= enough), key=lambda stem: (len(stem), -words[stem], stem)
        )
        # The shortest that is a word in its own right: Bizkaia, not Bizkaiak nor one stray Bizkai.
        max_count = max(words[stem] for stem in best)
        noise = max(_NOISE_SHARE * max_count, 1 if max_count >= _FREQUENT else 0)
        return next(stem for stem in best if words[stem] > noise)

    return {word: base(options) if len(options) > 1 else word for word, options in candidates.items()}
