"""Rules and lexicon entries that would fix the most errors, as a last phase to paste into a grammar.

They are found and ranked in two thirds of a corpus. The matcher then runs each one as it is printed,
and its effect on the last third is reported but decides nothing, so that figure is a fair one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Mask
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.mistakes import Kind, judge
from rulenerc.evaluate.scores import Counts, score
from rulenerc.lexicon.entries import Entry, can_print
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote, quote_if_needed
from rulenerc.syntax.parser import parse_grammar
from rulenerc.workbench.diff import Effect, among, difference
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.passages import forms_of
from rulenerc.workbench.suggest.rules import Worth, proposals

_STRETCH = 20  # sentences are held back in runs, since a name tends to recur in its neighbours
_TRIED_PER_SHOWN = 10
_MANY_ERRORS = 100  # among so many, chance alone lets a rule fix two
_RULE_DISCOUNT = 0.8  # an entry is preferred to a rule that does little more than list the name


class Tally(NamedTuple):
    fixed: int
    broken: int


class Suggestion(NamedTuple):
    """The body of a rule, or the line of a lexicon."""

    is_rule: bool
    text: str
    label: str
    mined: Tally
    held_back: Tally


class Suggestions(NamedTuple):
    suggestions: list[Suggestion]
    text: str  # to paste at the end of the grammar
    before: Counts  # on the held-back sentences
    after: Counts


class _Tried(NamedTuple):
    suggestion: Suggestion
    places: Spans  # the stretches that it changes in the mined sentences
    worths: Floats


def held_back(tokens: Tokens) -> Mask:
    count = len(tokens.sentences) - 1
    mask: Mask = tokens.sentence_of() // min(_STRETCH, max(1, count // 9)) % 3 == 2
    return mask


def suggest(draft: Draft, tokens: Tokens, gold: Spans, most: int = 10) -> Suggestions:
    """At most that many rules, and as many entries."""
    tokens = HiddenLabels(tokens)
    trial = _Trial(draft, tokens, gold.in_order())
    found, mined = trial.found, ~trial.held
    missed = gold.at(~among(gold, found) & mined[gold.start])
    least = 2 if missed.size < _MANY_ERRORS else 4
    rules = proposals(draft, tokens, found, trial.worth, mined, least)[: most * _TRIED_PER_SHOWN]
    nothing = Tally(0, 0)
    tried = [Suggestion(False, *entry, nothing, nothing) for entry in _entries(draft, tokens, missed)[: most * 2]]
    tried += [Suggestion(True, body, label, nothing, nothing) for _, body, label in rules]
    chosen = _chosen(list(trial.each(tried)), most, least)
    text = trial.text(chosen) if chosen else ""
    after = trial.layers([text])[0] if chosen else found
    return Suggestions(chosen, text, trial.counts(found, trial.held), trial.counts(after, trial.held))


def _chosen(tried: list[_Tried], most: int, least: int) -> list[Suggestion]:
    """One by one, each time the one that gains most at places that no earlier one changes."""
    chosen: list[Suggestion] = []
    while tried:
        gains = [own.worths.sum() * (_RULE_DISCOUNT if own.suggestion.is_rule else 1) for own in tried]
        best, places, worths = tried.pop(int(np.argmax(gains)))
        has_room = sum(other.is_rule == best.is_rule for other in chosen) < most
        if has_room and worths.sum() > 0 and (worths > 0).sum() >= (least if best.is_rule else 1):
            chosen.append(best)
            for number, own in enumerate(tried):
                fresh = judge(own.places, places.in_order()).kind == Kind.UNMATCHED
                tried[number] = own._replace(places=own.places.at(fresh), worths=own.worths[fresh])
    return chosen


def _entries(draft: Draft, tokens: Tokens, missed: Spans) -> list[tuple[str, str]]:
    """The lines and labels of the missed names, the commonest first. One that varies is given without its ending."""
    endings, lemmas = set(draft.recognizer.language.endings), tokens.first_readings("lemma")
    mentions: dict[tuple[str, str], list[str]] = {}
    for (start, end, label), lemma in zip(missed.triples(), lemmas.at(missed.end - 1).texts(), strict=True):
        *earlier, last = forms_of(tokens, start, end)
        inflected = len(lemma) > 2 and last.casefold().startswith(lemma.casefold()) and last[len(lemma) :] in endings
        base = " ".join((*earlier, last[: len(lemma)] if inflected else last))
        mentions.setdefault((base, label), []).append(" ".join((*earlier, last)))
    found = []
    for (base, label), spellings in sorted(mentions.items(), key=lambda item: -len(item[1])):
        name = spellings[0] if len(spellings) > 2 and len(set(spellings)) == 1 else base
        if can_print(Entry(name.split())) and "\t" not in name + label:
            found.append((f"{name} type={label}", label))
    return found


class _Trial:
    def __init__(self, draft: Draft, tokens: Tokens, gold: Spans) -> None:
        self._draft, self._tokens, self.gold = draft, tokens, gold
        self.found, self.held = draft.recognizer.run_corpus(tokens, refuse=False).result.spans, held_back(tokens)
        self._result = draft.result_name()
        self.worth = Worth(gold, self.counts(self.found, ~self.held).f1)

    def counts(self, spans: Spans, part: Mask) -> Counts:
        return score(self.gold.at(part[self.gold.start]), spans.at(part[spans.start])).entities

    def layers(self, texts: Sequence[str]) -> list[Spans]:
        """Of phases that all follow the grammar's result."""
        draft = Draft(Path("<suggestions>"), "\n".join([self._draft.use_line(), *texts]), self._draft.unsaved)
        run = draft.recognizer.run_unchecked(self._tokens)
        return [run.layer(phase.name) for phase in draft.program.phases[len(self._draft.program.phases) :]]

    def each(self, tried: Sequence[Suggestion]) -> Iterator[_Tried]:
        texts = [self._phase([suggestion], f"_trial{number}") for number, suggestion in enumerate(tried)]
        for suggestion, layer in zip(tried, self.layers(texts), strict=True):
            changes = difference(self.found, layer, self.gold)
            held, fixed, broken = (
                self.held[changes.start],
                changes.effect == Effect.FIXED,
                changes.effect == Effect.BROKEN,
            )
            mined, held_out = (Tally(int(np.sum(fixed & own)), int(np.sum(broken & own))) for own in (~held, held))
            came, went = (np.append(self.worth(spans), 0) for spans in (changes.new, changes.old))
            worths = came[changes.new_row] - went[changes.old_row]
            yield _Tried(
                suggestion._replace(mined=mined, held_back=held_out), changes.places().at(~held), worths[~held]
            )

    def text(self, chosen: Sequence[Suggestion]) -> str:
        declarations = parse_grammar(self._draft.sources.texts[str(self._draft.path)]).declarations
        allowed = {label for item in declarations if isinstance(item, tree.Labels) for label in item.labels}
        needed = {suggestion.label for suggestion in chosen if suggestion.label} | allowed
        more = f"labels {', '.join(sorted(map(quote_if_needed, needed)))}\n" if allowed and needed > allowed else ""
        return more + self._phase(chosen, "corrected")

    def _phase(self, chosen: Sequence[Suggestion], name: str) -> str:
        result, phase, lexicon = self._result, *(self._draft.unused_name(name + end) for end in ("", "_names"))
        entries = [f"    {quote(entry.text)},  # {_effect(entry)}" for entry in chosen if not entry.is_rule]
        by_stem = " by stem" * bool(self._draft.recognizer.language.endings)
        lines = [f"lexicon {lexicon} = {{", *entries, f"}}{by_stem}", ""] if entries else []
        lines += [f"phase {phase}: longest", f"    keep {result}"]
        if entries:
            whole = f"[starts {result} or not in {result}] []* & []* [ends {result} or not in {result}]"
            lines += ["    # An entry does not cut a longer name.", f"    rule listed: {lexicon} & {whole}"]
            lines += [f"        -> label of {lexicon}"]
        for number, rule in enumerate((rule for rule in chosen if rule.is_rule), 1):
            lines += [f"    # {_effect(rule)}", f"    rule fix_{number}: {rule.text}"]
        return "\n".join(lines) + "\n"


def _effect(suggestion: Suggestion) -> str:
    (fixed, broken), held = suggestion.mined, suggestion.held_back
    return f"fixes {fixed}, breaks {broken}; held back: fixes {held.fixed}, breaks {held.broken}"
