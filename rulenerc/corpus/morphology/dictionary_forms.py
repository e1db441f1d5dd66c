"""Gives a name's dictionary form: the name without its case ending, restored as the language's file says.

Only the head of a name inflects, with the words that agree with it. So "Suomen Punaisessa Ristissä" becomes "Suomen
Punainen Risti". Each of those words is restored from the best evidence that it has:

1. A word whose features give it a dictionary case stays as it is.
2. A lemma counts only if the language's rules lead from it to the word, because taggers invent lemmas for names.
   `from_lemma` then puts back what a lemma lacks, such as an adjective's gender or an article.
3. Otherwise only the endings that the file calls safe to remove (`restored_endings`) or that follow a joiner go.

The result depends on the name alone, and not on the rest of the corpus.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.corpus.columns import EMPTY, Tokens
from rulenerc.corpus.language import SHORTEST_CHANGED_STEM, SHORTEST_STEM, Language, Pairs, plain_key
from rulenerc.corpus.morphology.evidence import Evidence, FormChooser
from rulenerc.corpus.morphology.stems import stems_of
from rulenerc.corpus.spans import numbers_between

_MAX_REMEMBERED = 100_000  # names, for each language
_NOUNS = ("NOUN", "PROPN")


class Word(NamedTuple):
    """A word of a name, with whatever a tagger says of it."""

    form: str
    lemma: str = EMPTY
    upos: str = EMPTY
    feats: str = EMPTY

    def feature(self, name: str) -> str:
        """Return the value of a feature, or an empty string."""
        return f"|{self.feats}".partition(f"|{name}=")[2].partition("|")[0]


Name = tuple[Word, ...]


def dictionary_forms(tokens: Tokens, starts: Ints, ends: Ints, texts: Sequence[str], language: Language) -> list[str]:
    """Return the dictionary form of each span of tokens, given its text as it is written."""
    names = words_of_spans(tokens, starts, ends)
    restored = restored_names(names, language)
    return [respelled(text, name, restored[name]) for text, name in zip(texts, names, strict=True)]


def forms_with_heads(
    tokens: Tokens, starts: Ints, ends: Ints, texts: Sequence[str], heads: Sequence[str], language: Language
) -> list[str]:
    """Do what `dictionary_forms` does, given the lemma of each span's head word or of that word's last part.

    The form is empty where that lemma adds nothing: if the word has its own or is no inflection of this one, or if
    the language's own rules decide.
    """
    pairs, restorer = list(zip(words_of_spans(tokens, starts, ends), heads, strict=True)), _restorer(language)
    names = restorer.with_head_lemmas(set(pairs))
    restored = restorer.restored(names.values())
    return [
        respelled(text, pair[0], restored[names[pair]]) if pair in names else ""
        for text, pair in zip(texts, pairs, strict=True)
    ]


def chosen_forms(
    tokens: Tokens,
    starts: Ints,
    ends: Ints,
    texts: Sequence[str],
    evidence: Sequence[Evidence],
    language: Language,
) -> list[str]:
    """Return the best of each span's candidates, or an empty string where `dictionary_forms` gives a better form."""
    names, chooser = words_of_spans(tokens, starts, ends), FormChooser(language)
    restored = restored_names(names, language)
    return [
        chooser.best(text, respelled(text, name, restored[name]), any(word.lemma != EMPTY for word in name), own)
        for text, name, own in zip(texts, names, evidence, strict=True)
    ]


def inflections_among(pairs: set[tuple[str, str]], language: Language) -> set[tuple[str, str]]:
    """Return the pairs of a mention and a dictionary form in which each word is an inflection of the other's."""
    words = {pair: [language.case_folded(text).split() for text in pair] for pair in pairs}
    stems = stems_of((word for own, _ in words.values() for word in own), language.for_keys(True, False))
    return {
        pair
        for pair, (own, bases) in words.items()
        if len(own) == len(bases) and all(base in stems[word] for word, base in zip(own, bases, strict=True))
    }


def dictionary_words(words: Sequence[Word], language: Language) -> list[str]:
    """Return the words of one name's dictionary form."""
    name = tuple(words)
    return list(restored_names([name], language)[name])


def words_of_spans(tokens: Tokens, starts: Ints, ends: Ints) -> list[Name]:
    """Return the words of each span, from their first readings."""
    rows = numbers_between(starts, ends)
    words = list(map(Word, *(tokens.first_readings(name).at(rows).texts() for name in Word._fields)))
    return [tuple(words[first:end]) for first, end in pairwise([0, *np.cumsum(ends - starts).tolist()])]


def restored_names(names: Iterable[Name], language: Language) -> dict[Name, tuple[str, ...]]:
    """Map each name to the words of its dictionary form."""
    return _restorer(language).restored(names)


def _restorer(language: Language) -> _Restorer:
    if language.key not in _RESTORERS:
        _RESTORERS[language.key] = _Restorer(language)
    return _RESTORERS[language.key]


def respelled(text: str, name: Name, words: Sequence[str]) -> str:
    """Return a name's text on one line, with these words in the place of its own."""
    text = normalize("NFC", " ".join(text.replace("\N{SOFT HYPHEN}", "").split()))
    end = len(text)
    if all(word.form == new for word, new in zip(name, words, strict=True)):
        return text
    for word, new in zip(reversed(name), reversed(words), strict=True):
        old = word.form.replace("\N{SOFT HYPHEN}", "")
        if (start := text.rfind(old, 0, end)) >= 0:  # a part of a contraction is not in the text
            if new != word.form:
                text = text[:start] + new + text[start + len(old) :]
            end = start
    return text


class _Rules:
    """Rules that replace the end of a word. The longest that fits is applied, and of equal ones the first."""

    def __init__(self, pairs: Pairs) -> None:
        self._rules = {old: new for old, new in reversed(pairs)}  # noqa: C416 (the pairs are typed as sequences)
        self._longest = max(map(len, self._rules), default=0)

    def applied(self, word: str, kept: int) -> str | None:
        """Return the changed word, or None if no rule fits without touching its first `kept` characters."""
        for cut in range(max(kept, len(word) - self._longest), len(word) + 1):
            if (new := self._rules.get(word[cut:])) is not None:
                return word[:cut] + new
        return None


def _groups(language: Language, key: str) -> list[tuple[str, _Rules]]:
    """Return the name and the rules of each group under a key."""
    return [(name.partition(" ")[2], _Rules(pairs)) for name, pairs in language.tables if name.startswith(f"{key} ")]


class _Restorer:
    """One language's rules for dictionary forms, and the names that it has restored."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._endings, self._modifiers, self._stems = (
            _Rules(language.table(f"restored_{key}")) for key in ("endings", "modifiers", "stems")
        )
        self._from_lemma = [(set(tags.split()), rules) for tags, rules in _groups(language, "from_lemma")]
        self._heads = _groups(language, "restored_heads")
        # Where a declension and a plain ending both fit, the first declension wins, and the others lose.
        declensions, plain = language.table("declensions"), set(language.endings)
        self._declensions = _Rules(
            [(new, old) for old, new in declensions if old == declensions[0][0] or new not in plain]
        )
        self._all_endings = plain
        self._dictionary_endings = set(language.own_list("dictionary_endings"))
        self._joiners, self._marks = language.own_list("joiners"), language.own_list("suffix_marks")
        self._head_is_first = "first" in language.listed("head")
        self._dictionary_cases = language.listed("dictionary_cases")
        self._agreeing, self._agreement = language.listed("agreeing_words"), language.listed("agreement")
        changed_ends = (old for key in ("endings", "modifiers") for old, _ in language.table(f"restored_{key}"))
        self._changed_ends, self._signs = tuple(changed_ends), {*"".join((*self._joiners, *self._marks))}
        self._known: dict[Name, tuple[str, ...]] = {}

    def restored(self, names: Iterable[Name]) -> dict[Name, tuple[str, ...]]:
        """Map each name to the words of its dictionary form."""
        if len(self._known) > _MAX_REMEMBERED:
            self._known = {}
        known, distinct = self._known, dict.fromkeys(names)
        new = []
        for name in (name for name in distinct if name not in known):
            if any(map(self._may_change, name if self._head_is_first or not name[-1].form.isalnum() else name[-1:])):
                new.append(name)
            else:
                known[name] = tuple([word.form for word in name])
        confirmed = self._confirmed_lemmas({word for name in new for word in name if word.lemma not in (EMPTY, "")})
        for name in new:
            known[name] = self._name(name, confirmed)
        return {name: known[name] for name in distinct}

    def with_head_lemmas(self, pairs: set[tuple[Name, str]]) -> dict[tuple[Name, str], Name]:
        """Give the head of each name a lemma that ends with the text paired with it, if one can lead to its form."""
        candidates: dict[tuple[Name, str], list[Word]] = {}
        for name, last_part in pairs:
            word, part = name[0 if self._head_is_first else -1], self._key(last_part)
            # A word with a capital is not the common word: "Banks" is no form of "bank".
            key, first_cut = self._key(word.form), int(word.form[:1].isupper() and last_part.islower())
            if word.lemma in (EMPTY, "") and not key.endswith(part) and self._may_lose_ending(key):
                cuts = (cut for cut in range(first_cut, len(key)) if key[cut] == part[0])
                candidates[name, last_part] = [word._replace(lemma=key[:cut] + part) for cut in cuts]
        confirmed = self._confirmed_lemmas({word for words in candidates.values() for word in words})
        return {
            (name, last_part): (head, *name[1:]) if self._head_is_first else (*name[:-1], head)
            for (name, last_part), words in candidates.items()
            if (head := next(filter(confirmed.__contains__, words), None))
        }

    def _may_lose_ending(self, key: str) -> bool:
        """Tell whether an entry may decide a word's ending: no rule does, and it cannot be one that names keep.

        A file that lists no such endings gives no way to tell a case from a plural or a possessive.
        """
        if not self._dictionary_endings or key.endswith(tuple(self._dictionary_endings)):
            return False
        return self._endings.applied(key, SHORTEST_CHANGED_STEM) in (None, key)

    def _may_change(self, word: Word) -> bool:
        """Tell quickly whether any evidence or rule bears on a word. In most names none does."""
        if word.lemma not in (EMPTY, word.form) or "Case=" in word.feats:
            return True
        key = self._key(word.form)
        return key.endswith(self._changed_ends) or not self._signs.isdisjoint(key)

    def _key(self, text: str) -> str:
        return self._language.lowered(plain_key(text))

    def _confirmed_lemmas(self, words: set[Word]) -> dict[Word, str]:
        """Map words to their lemmas in lower case, if the language's rules lead from the lemma to the word."""
        keys = {word: (self._key(word.form), self._key(self._language.without_marks(word.lemma))) for word in words}
        changed = [pair for pair in keys.values() if pair[0] != pair[1]] if self._language.key else []
        of_forms = stems_of((form for form, _ in changed), self._language)
        of_lemmas = stems_of((lemma for _, lemma in changed), self._language, of_entries=True)
        return {
            word: lemma
            for word, (form, lemma) in keys.items()
            if form == lemma
            or not set(of_forms.get(form, ())).isdisjoint(of_lemmas.get(lemma, ()))
            # With an ending that the file lacks, a proper noun's lemma may still be the start of its form.
            or (word.upos == "PROPN" and self._is_oblique(word) and form.startswith(lemma))
        }

    def _is_oblique(self, word: Word) -> bool:
        return (case := word.feature("Case")) != "" and case not in self._dictionary_cases

    def _name(self, name: Name, lemmas: dict[Word, str]) -> tuple[str, ...]:
        words = [word.form for word in name]
        if lettered := [at for at, word in enumerate(name) if any(map(str.isalnum, word.form))]:
            head = self._first_noun(name, lettered) if self._head_is_first else lettered[-1]
            self._restore(name, head, lemmas, words)
        return tuple(words)

    def _first_noun(self, name: Name, lettered: list[int]) -> int:
        for at in lettered:
            word = name[at]
            if word.upos in _NOUNS or (word.upos == EMPTY and not self._looks_like_modifier(word)):
                return at
        return lettered[-1]

    def _looks_like_modifier(self, word: Word) -> bool:
        return self._modifiers.applied(self._key(word.form), SHORTEST_STEM) is not None

    def _restore(self, name: Name, head: int, lemmas: dict[Word, str], words: list[str]) -> None:
        """Restore the head in `words`, and the words on either side that agree with it."""
        own = name[head]
        is_tagged = own.feature("Case") != ""
        words[head] = self._word(own, lemmas, self._endings)
        modifier = self._word(name[head - 1], lemmas, self._modifiers) if head and self._head_is_first else ""
        after_modifier = not is_tagged and modifier not in ("", name[head - 1].form)
        if after_modifier and own not in lemmas and not own.form.isupper():
            # An inflected adjective shows that its noun is inflected too, and of which gender it is.
            rules = next((rules for end, rules in self._heads if self._key(modifier).endswith(end)), None)
            if restored := rules and rules.applied(self._key(own.form), SHORTEST_STEM):
                words[head] = self._in_capitals_of(own.form, restored)
        if not (self._is_oblique(own) if is_tagged else words[head] != own.form or after_modifier):
            if self._head_is_first and not is_tagged and head < len(name) - 1:  # a foreign name: "New Yorkom"
                words[-1] = self._after_joiner(name[-1].form)
            return
        for at in reversed(range(head)):
            word = name[at]
            if self._agrees(word, own) if is_tagged else self._looks_like_modifier(word):
                words[at] = self._word(word, lemmas, self._modifiers)
        for at in range(head + 1, len(name) if self._head_is_first else 0):
            word = name[at]
            modifies_next = word.upos == "ADJ" and any(later.upos in _NOUNS for later in name[at + 1 : at + 2])
            if word.form == "-" or (is_tagged and word.upos in ("PROPN", "X") and not word.feature("Case")):
                continue
            if modifies_next or not (self._agrees(word, own) if is_tagged else head == 0 and word.form[:1].isupper()):
                break
            words[at] = self._word(word, lemmas, self._endings)

    def _agrees(self, word: Word, head: Word) -> bool:
        """Tell whether a word inflects along with the head. A proper noun does so only within a person's name."""
        if word.upos not in self._agreeing or (word.upos == "PROPN" and head.upos != "PROPN"):
            return False
        values = ((word.feature(name), head.feature(name)) for name in self._agreement)
        return self._is_oblique(word) and all(own == other or not (own and other) for own, other in values)

    def _word(self, word: Word, lemmas: dict[Word, str], rules: _Rules) -> str:
        """Return one word's dictionary form."""
        if word.feature("Case") in self._dictionary_cases:
            return self._after_joiner(word.form)
        key, lemma = self._key(word.form), lemmas.get(word)
        guess = self._guess(key, rules, self._is_oblique(word) and lemma != key, word.form)
        # An oblique word that is its own lemma does not inflect, or else the tagger did not know it.
        if lemma is None or (lemma == key and self._is_oblique(word)):
            return self._in_capitals_of(word.form, guess)
        if not self._is_oblique(word) and (word.feats != EMPTY or key.removeprefix(lemma) in self._dictionary_endings):
            return self._after_joiner(word.form) if lemma == key else self._in_capitals_of(word.form, guess)
        if word.feats == EMPTY and rules is self._modifiers:  # the lemma would lose the gender
            return self._in_capitals_of(word.form, guess)
        tags = {word.upos, *(item.partition("=")[2] for item in word.feats.split("|"))}
        changes = next((changes for wanted, changes in self._from_lemma if wanted <= tags), None)
        restored = (changes and changes.applied(lemma, 1)) or lemma
        if guess != key and guess.startswith(lemma) and guess[len(lemma) :] in self._dictionary_endings:
            restored = guess  # the ending shows an article or a plural that the tags do not
        return self._in_capitals_of(word.form, restored)

    def _guess(self, key: str, rules: _Rules, is_inflected: bool, form: str) -> str:
        """Restore a word in lower case from its letters. If it is known to be inflected, any ending may go."""
        restored = rules.applied(key, SHORTEST_CHANGED_STEM)
        if restored == key and not is_inflected:
            return key
        if (stem := self._before_joiner(key)) != key:
            return stem
        if form.isupper():  # an acronym takes its ending in lower case
            return key
        if restored in (None, key) and is_inflected:
            cuts = (cut for cut in range(SHORTEST_CHANGED_STEM, len(key)) if key[cut:] in self._all_endings)
            restored = self._declensions.applied(key, SHORTEST_STEM) or key[: next(cuts, len(key))]
        if restored is None or restored == key:
            return key
        return (self._stems.applied(restored, 1) if key.startswith(restored) else None) or restored

    def _before_joiner(self, key: str) -> str:
        """Return the word without an ending that follows a joiner or a suffix mark."""
        for mark in self._marks:
            if SHORTEST_STEM <= (cut := key.rfind(mark)) < len(key) - 1:
                return key[:cut]
        for joiner in self._joiners:
            if (cut := key.rfind(joiner)) >= SHORTEST_STEM and key[cut:] in self._all_endings:
                return key[:cut]
        return key

    def _after_joiner(self, form: str) -> str:
        """Return the form without an ending after a joiner, unless the file says that this belongs to the name."""
        key = self._key(form)
        is_kept = self._endings.applied(key, SHORTEST_STEM) == key
        return form if is_kept else self._in_capitals_of(form, self._before_joiner(key))

    def _in_capitals_of(self, form: str, restored: str) -> str:
        """Spell a restored word, which is in lower case, as its form is spelled as far as the two are alike."""
        key = self._key(form)
        if restored == key:
            return form
        form = form.replace("\N{SOFT HYPHEN}", "")
        shared = next(size for size in range(len(restored), -1, -1) if key.startswith(restored[:size]))
        kept = next(cut for cut in range(min(shared, len(form)), -1, -1) if len(self._key(form[:cut])) <= shared)
        rest = restored[len(self._key(form[:kept])) :]
        if form.isupper():
            return form[:kept] + rest.upper()
        # The later parts of a hyphenated name keep their capitals: "Uudessa-Seelannissa" gives "Uusi-Seelanti".
        pairs = zip(rest.split("-")[1:], form[kept:].split("-")[1:], strict=False)
        for new, old in pairs:
            rest = rest.replace(f"-{new}", f"-{new.capitalize()}") if old[:1].isupper() else rest
        return form[:kept] + (rest.capitalize() if not kept and form[:1].isupper() else rest)


_RESTORERS: dict[str, _Restorer] = {}
