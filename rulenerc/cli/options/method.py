"""The options of `--method`, which `learn` and `experiment` share."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import get_args

from rulenerc.cli.options.table import names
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
    "type_voter",
    "weighted",
)


def add_method_options(parser: ArgumentParser) -> None:
    """Declare `--method` and the options that go with it."""
    add = parser.add_argument_group("a method of your choice, in place of the default learner").add_argument
    add("--method", type=str.lower, choices=_ALL_METHODS, metavar="NAME", help=f"one of {', '.join(_ALL_METHODS)}")
    add("--task", type=str.lower, choices=get_args(Task), help="what the method learns (default: both)")
    add(
        "--classifier",
        type=str.lower,
        choices=METHODS,
        metavar="NAME",
        help="a second method, to type what --method finds",
    )
    add(
        "--over",
        metavar="ROWS",
        help="tokens (default), spans, input for the corpus's entities, or a grammar of candidates",
    )
    add("--voter", type=_voter, action="append", metavar="VOTER", help="a grammar or a method; repeatable")
    add("--type-voter", type=_voter, action="append", metavar="VOTER", help="the same, if others vote on the types")
    add("--weighted", action="store_const", const=True, help="weigh each vote by the voter's precision for that label")

    add = parser.add_argument_group("what the method sees").add_argument
    add("--preset", type=str.lower, choices=PRESETS, help="a paper's table; it sets the defaults of other options")
    add("--attributes", type=names, metavar="NAMES", help=f"default: {', '.join(DEFAULT_TABLE.attributes)}")
    add(
        "--window", type=whole_number(0, 10), metavar="N", help=f"tokens on each side (default: {DEFAULT_TABLE.window})"
    )
    add(
        "--words",
        type=whole_number(1, 10),
        metavar="N",
        help=f"of a span, besides its last (default: {DEFAULT_TABLE.words})",
    )
    add("--outside", type=str.lower, choices=("out", "unknown"), help="for c45, what a position beyond the span is")
    add("--lexicons-of", metavar="GRAMMAR", help="use its lexicons, in place of harvested and shipped ones")
    add("--without", type=names, action="extend", metavar="NAMES",
        help="leave out words, lemmas, gazetteers, triggers, or an attribute or lexicon by its name")  # fmt: skip
    add("--select-instances", action="store_const", const=True, help="skip tokens that are hardly ever in a name")

    add = parser.add_argument_group("tuning the method").add_argument
    add("--max-nodes", type=whole_number(1, 10**6), metavar="N", help="c45: prune the tree to this size")
    add(
        "--confidence",
        type=_number_up_to(0.5),
        metavar="X",
        help=f"c45: less prunes more (default: {Hyperparameters.confidence})",
    )
    add(
        "--min-cases",
        type=whole_number(1, 10**6),
        metavar="N",
        help=f"c45: in two branches of a test (default: {Hyperparameters.min_cases})",
    )
    add(
        "--no-subsets",
        dest="subsets",
        action="store_const",
        const=False,
        help="c45: a branch for each value, as in J48",
    )
    add(
        "--cost",
        type=_number_up_to(1000),
        metavar="X",
        help=f"svm: more keeps more weights (default: {Hyperparameters.cost})",
    )
    add("--rounds", type=whole_number(1, 5000), metavar="N", help=f"of boosting (default: {Hyperparameters.rounds})")
    add("--depth", type=whole_number(1, 10), metavar="N", help=f"of a boosted tree (default: {Hyperparameters.depth})")
    add("--no-previous-tags", dest="previous_tags", action="store_const", const=False, help="adaboost: do without them")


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
        raise error("--one-pass is for the default learner", hint="a method makes one pass anyway")
    if arguments.method == RULES:
        if given:
            raise error(f"{_option(next(iter(given)))} is not for --method {RULES}", hint="--max-rules sets its size")
        return None
    if arguments.max_rules:
        hint = "--max-nodes, --cost and --rounds size a method's model"
        raise error(f"--max-rules is for the default learner and --method {RULES}", hint=hint)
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
        type_voters=tuple(arguments.type_voter or ()),
        weighted="weighted" in given,
    )
    for name in tuned:
        readers = [learner for learner, method in LEARNERS.items() if name in method.hyperparameters]
        if not {*recipe.finders, *recipe.typers} & set(readers):
            raise error(f"{_option(name)} is for {' and '.join(readers)} only")
    return recipe


def _option(name: str) -> str:
    """Spell an argument's name as on the command line, where a setting that is on by default has `--no-`."""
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
