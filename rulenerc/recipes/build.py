"""Follows a recipe from its corpora to a recognizer and its figures."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from rulenerc.compiler.file_search import FileSearch
from rulenerc.corpus.columns import Tokens
from rulenerc.corpus.language import Language, read_language
from rulenerc.diagnostics import Location, error
from rulenerc.evaluate.evaluation import evaluate_grammar
from rulenerc.evaluate.scores import NO_COUNTS, Counts
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.stream import read_corpus
from rulenerc.generated import check_replaceable, write_generated
from rulenerc.learn.corpus import check_learnable, join_files, learnable, read_texts
from rulenerc.learn.output import Destination
from rulenerc.learn.semi_crf.learner import learn
from rulenerc.learn.settings import Progress, Settings, no_progress
from rulenerc.learn.teacher.labelling import with_unlabelled_text
from rulenerc.recipes.card import CARD_FILE, Card
from rulenerc.recipes.licences import licences_of
from rulenerc.recipes.plain_text import as_running_text, in_both_tokenizations, words_alone
from rulenerc.recipes.recipe import RecognizerRecipe
from rulenerc.recognizer import Recognizer

_COMMAND = "build"
_USUAL_LABELS = ("PER", "ORG", "LOC")  # published scores count these, as corpora differ on what else is a name


def build(
    recipe: RecognizerRecipe, output: Path, command_line: str, force: bool = False, progress: Progress = no_progress
) -> Card:
    """Learn the recognizer, score it, and write it as `output`, with its lists and its card in a folder beside it."""
    destination = Destination(output, [recipe.path, *filter(None, [recipe.grammar])], output.stem, force)
    card_path = output.with_suffix("") / CARD_FILE
    destination.check()
    check_replaceable(card_path, _COMMAND, force=force)
    language_file = _language_file(recipe)
    language = read_language(language_file)
    progress("reading the corpora")
    tokens = training_corpus(recipe, language)
    for name in recipe.dev:  # a faulty one must stop the build before anything is written
        _development_corpus(recipe.corpus(name), language)
    code = None if recipe.grammar else str(language_file)  # a written grammar brings its own
    settings = Settings(
        recipe.seed,
        recipe.max_rules,
        code,
        on_top_of=recipe.grammar,
        world_lists=recipe.world_lists,
        two_passes=recipe.two_passes,
        quotes=recipe.quotes,
        prior=recipe.prior,
        trust=recipe.trust,
    )
    if recipe.unlabelled:
        text = words_alone(read_texts(list(map(recipe.corpus, recipe.unlabelled)), ReadOptions(language=language)))
        settings = with_unlabelled_text(
            settings, tokens, text, output, progress, teacher=recipe.teacher, device=recipe.teacher_device
        )
    learned = learn(tokens, settings, progress)
    destination.write(learned, [f"Licence: {recipe.licence}; learned from {recipe.source}", f"Rebuild: {command_line}"])
    progress("scoring")
    card = card_of(Recognizer.load(output), recipe, language)
    card_path.parent.mkdir(exist_ok=True)
    write_generated({card_path: card.printed()}, _COMMAND, force=force)
    return card


def _language_file(recipe: RecognizerRecipe) -> Path:
    found = FileSearch().language(recipe.language, recipe.path.parent)
    if found is None:
        hint = f"write {recipe.language}/language.yaml beside the recipe"
        raise error(f"the language '{recipe.language}' has no file", Location(str(recipe.path)), hint)
    return found


def training_corpus(recipe: RecognizerRecipe, language: Language) -> Tokens:
    """Read the recipe's training corpora as words alone, with only the entities of its labels."""
    options = ReadOptions(language=language, split_at_entities=True, role="gold")
    blocks = (block for name in recipe.train for block in read_corpus(recipe.corpus(name), options).blocks)
    files = ((block.source.path, in_both_tokenizations(block, language).select(block.annotated())) for block in blocks)
    tokens = learnable(join_files(files, labelled=True))
    entities = tokens.entities()
    if missing := sorted(set(recipe.labels) - set(entities.labels)):
        message = f"the corpora have no entity with the label '{missing[0]}'"
        raise error(message, Location(str(recipe.path)), f"their labels are {', '.join(entities.labels)}")
    if recipe.labels:
        tokens = learnable(tokens.with_entities(entities.at(np.isin(entities.labels, recipe.labels)[entities.label])))
    check_learnable(tokens, Location(str(recipe.path)))
    return tokens


def _development_corpus(path: Path, language: Language) -> Tokens:
    """Read a corpus to score on. It is scored as running text too, so it must be annotated throughout."""
    corpus = read_corpus(path, ReadOptions(language=language, role="gold"))
    if unannotated := int((~corpus.annotated()).sum()):
        message = f"a development corpus must be fully annotated, and {unannotated:,} of its sentences are not"
        raise error(message, Location(str(path)), "review them in the studio, or remove the corpus from `dev`")
    return corpus.tokens


def card_of(recognizer: Recognizer, recipe: RecognizerRecipe, language: Language) -> Card:
    """Score a recognizer on the recipe's development corpora, and gather the terms of its files."""
    labels = sorted(recognizer.program.labels)
    scored = [label for label in _USUAL_LABELS if label in labels] or labels
    scores = {}
    for name in recipe.dev:
        tagged = _development_corpus(recipe.corpus(name), language)
        views = {
            "text": as_running_text(recipe.corpus(name), language),
            "words": words_alone(tagged),
            "tagged": tagged,
        }
        scores[name] = {view: _f1(recognizer, tokens, scored) for view, tokens in views.items()}
    files = [path for path, digest in recognizer.program.files if digest]
    return Card(recipe.name, labels, scored, scores, recipe.source, recipe.licence, licences_of(files))


def _f1(recognizer: Recognizer, tokens: Tokens, labels: Sequence[str]) -> float:
    by_label = evaluate_grammar(recognizer, tokens, tokens.annotation()).scores.by_label
    return round(100 * reduce(Counts.plus, (by_label.get(label, NO_COUNTS) for label in labels)).f1, 1)
