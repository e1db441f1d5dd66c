"""Edits, labels, saves, outside changes and restarts in any order, against a plain model of what the user has done."""

import os
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from rulenerc.diagnostics import RulenercError
from rulenerc.evaluate.evaluation import evaluate_corpus
from rulenerc.formats.options import ReadOptions
from rulenerc.recognizer import Recognizer
from rulenerc.studio.api import StudioApi
from rulenerc.studio.disk import ChangedOnDiskError
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.studio.session import StudioSession

HEAD = 'lexicon towns = "towns.txt"\nphase p\n    rule town: towns -> LOC\n'
GRAMMARS = [HEAD, HEAD + '    rule a: "Ana" -> PER\n', HEAD + "    rule c: [capitalized] -> ORG\n", HEAD + "    rule ["]
WORDS = [("Ana", "left", "Orio"), ("it", "did", "rain"), ("Deba", "saw", "Ana"), ("it", "did", "rain")]
NUMBERS, PLACES, LABELS = st.integers(0, 3), st.integers(0, 2), st.sampled_from(["", "PER", "LOC"])


class Sentence:
    """A sentence's label for each word and whether it is reviewed: as the user has left them, and as they are saved."""

    def __init__(self, words):
        self.words, self.labels, self.saved_labels = words, [""] * 3, [""] * 3
        self.reviewed = self.saved_reviewed = False

    def is_saved(self):
        return (self.labels, self.reviewed) == (self.saved_labels, self.saved_reviewed)


class Studio(RuleBasedStateMachine):
    def __init__(self, parent):
        super().__init__()
        folder = Path(mkdtemp(dir=parent)).resolve()
        self.grammar, self.corpus, self.towns = folder / "g.grammar", folder / "c.iob2", folder / "towns.txt"
        self.sentences, self.history, self.added = list(map(Sentence, WORDS)), [], 0
        self.text = self.disk = self.base = HEAD
        self.grammar.write_text(HEAD)
        self.towns.write_text("Orio\n")
        self.write(self.corpus, self.corpus_text())
        self.restart()

    def corpus_text(self):
        return "".join(
            "".join(
                f"{word}\t{f'B-{label}' if label else 'O'}\n"
                for word, label in zip(own.words, own.saved_labels, strict=True)
            )
            + "\n"
            for own in self.sentences
        )

    def write(self, path, text):
        """Save a file as editors do."""
        path.with_name("new").write_text(text)
        os.replace(path.with_name("new"), path)

    def place(self, number):
        return {"edition": self.state["corpus"]["edition"], "sentence": number}

    def change(self, number, place=None, label="", reviewed=True):
        own = self.sentences[number]
        before = own, list(own.labels), own.reviewed
        if reviewed and not (own.reviewed or any(own.labels)):
            for entity in self.state["page"]["sentences"][number]["found"]:
                own.labels[entity["start"]] = entity["label"]
        if place is not None:
            own.labels[place] = label
        own.reviewed = reviewed
        self.history += [before] * (before[1:] != (own.labels, own.reviewed))

    @rule()
    def restart(self):
        self.api = StudioApi(
            StudioSession(self.grammar, LabelledCorpus(str(self.corpus), ReadOptions(), None), [self.grammar])
        )
        self.history = []

    @rule(number=NUMBERS, place=PLACES, label=LABELS)
    def label(self, number, place, label):
        self.api.label(**self.place(number), start=place, end=place + 1, label=label)
        self.change(number, place, label)

    @rule(number=NUMBERS)
    def accept(self, number):
        self.api.accept(**self.place(number))
        self.change(number)

    @rule(number=NUMBERS)
    def mark_unread(self, number):
        self.api.unread(**self.place(number))
        self.change(number, reviewed=False)

    @precondition(lambda self: self.history)
    @rule()
    def undo(self):
        self.api.undo()
        own, own.labels, own.reviewed = self.history.pop()

    @rule()
    def save_labels(self):
        self.api.save_labels()
        for own in self.sentences:
            own.saved_labels, own.saved_reviewed = list(own.labels), own.reviewed

    @rule(text=st.sampled_from(GRAMMARS))
    def edit(self, text):
        self.api.sync({}, {str(self.grammar): self.state["files"][0]["revision"]}, {str(self.grammar): text})
        self.text, self.base = text, text if text == self.disk else self.base

    @rule()
    def save_grammar(self):
        if self.base == self.disk:
            self.api.save(str(self.grammar))
            self.disk = self.base = self.text
        else:
            with pytest.raises(ChangedOnDiskError):
                self.api.save(str(self.grammar))

    @precondition(lambda self: self.base != self.disk)
    @rule(keep=st.booleans())
    def settle_conflict(self, keep):
        (self.api.keep if keep else self.api.load)(str(self.grammar))
        self.text, self.base = self.text if keep else self.disk, self.disk

    @rule(text=st.sampled_from(GRAMMARS), is_off=st.booleans())
    def change_grammar_outside(self, text, is_off):
        self.write(self.grammar, text)
        if self.text in (self.disk, text):
            self.text = self.base = text
        self.disk = text
        if is_off:
            self.restart()

    @rule(towns=st.sampled_from(["Orio\n", "Deba\n", "Orio\nDeba\n"]))
    def change_lexicon_outside(self, towns):
        self.write(self.towns, towns)

    @rule(number=NUMBERS, is_off=st.booleans())
    def insert_sentence_outside(self, number, is_off):
        self.added += 1
        self.sentences.insert(number, Sentence(("Orio", "number", str(self.added))))
        self.changed_corpus(is_off)

    @precondition(lambda self: Path(f"{self.corpus}.review").exists())
    @rule(number=NUMBERS, place=PLACES, label=LABELS, is_off=st.booleans())
    def label_outside(self, number, place, label, is_off):
        own = self.sentences[number]
        if own.labels[place] == own.saved_labels[place]:
            own.labels[place] = own.saved_labels[place] = label
            self.changed_corpus(is_off)

    def changed_corpus(self, is_off):
        self.write(self.corpus, self.corpus_text())
        self.history = []
        if is_off:
            self.restart()

    @invariant()
    def the_page_and_the_files_have_all_that_was_done(self):
        self.state = state = self.api.sync({})
        shown = state["page"]["sentences"]
        assert [({gold["start"]: gold["label"] for gold in own["gold"]}, own["reviewed"]) for own in shown] == [
            ({place: label for place, label in enumerate(own.labels) if label}, own.reviewed)
            for own in self.sentences[: len(shown)]
        ]
        assert state["corpus"]["unsaved"] == sum(not own.is_saved() for own in self.sentences)
        assert (state["files"][0]["text"], state["files"][0]["conflict"]) == (self.text, self.base != self.disk)
        assert (self.grammar.read_text(), self.corpus.read_text()) == (self.disk, self.corpus_text())
        assert bool(state["problems"]) == (self.text == GRAMMARS[-1])
        if not (state["problems"] or state["corpus"]["unsaved"]):
            self.compare_with_eval(state["summary"].get("scores"))

    def compare_with_eval(self, scores):
        self.write(shown := self.grammar.with_name("shown.grammar"), self.text)
        if scores is None:
            with pytest.raises(RulenercError, match="has no entities"):
                evaluate_corpus(Recognizer.load(shown), self.corpus, ReadOptions())
        else:
            by_eval = evaluate_corpus(Recognizer.load(shown), self.corpus, ReadOptions()).scores.entities
            assert (scores["correct"], scores["predicted"], scores["gold"]) == by_eval


@pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")
def test_nothing_is_lost_and_the_scores_are_those_of_eval(tmp_path):
    examples = settings().max_examples // 4
    run_state_machine_as_test(
        lambda: Studio(tmp_path), settings=settings(max_examples=examples, stateful_step_count=40)
    )
