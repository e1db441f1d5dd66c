"""Chooses a name's dictionary form among the candidates that lexicons and memories offer.

Finnish "Suomen" may be a form of "Suomi" or of "Suoma". The language's own lists and the names of the document count
most, then the names learned from a corpus. Of equals, the form that most sources have wins, and then the one that
changes least. An international list has a short name that fits almost any word ("Sis" for "Sisun"), so its entries
count only where chance is unlikely. A form that stays inflected is better than an invented word.

Learned entries were made for matching, and may be restored too far ("Tim Burt") or only in part ("Vladimira Putin").
So one of several words is checked against what the other lists know of each word.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

from rulenerc.corpus.language import Language
from rulenerc.tuples import NamedTuple

MIN_WEAK_ENTRY_CHARACTERS = 5
MAX_ACRONYM_LETTERS = 4  # a longer word in upper case is more often from a headline


class Trust(IntEnum):
    """How likely an entry that matches a name is to be its dictionary form."""

    WEAK = 0  # from an international list or a list of word forms, or learned with another label
    LEARNED = 1
    CURATED = 2


class Candidate(NamedTuple):
    """A possible dictionary form. `source` is any number that tells the lexicons and memories apart."""

    text: str
    trust: Trust
    source: int
    is_learned: bool = False


class Evidence(NamedTuple):
    """The candidates for a whole name and, if it has several words, for each of them."""

    label: str
    whole: Sequence[Candidate]
    words: Sequence[Sequence[Candidate]] = ()


def is_person(label: str) -> bool:
    """Tell whether a label is for people, as PER and PERSON are."""
    return label.upper().startswith("PER") and not label.upper().startswith(("PERC", "PERI"))  # PERCENT, PERIOD


def names_inflect(language: Language) -> bool:
    """Tell whether lists are needed to see where a name ends and its ending starts.

    They are not if all endings belong to the name, as English plurals do, or if a mark separates them, as in Turkish.
    """
    if language.own_list("suffix_marks"):
        return False
    kept = language.own_list("dictionary_endings")
    return not kept or any(ending.isalpha() and ending not in kept for ending in language.endings)


class FormChooser:
    """Weighs candidates by one language's rules."""

    def __init__(self, language: Language) -> None:
        self._language, self._kept_endings = language, set(language.own_list("dictionary_endings"))
        self._articles = [old for old, new in language.stem_changes if old in self._kept_endings and not new]
        self._has_declensions = bool(language.table("declensions"))
        self._marks_endings = bool(language.own_list("suffix_marks"))
        self._head_is_last = "first" not in language.listed("head")
        self._only_surname_inflects = self._head_is_last and "PROPN" not in language.listed("agreeing_words")
        self._key = cache(lambda text: language.case_folded(text.replace(" ", "")))

    def best(self, written: str, guess: str, is_tagged: bool, evidence: Evidence) -> str:
        """Return the best form of a name, or an empty string if `guess` is better than all the candidates.

        `guess` is what the language's rules make of the name, with the help of its tags if it `is_tagged`.
        """
        if not evidence.words:
            return self._best(written, guess, is_tagged, evidence.whole)
        listed = [each for each in evidence.whole if not each.is_learned]
        if form := self._best(written, guess, is_tagged, listed):
            return form
        words, guessed = written.split(), guess.split()
        if is_tagged or self._marks_endings or not len(words) == len(guessed) == len(evidence.words):
            return ""
        if is_person(evidence.label) and self._only_surname_inflects:
            surname = self._best(words[-1], guessed[-1], False, evidence.words[-1])
            return surname and " ".join((*words[:-1], surname))
        return self._best_learned(words, guessed, evidence)

    def _best(self, written: str, guess: str, is_tagged: bool, candidates: Sequence[Candidate]) -> str:
        own, guessed = self._key(written), self._key(guess)
        support: dict[str, list[Candidate]] = {}
        is_learned_as_it_is = has_own_label = False
        possible = {text for text in {each.text for each in candidates} if self._is_possible(text, written, guess)}
        for candidate in candidates:
            key = self._key(candidate.text)
            if key == own and candidate.is_learned:  # Perhaps nothing could restore it in the corpus.
                is_learned_as_it_is, has_own_label = True, has_own_label or bool(candidate.trust)
            elif candidate.text in possible:
                support.setdefault(key, []).append(candidate)
        if not support:
            return ""
        trust = {key: max(each.trust for each in alike) for key, alike in support.items()}
        votes = {key: len({each.source for each in alike if each.trust}) for key, alike in support.items()}

        listed = {key for key, alike in support.items() if not all(each.is_learned for each in alike)}

        def merit(key: str) -> tuple[bool, Trust, int, bool, int, int]:
            is_guess = key == guessed
            return is_tagged and is_guess, trust[key], votes[key], is_guess, _shared(key, own), -len(key)

        key = max(support, key=merit)
        if key == guessed != own and key not in listed and key[:-1] in listed and not is_tagged:
            key = key[:-1]  # The rules have left a linking vowel, in the corpus too: "Reutersi" for "Reutersille".
        elif votes[key] == 1 and key != guessed:  # It may be chance: "Lauran" is nearer to "Laura" than to "Lauri".
            min_size = max(MIN_WEAK_ENTRY_CHARACTERS, _shared(key, own) + 1)
            nearer = [other for other in listed if own.startswith(other) and len(other) >= min_size]
            if not nearer and not own.startswith(key) and has_own_label:
                return ""
            key = max(nearer, key=len, default=key)
        if " " in written and key != own:  # A phrase keeps the article that a list gives it: "Euskal Herria".
            key = next((key + end for end in self._articles if trust.get(key + end) is Trust.CURATED), key)
        text = max(support[key], key=lambda each: (each.text in (written, guess), each.trust)).text
        if trust[key]:
            return text
        min_size = MIN_WEAK_ENTRY_CHARACTERS + (is_learned_as_it_is or not written.startswith(text))
        if key == own:
            is_good = text == written or written.isupper() or written.islower()
        else:  # If the rules have found an ending, they may still have left a linking vowel.
            is_good = len(text) >= min_size and guess in (written, text + guess[-1])
        return text if is_good and not is_tagged and text != guess else ""

    def _best_learned(self, words: list[str], guessed: list[str], evidence: Evidence) -> str:
        """Return the best learned entry for a name of several words, if it changes the name."""
        known = [{each.text for each in alike if not each.is_learned} for alike in evidence.words]
        written, guess, ranked = " ".join(words), " ".join(guessed), []
        for text in {each.text for each in evidence.whole if each.trust is Trust.LEARNED}:
            if len(entry := text.split()) != len(words) or not self._is_possible(text, written, guess):
                continue
            changed = [at for at, word in enumerate(words) if self._key(word) != self._key(entry[at])]
            changes_known_word = len(changed) == 1 and words[changed[0]] in known[changed[0]]
            keeps_head = self._head_is_last and changed[-1:] != [len(words) - 1]
            is_confirmed = all(
                entry[at] in known[at] or entry[at] == guessed[at] or words[at].startswith(entry[at]) for at in changed
            )
            changes_common_noun = self._head_is_last and changed == [len(words) - 1] and words[-1].islower()
            if text != guess and not changes_common_noun and (changes_known_word or keeps_head or not is_confirmed):
                continue
            if is_person(evidence.label):  # All the words inflect, so the entry that restores most of them is best.
                ranked.append((sum(map(set.__contains__, known, entry)), len(changed), -len(text), text))
            elif changed:  # The words before the head inflect, and a genitive after it stays.
                ranked.append((-changed[0], text == guess, -len(changed), text))
        return text if ranked and (text := max(ranked)[-1]) != written else ""

    def _drops_last_letter(self, entry: str, word: str) -> bool:
        """Tell whether a word lacks the entry's last letter, in a language where names seldom lose it.

        Finnish "Järvelin" could be a plural of "Järvelä". In "Kiven", the last letter of "Kivi" is only changed.
        """
        stem, last = entry[:-1], entry[-1:]
        if self._has_declensions or last in self._kept_endings or _shared(entry, word) != len(stem):
            return False
        changes = (pair for pair in self._language.stem_changes if entry.endswith(pair[0]))
        return not any(len(new) >= len(old) and word.startswith(entry[: -len(old)] + new) for old, new in changes)

    def _is_possible(self, entry: str, written: str, guess: str) -> bool:
        if entry.islower() and written[:1].isupper():
            return False  # "Banks" is no form of "bank"
        key, guessed = self._key(entry), self._key(guess)
        if key == self._key(written) and written.isupper() and len(written) <= MAX_ACRONYM_LETTERS:
            return entry == written  # "SUN" is not "Sun"
        if key in (self._key(written), guessed):
            return True
        if self._marks_endings and " " not in entry:
            return False  # a name has an ending only after the mark
        if self._drops_last_letter(key, self._key(written)):
            return False
        return not (guessed.startswith(key) and guessed[len(key) :] in self._kept_endings)  # a plural or an article


def _shared(one: str, other: str) -> int:
    """Count the characters at the start of two texts that are the same."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (left, right) in pairs if left != right), min(len(one), len(other)))
