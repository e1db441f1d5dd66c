"""The one rule for where a document ends, which every command and interface follows.

A document is what a grammar's memory spans. It starts at a mark: `# newdoc`, `-DOCSTART-`, the start of a file of raw
text, or the start of what `tag_document` is given. It runs to the next mark, unless it is cut. Cuts bound the memory
that a run needs, and always fall between sentences:

- A marked document is cut before the sentence that would take it past `MAX_DOCUMENT_TOKENS`.
- Sentences that no mark precedes are cut into runs of `UNMARKED_SENTENCES`.

Both rules count from the last mark or cut. So a reader may end a block at any bound of a document, and the next block
finds the same cuts as the whole file would.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from rulenerc.arrays import Ints
from rulenerc.diagnostics import Diagnostic, Location, error
from rulenerc.tuples import NamedTuple

MAX_DOCUMENT_TOKENS = 2_000_000
UNMARKED_SENTENCES = 1000


class Cut(NamedTuple):
    """A place where a document starts without a mark. `too_long` tells a long document from unmarked sentences."""

    token: int
    too_long: bool
    path: str = ""  # of its file, if it has one

    def note(self) -> Diagnostic:
        """Return the note for a grammar with a document memory. Callers give it once, for the first cut."""
        if self.too_long:
            message = (
                f"a document has more than {MAX_DOCUMENT_TOKENS:,} tokens, so document memory is cleared inside it"
            )
            hint = "split it into documents where a new text begins"
        else:
            message = f"no document is marked, so document memory is cleared every {UNMARKED_SENTENCES:,} sentences"
            hint = "start each document with '# newdoc' or -DOCSTART-, or put each in a separate file"
        return Diagnostic(message, Location(self.path), hint, severity="note")


def distinct_notes(notes: Iterable[Diagnostic], issued: Iterable[Diagnostic] = ()) -> list[Diagnostic]:
    """Return one note for each kind of cut that has had none, naming the first of its files in alphabetical order."""
    by_message = {note.message: note for note in sorted(notes, reverse=True)}
    return sorted(by_message[message] for message in by_message.keys() - {note.message for note in issued})


def split_documents(
    sentences: Ints, marked: Sequence[int], in_document: bool = False, continues: bool = False
) -> tuple[Ints, list[Cut]]:
    """Return the token offsets of the documents, with a closing one, and the cuts among them.

    `sentences` are token offsets with a closing one, and `marked` numbers the sentences that have a mark. With
    `in_document`, those before the first mark belong to a marked document too. With `continues`, they follow a cut.
    """
    count = len(sentences) - 1
    if count == 1 and not continues and (not len(marked) or 0 <= min(marked) <= max(marked) <= 1):
        return sentences, []
    firsts = sorted({0, *marked, count})
    if firsts[0] < 0 or firsts[-1] > count:
        raise error(f"a document starts at sentence {firsts[0] or firsts[-1]:,}, but there are {count:,} sentences")
    opens_with_mark = 0 in marked
    cuts = [Cut(0, in_document)] if continues and count and not opens_with_mark else []
    if count > UNMARKED_SENTENCES or sentences[-1] > MAX_DOCUMENT_TOKENS:
        added: list[int] = []
        for first, end in pairwise(firsts):
            is_marked = first > 0 or opens_with_mark or in_document
            found = _size_cuts(sentences, first, end) if is_marked else unmarked_cuts(0, end)
            cuts += [Cut(int(sentences[sentence]), is_marked) for sentence in found]
            added += found
        firsts = sorted(firsts + added)
    return sentences[np.array(firsts)], cuts


def document_bounds(sentences: Ints, marked: Sequence[int]) -> Ints:
    """Return the token offsets of the documents of a whole input, with a closing one."""
    return split_documents(sentences, marked)[0]


def unmarked_cuts(first: int, end: int) -> range:
    """Return which of a file's sentences from `first` to `end` follow a cut, if no mark precedes them."""
    runs_before = max(1, (first + UNMARKED_SENTENCES - 1) // UNMARKED_SENTENCES)
    return range(runs_before * UNMARKED_SENTENCES, end, UNMARKED_SENTENCES)


def _size_cuts(sentences: Ints, first: int, end: int) -> list[int]:
    """Return the sentences before which a marked document is cut. A sentence that is too long by itself stays whole."""
    cuts = []
    while sentences[end] - sentences[first] > MAX_DOCUMENT_TOKENS and end - first > 1:
        fitting = int(sentences.searchsorted(sentences[first] + MAX_DOCUMENT_TOKENS, "right")) - 1
        first = max(fitting, first + 1)
        cuts.append(first)
    return cuts
