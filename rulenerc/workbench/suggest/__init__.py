"""Suggests the rules and lexicon entries that would fix the most errors, as a last phase to paste into a grammar.

They are found and ranked on two thirds of a corpus, the training part. The matcher then runs each one as it is printed.
One that breaks more than it fixes in the held-out third is left out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rulenerc.arrays import Floats, Mask
from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.spans import Spans
from rulenerc.evaluate.comparison import Comparison, as_marked, labels_in
from rulenerc.evaluate.hidden_labels import HiddenLabels
from rulenerc.evaluate.mistakes import Kind, judge
from rulenerc.evaluate.notation import forms_of
from rulenerc.evaluate.scores import Counts
from rulenerc.lexicon.entries import Entry, can_print
from rulenerc.syntax import tree
from rulenerc.syntax.literals import quote, quote_if_needed
from rulenerc.syntax.parser import parse_grammar
from rulenerc.workbench.diff import Effect, among, difference
from rulenerc.workbench.draft import Draft
from rulenerc.workbench.suggest.rules import F1Gain, proposals

_HELD_OUT_RUN = 20  # sentences are held out in runs, since a name tends to recur in its neighbours
_RULES_TRIED_PER_SHOWN, _ENTRIES_TRIED_PER_SHOWN = 10, 2
_MANY_ERRORS = 100  # among so many, chance alone lets a rule fix two
_RULE_DISCOUNT = 0.8  # an entry is preferred to a rule that does little more than list the name


class EffectCounts(NamedTuple):
    """How many entities a suggestion fixes, and how many it breaks."""

    fixed: int = 0
    broken: int = 0

    @property
    def does_harm(self) -> bool:
        """Whether it breaks more than it fixes."""
        return self.broken > self.fixed


class Suggestion(NamedTuple):
    """The body of a rule or the line of a lexicon, with its effects on the training and the held-out sentences."""

    is_rule: bool
    text: str
    label: str
    mined: EffectCounts = EffectCounts()
    held_back: EffectCounts = EffectCounts()


class Suggestions(NamedTuple):
    """The suggestions, their text for the end of the grammar, and the held-out scores without and with all of them."""

    suggestions: list[Suggestion]
    text: str
    before: Counts
    after: Counts


class _Tried(NamedTuple):
    suggestion: Suggestion
    places: Spans  # where it changes the result in the training sentences
    gains: Floats  # what each of those changes adds to F1


def held_out(tokens: Tokens) -> Mask:
    """Flag the tokens of every third run of sentences."""
    sentence_count = len(tokens.sentences) - 1
    run_length = min(_HELD_OUT_RUN, max(1, sentence_count // 9))
    mask: Mask = (tokens.sentence_of() // run_length) % 3 == 2
    return mask


def suggest(draft: Draft, tokens: Tokens, gold: Spans | Annotation, most: int = 10) -> Suggestions:
    """Suggest at most `most` rules, and as many entries. Gold is taken as `evaluate` takes it."""
    trials = _Trials(draft, HiddenLabels(tokens), as_marked(tokens, gold))
    found, training, reachable = trials.found, ~trials.held_out, trials.gain.gold
    missed = reachable.at(~among(reachable, found) & training[reachable.start])
    min_fixes = 2 if missed.size < _MANY_ERRORS else 4
    rules = proposals(draft, trials.tokens, found, trials.gain, training, min_fixes)[: most * _RULES_TRIED_PER_SHOWN]
    entries = _entries(draft, tokens, missed)[: most * _ENTRIES_TRIED_PER_SHOWN]
    candidates = [Suggestion(False, line, label) for line, label in entries]
    candidates += [Suggestion(True, body, label) for _, body, label in rules]
    tried = [trial for trial in trials.try_each(candidates) if not trial.suggestion.held_back.does_harm]
    chosen = _choose(tried, most, min_fixes)
    text = trials.text(chosen) if chosen else ""
    after = trials.layers([text])[0] if chosen else found
    return Suggestions(chosen, text, trials.counts(found, trials.held_out), trials.counts(after, trials.held_out))


def _choose(tried: list[_Tried], max_count: int, min_fixes: int) -> list[Suggestion]:
    """Choose greedily, each time the suggestion that gains most at places that no earlier one changes."""
    chosen: list[Suggestion] = []
    while tried:
        totals = [item.gains.sum() * (_RULE_DISCOUNT if item.suggestion.is_rule else 1) for item in tried]
        best, places, gains = tried.pop(int(np.argmax(totals)))
        below_limit = sum(other.is_rule == best.is_rule for other in chosen) < max_count
        if below_limit and gains.sum() > 0 and (gains > 0).sum() >= (min_fixes if best.is_rule else 1):
            chosen.append(best)
            for number, other in enumerate(tried):
                untouched = judge(other.places, places.in_order()).kind == Kind.UNMATCHED
                tried[number] = other._replace(places=other.places.at(untouched), gains=other.gains[untouched])
    return chosen


def _entries(draft: Draft, tokens: Tokens, missed: Spans) -> list[tuple[str, str]]:
    """Return the lexicon line and the label of each missed name, the most frequent first.

    A name is given without its ending, unless it is frequent and always spelled alike.
    """
    endings, lemmas = set(draft.recognizer.language.endings), tokens.first_readings("lemma")
    mentions = defaultdict[tuple[str, str], list[str]](list)
    for (start, end, label), lemma in zip(missed.triples(), lemmas.at(missed.end - 1).texts(), strict=True):
        *earlier, last = forms_of(tokens, start, end)
        inflected = len(lemma) > 2 and last.casefold().startswith(lemma.casefold()) and last[len(lemma) :] in endings
        base = " ".join((*earlier, last[: len(lemma)] if inflected else last))
        mentions[base, label].append(" ".join((*earlier, last)))
    found = []
    for (base, label), spellings in sorted(mentions.items(), key=lambda item: -len(item[1])):
        name = spellings[0] if len(spellings) > 2 and len(set(spellings)) == 1 else base
        if can_print(Entry(name.split())) and "\t" not in name + label:
            found.append((f"{name} type={label}", label))
    return found


class _Trials:
    """Runs suggestions after a grammar, and scores them."""

    def __init__(self, draft: Draft, tokens: Tokens, gold: Annotation) -> None:
        self._draft, self.tokens, self._gold = draft, tokens, gold
        self.found = draft.recognizer.run_corpus(tokens, refuse=False).result.spans
        self.held_out = held_out(tokens)
        self._result = draft.result_name()
        # Gold that no rule can match exactly is scored, but nothing is proposed for it.
        reachable = gold.spans.at(gold.is_aligned(tokens.sentences)).in_order()
        self.gain = F1Gain(reachable, self.counts(self.found, ~self.held_out).f1)

    def counts(self, spans: Spans, part: Mask) -> Counts:
        """Score the spans that start in a part of the corpus."""
        gold = self._gold.at(part[self._gold.spans.start])
        return Comparison.of(self.tokens, gold, spans.at(part[spans.start])).scores.entities

    def layers(self, texts: Sequence[str]) -> list[Spans]:
        """Return the layers of phases that each follow the grammar's result."""
        draft = Draft(Path("<suggestions>"), "\n".join([self._draft.use_line(), *texts]), self._draft.unsaved)
        run = draft.recognizer.run_unchecked(self.tokens)
        return [run.layer(phase.name) for phase in draft.program.phases[len(self._draft.program.phases) :]]

    def try_each(self, candidates: Sequence[Suggestion]) -> Iterator[_Tried]:
        """Run each suggestion alone."""
        texts = [self._phase([suggestion], f"_trial{number}") for number, suggestion in enumerate(candidates)]
        gold_labels = labels_in(self._gold.spans)
        for suggestion, layer in zip(candidates, self.layers(texts), strict=True):
            changes = difference(self.found, layer, self.gain.gold, gold_labels)
            training = ~self.held_out[changes.start]
            fixed, broken = changes.effect == Effect.FIXED, changes.effect == Effect.BROKEN
            mined, held_back = (
                EffectCounts(int(np.sum(fixed & part)), int(np.sum(broken & part))) for part in (training, ~training)
            )
            added, removed = np.append(self.gain(changes.new), 0), np.append(self.gain(changes.old), 0)
            gains = added[changes.new_row] - removed[changes.old_row]
            measured = suggestion._replace(mined=mined, held_back=held_back)
            yield _Tried(measured, changes.places().at(training), gains[training])

    def text(self, chosen: Sequence[Suggestion]) -> str:
        """Return the phase to paste, after a `labels` line if the grammar has one that lacks a new label."""
        declarations = parse_grammar(self._draft.sources.texts[str(self._draft.path)]).declarations
        allowed = {label for item in declarations if isinstance(item, tree.Labels) for label in item.labels}
        needed = {suggestion.label for suggestion in chosen if suggestion.label} | allowed
        labels = f"labels {', '.join(sorted(map(quote_if_needed, needed)))}\n" if allowed and needed > allowed else ""
        return labels + self._phase(chosen, "corrected")

    def _phase(self, chosen: Sequence[Suggestion], name: str) -> str:
        result, phase, lexicon = self._result, self._draft.unused_name(name), self._draft.unused_name(f"{name}_names")
        entries = [f"    {quote(entry.text)},  # {_effects(entry)}" for entry in chosen if not entry.is_rule]
        by_stem = " by stem" if self._draft.recognizer.language.endings else ""
        lines = [f"lexicon {lexicon} = {{", *entries, f"}}{by_stem}", ""] if entries else []
        lines += [f"phase {phase}: longest", f"    keep {result}"]
        if entries:
            whole = f"[starts {result} or not in {result}] []* & []* [ends {result} or not in {result}]"
            lines += ["    # An entry must not split a longer name.", f"    rule listed: {lexicon} & {whole}"]
            lines += [f"        -> label of {lexicon}"]
        for number, rule in enumerate((rule for rule in chosen if rule.is_rule), 1):
            lines += [f"    # {_effects(rule)}", f"    rule fix_{number}: {rule.text}"]
        return "\n".join(lines) + "\n"


def _effects(suggestion: Suggestion) -> str:
    mined, held_back = suggestion.mined, suggestion.held_back
    return f"fixes {mined.fixed}, breaks {mined.broken}; held out: fixes {held_back.fixed}, breaks {held_back.broken}"
