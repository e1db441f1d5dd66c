"""The options of `--method`, which `learn` and `experiment` share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import get_args

from rulenerc.cli.options.table import PRESET_HELP, names
from rulenerc.diagnostics import error
from rulenerc.features.presets import PRESETS
from rulenerc.learn.classic.examples import Hyperparameters
from rulenerc.learn.classic.methods import LEARNERS, METHODS
from rulenerc.learn.classic.recipe import DEFAULT_TABLE, LISTS, Recipe, Task

RULES = "rules"  # the method that has a learner of its own, and none of the others' options
_ALL_METHODS = (RULES, *METHODS)
_HYPERPARAMETERS = tuple(dict.fromkeys(name for method in LEARNERS.values() for name in method.hyperparameters))
_TABLE = ("attributes", "window", "words", "over", "outside")
_OTHERS = (
    "task",
    "classifier",
    "preset",
    "lexicons_of",
    "without",
    "select_instances",
    "voter",
    "label_voter",
    "weighted",
)


def add_method_options(parser: ArgumentParser) -> None:
    """Declare `--method` and the options that go with it."""
    add = parser.add_argument_group("choosing another learning method").add_argument
    add("--method", type=str.lower, choices=_ALL_METHODS, metavar="NAME",
        help=f"use this method instead of the default learner: {', '.join(_ALL_METHODS)}")  # fmt: skip
    add("--task", type=str.lower, choices=get_args(Task), metavar="TASK",
        help="what to learn: 'identification' (boundaries), 'classification' (labels) or 'both' "
        "(default: both)")  # fmt: skip
    add("--classifier", type=str.lower, choices=METHODS, metavar="NAME",
        help="a second method, which labels the names that --method finds")  # fmt: skip
    add("--over", metavar="ROWS", help="what a training example is: 'tokens', 'spans', 'input' (the corpus's "
        "entities), or a grammar that finds candidate spans (default: tokens)")  # fmt: skip
    add("--voter", type=_voter, action="append", metavar="VOTER",
        help="a grammar or method that takes part in a vote; repeat the option for each one")  # fmt: skip
    add("--label-voter", "--type-voter", type=_voter, action="append", metavar="VOTER",
        help="like --voter, but votes only on labels (default: the same voters as for boundaries)")  # fmt: skip
    add("--weighted", action="store_const", const=True, help="weight each vote by the voter's precision for that label")

    add = parser.add_argument_group("features for --method").add_argument
    add("--preset", type=str.lower, choices=PRESETS, metavar="NAME", help=PRESET_HELP)
    add("--attributes", type=names, metavar="NAMES",
        help=f"the token attributes to learn from (default: {', '.join(DEFAULT_TABLE.attributes)})")  # fmt: skip
    add("--window", type=whole_number(0, 10), metavar="N",
        help=f"use N tokens of context on each side (default: {DEFAULT_TABLE.window})")  # fmt: skip
    add("--words", type=whole_number(1, 10), metavar="N",
        help=f"use the first N words of a span, and its last word (default: {DEFAULT_TABLE.words})")  # fmt: skip
    add("--outside", type=str.lower, choices=("out", "unknown"), help="c45: treat a position beyond the end of the "
        "span as a value ('out') or as missing ('unknown') (default: out)")  # fmt: skip
    add("--lexicons-of", metavar="GRAMMAR",
        help="use this grammar's lexicons (default: lists made from the corpus, and the built-in lists)")  # fmt: skip
    add("--without", type=names, action="extend", metavar="NAMES",
        help="features to omit: words, lemmas, gazetteers, triggers, "
        "or the name of an attribute or lexicon")  # fmt: skip
    add("--select-instances", action="store_const", const=True,
        help="do not train on tokens that are almost never part of a name")  # fmt: skip

    add = parser.add_argument_group("hyperparameters for --method").add_argument
    add("--max-nodes", type=whole_number(1, 10**6), metavar="N",
        help="c45: prune the tree to at most N nodes (default: no limit)")  # fmt: skip
    add("--confidence", type=_number_up_to(0.5), metavar="NUMBER",
        help="c45: the confidence for pruning; a lower value prunes more (default: "
        f"{Hyperparameters.confidence})")  # fmt: skip
    add("--min-cases", type=whole_number(1, 10**6), metavar="N",
        help=f"c45: a test needs two branches with N examples each (default: {Hyperparameters.min_cases})")  # fmt: skip
    add("--no-subsets", dest="subsets", action="store_const", const=False,
        help="c45: give each value its own branch, as Weka's J48 does")  # fmt: skip
    add("--cost", type=_number_up_to(1000), metavar="NUMBER",
        help=f"svm: the cost C; a higher value keeps more weights (default: {Hyperparameters.cost})")  # fmt: skip
    add("--rounds", type=whole_number(1, 5000), metavar="N",
        help=f"adaboost, boosted-trees: the number of rounds (default: {Hyperparameters.rounds})")  # fmt: skip
    add("--depth", type=whole_number(1, 10), metavar="N",
        help=f"adaboost, boosted-trees: the depth of each tree (default: {Hyperparameters.depth})")  # fmt: skip
    add("--no-previous-tags", dest="previous_tags", action="store_const", const=False,
        help="adaboost: do not use the tags of the previous tokens as features")  # fmt: skip


def recipe_from(arguments: Namespace) -> Recipe | None:
    """Return the recipe that the options describe, or None for the default learner and for ordered rules.

    An option that nothing would read is an error.
    """
    known = (*_HYPERPARAMETERS, *_TABLE, *_OTHERS)
    given = {name: value for name in known if (value := getattr(arguments, name)) is not None}
    if not arguments.method:
        if given:
            raise error(f"{_option(next(iter(given)))} needs --method", hint=f"the methods are {', '.join(METHODS)}")
        return None
    if not arguments.two_passes:
        raise error(
            "--one-pass works only with the default learner", hint="remove it: a --method always makes one pass"
        )
    if arguments.method == RULES:
        if given:
            hint = "remove it; to limit the number of rules, use --max-rules"
            raise error(f"{_option(next(iter(given)))} does not work with --method {RULES}", hint=hint)
        return None
    if arguments.max_rules:
        hint = "to limit the size of this model, use --max-nodes, --cost or --rounds"
        raise error(f"--max-rules works only with the default learner and --method {RULES}", hint=hint)
    table = PRESETS.get(arguments.preset, DEFAULT_TABLE)
    table = table._replace(**{name: given[name] for name in _TABLE if name in given})
    if arguments.lexicons_of:
        added = () if {LISTS, "gaz"} & set(table.attributes) else (LISTS,)
        table = table._replace(lexicons=arguments.lexicons_of, attributes=table.attributes + added)
    tuned = {name: given[name] for name in _HYPERPARAMETERS if name in given}
    recipe = Recipe(
        arguments.method,
        arguments.task or "both",
        arguments.classifier,
        table,
        without=tuple(arguments.without or ()),
        select_instances="select_instances" in given,
        hyperparameters=Hyperparameters(seed=arguments.seed, **tuned),
        voters=tuple(arguments.voter or ()),
        type_voters=tuple(arguments.label_voter or ()),
        weighted="weighted" in given,
    )
    for name in tuned:
        readers = [learner for learner, method in LEARNERS.items() if name in method.hyperparameters]
        if not {*recipe.finders, *recipe.typers} & set(readers):
            raise error(
                f"{_option(name)} works only with {' and '.join(readers)}", hint="remove it, or change --method"
            )
    return recipe


def _option(name: str) -> str:
    """Return an argument's name as on the command line, where a setting that is on by default has `--no-`."""
    is_on_by_default = getattr(Hyperparameters, name, None) is True
    return ("--no-" if is_on_by_default else "--") + name.replace("_", "-")


def grammars_named(arguments: Namespace) -> list[str]:
    """Return the grammars that the options name, which no output may overwrite."""
    recipe = recipe_from(arguments)
    return recipe.grammars if recipe else []


def whole_number(minimum: int, maximum: int) -> Callable[[str], int]:
    """Return an argparse type for a whole number in this range."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and minimum <= int(text) <= maximum):
            raise ArgumentTypeError(f"expected a whole number from {minimum} to {maximum:,}")
        return int(text)

    return parse


def _number_up_to(maximum: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 1e-9 <= float(text) <= maximum:
            raise ArgumentTypeError(f"expected a number above 0, and at most {maximum}")
        return float(text)

    return number


def _voter(name: str) -> str:
    return name.lower() if name.lower() in LEARNERS else name
