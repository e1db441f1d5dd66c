"""Scores a tagged corpus against a gold one. Both are streamed, so memory does not grow with them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import Location, RulenercError, error, warn
from rulenerc.evaluate.alignment import TextMismatchError, aligned
from rulenerc.evaluate.comparison import Comparison
from rulenerc.evaluate.tally import Summary, Tally
from rulenerc.formats.batches import Batch, read_batches
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.sources import name_of

# Gets each batch's comparison, in order, and a function that gives the place of any of its tokens in the gold corpus.
Listener = Callable[[Comparison, Callable[[int], Location]], None]


class IllFormed:
    """Counts a corpus's entities with ill-formed tags, and those of them that its own scheme allows, as IOB1 does."""

    count = unreported = 0

    def add(self, batch: Batch) -> None:
        """Count those of the next batch."""
        if (flags := batch.tokens.annotation().ill_formed) is not None:
            self.count += int(flags.sum())
            self.unreported += max(0, int(flags.sum()) - batch.block.annotation.strays.repaired)

    def report_left_out(self, path: str | Path) -> None:
        """Warn of the entities that strict scoring has left out."""
        if self.count:
            message = f"--strict left out {_entities(self.count)} with invalid tags, such as I- on the first token"
            warn(message, Location(name_of(path)), "for IOB1, remove --strict or convert the file with --to iob2")


def _entities(count: int) -> str:
    return "1 entity" if count == 1 else f"{count:,} entities"


def evaluate_files(
    gold_path: str | Path,
    predicted_path: str | Path,
    gold_options: ReadOptions,
    predicted_options: ReadOptions,
    strict: bool = False,
    listener: Listener | None = None,
) -> Summary:
    """Score a tagged corpus against a gold one with the same tokens, in any two formats."""
    tally, has_entities, has_gold = Tally(), False, False
    in_gold, in_predicted = IllFormed(), IllFormed()

    def gold_batches() -> Iterator[tuple[Batch, Annotation]]:
        nonlocal has_entities, has_gold
        for batch in read_batches(gold_path, gold_options._replace(role="reference"), whole_documents=False):
            entities = scored_entities(batch.tokens, strict)
            has_gold = has_gold or bool(entities.spans.size)
            has_entities = has_entities or bool(batch.tokens.annotation().spans.size)
            in_gold.add(batch)
            yield batch, entities
        if not has_gold:
            raise no_gold_error(gold_path, has_entities)

    gold, predicted = gold_batches(), _predicted_batches(predicted_path, predicted_options, strict, in_predicted)
    try:
        for comparison, location in aligned(gold, predicted, name_of(gold_path), name_of(predicted_path)):
            tally.add(comparison)
            if listener:
                listener(comparison, location)
    except TextMismatchError:
        while not has_gold:  # if the gold corpus has no entities at all, that is the likelier mistake
            next(gold)
        raise
    if strict:
        in_gold.report_left_out(gold_path)
        in_predicted.report_left_out(predicted_path)
    elif in_predicted.unreported and not in_gold.unreported:  # alone, such a file looks like IOB1
        message = (
            f"repaired {_entities(in_predicted.unreported)} without B- on the first token, "
            "although the gold corpus uses B- there"
        )
        warn(
            message, Location(name_of(predicted_path)), "this is normal for IOB1; to ignore such entities, add --strict"
        )
    if not tally.scores.entities.predicted and not in_predicted.count:
        hint = "give the MISC key or the column of its tags with --predicted-key"
        warn("this corpus has no entities", Location(name_of(predicted_path)), hint)
    return tally.summary()


def no_gold_error(path: str | Path, all_ill_formed: bool = False) -> RulenercError:
    """Return the error for a gold corpus without entities to score."""
    hint = "put the gold corpus first, or give the MISC key or the column of its tags with --key"
    if all_ill_formed:
        hint = "none starts with B-, which --strict requires; for IOB1, remove --strict or convert it with --to iob2"
    return error("the gold corpus has no entities", Location(name_of(path)), hint)


def scored_entities(tokens: Tokens, strict: bool) -> Annotation:
    """Return a batch's own entities. With `strict`, those whose tags are ill-formed are left out."""
    entities = tokens.annotation()
    return entities.at(~entities.ill_formed) if strict and entities.ill_formed is not None else entities


def _predicted_batches(
    path: str | Path, read_options: ReadOptions, strict: bool, ill_formed: IllFormed
) -> Iterator[tuple[Batch, Annotation]]:
    try:
        for batch in read_batches(path, read_options._replace(role="predicted"), whole_documents=False):
            ill_formed.add(batch)
            yield batch, scored_entities(batch.tokens, strict)
    except RulenercError as raised:  # the reader knows only the option that names the gold tags
        problem = raised.diagnostics[0]
        raise RulenercError(problem._replace(hint=problem.hint.replace("--gold-key", "--predicted-key"))) from None
