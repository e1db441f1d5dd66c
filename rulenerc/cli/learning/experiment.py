"""`rulenerc experiment`: cross-validate a learner, measure a curve, or rerun a paper."""

from __future__ import annotations

import json
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rulenerc.cli.learning.learn import add_learner_options, inputs_of, learned_from, settings_from
from rulenerc.cli.options.corpus import GOLD_HELP, add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option, command_without_force
from rulenerc.cli.options.method import recipe_from, whole_number
from rulenerc.cli.options.table import names
from rulenerc.cli.progress import progress_line
from rulenerc.diagnostics import error
from rulenerc.experiments import alegria, paliouras, report
from rulenerc.experiments.curves import Curve, Experiment
from rulenerc.experiments.gazetteers import WordLists
from rulenerc.experiments.plot import curve_plot
from rulenerc.experiments.validation import Fold, Learner, cross_validate, read_folds, read_test
from rulenerc.files import check_folder_exists, write_text
from rulenerc.generated import check_output
from rulenerc.learn.classic.methods import C45
from rulenerc.learn.corpus import read_training
from rulenerc.learn.lexicons.given import world_lists
from rulenerc.learn.output import Destination
from rulenerc.learn.settings import Progress

_FOLDS = 10
_FOLDS_HELP = f"the number of folds; documents are kept whole if there are enough of them (default: {_FOLDS})"
_HELP_WIDTH = 78
# For each experiment: its summary, the rest of its description, and the options of its example.
_EXPERIMENTS = {
    "cross-validate": (
        "score a learner by cross-validation",
        "The corpus is split into folds, and each fold is scored with a grammar learned from the other folds.",
        "--method c45 --folds 3",
    ),
    "tree-size": (
        "score C4.5 decision trees of different sizes",
        "The result shows how small a tree can be before it loses accuracy.",
        "--points 10,40 --plot size.svg",
    ),
    "training-size": (
        "score a learner on different amounts of training data",
        "The result is a learning curve, which shows whether more annotation would help.",
        "--method c45 --points 50,100",
    ),
    "gazetteer-size": (
        "score a learner with word lists of different sizes",
        "The lists are those of --lexicon, --lexicons-of or --preset, or otherwise the built-in ones.",
        "--method c45 --points 0,100",
    ),
    "paliouras": (
        "repeat the experiments of Paliouras et al. (2000)",
        "They learn decision trees that label English noun phrases.",
        "-o figures",
    ),
    "alegria": (
        "repeat the experiments of Alegria et al. on Basque",
        "They compare written rules, learned models, and votes among them.",
        "--test dev.conllu",
    ),
}
# For each curve: what its points mean, their default, and their range.
_CURVES = {
    "tree-size": ("maximum numbers of nodes", "10,20,40,60,100,200,400", (1, 10**6)),
    "training-size": ("percentages of the training corpus", "10,25,50,75,100", (1, 100)),
    "gazetteer-size": ("percentages of the lists' entries", "0,10,25,50,100", (0, 100)),
}
DESCRIPTION = """\
Evaluate a learner by cross-validation, measure a learning curve, or repeat
the experiments of a published paper. Each experiment has its own --help."""
EXAMPLES = """\
# Cross-validate a decision tree
rulenerc experiment cross-validate train.conllu --method c45 --folds 3"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare a subcommand for each experiment."""
    experiments = parser.add_subparsers(title="experiments", dest="experiment", metavar="EXPERIMENT", required=True)

    def add_experiment(name: str, action: Callable[[Namespace, Progress], str]) -> ArgumentParser:
        summary, details, example = _EXPERIMENTS[name]
        own = experiments.add_parser(name, help=summary, formatter_class=parser.formatter_class)
        own.description = textwrap.fill(f"{summary[0].upper()}{summary[1:]}. {details}", _HELP_WIDTH)
        own.epilog = f"examples:\n  rulenerc experiment {name} train.conllu {example}"
        own.add_argument("corpora", metavar="TRAIN", nargs="+", help=GOLD_HELP)
        own.set_defaults(run_experiment=action, test=None, folds=None)
        return own

    _add_validation_options(add_experiment("cross-validate", _cross_validate))
    for name, (meaning, default, limits) in _CURVES.items():
        curve = add_experiment(name, _curve)
        add = curve.add_argument
        add("--points", type=_numbers(*limits), default=default, metavar="N,N,...",
            help=f"the points of the curve, as {meaning} (default: {default})")  # fmt: skip
        add("--plot", type=Path, metavar="FILE", help="also draw the curve in this SVG file")
        add_force_option(curve)
        _add_validation_options(curve)
        curve.set_defaults(method=C45 if name == "tree-size" else None)
    paper = add_experiment("paliouras", _paliouras)
    add = paper.add_argument
    add("--folds", type=whole_number(2, 1000), metavar="N", help=_FOLDS_HELP)
    add("-o", "--output", type=Path, metavar="FOLDER",
        help="also write the plots of Figures 1 and 2, and the tree of Figure 3, to this folder")  # fmt: skip
    add_force_option(paper)
    add = add_experiment("alegria", _alegria).add_argument
    add("--test", required=True, metavar="CORPUS", help="the annotated corpus to score on")
    for own in experiments.choices.values():
        add_read_options(own)


def _add_validation_options(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--folds", type=whole_number(2, 1000), metavar="N", help=_FOLDS_HELP)
    add("--test", metavar="CORPUS", help="score on this annotated corpus instead of cross-validating")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables, with scores from 0 to 1")
    add_learner_options(parser)
    parser.set_defaults(output=Path("experiment"))  # a teacher's folder is named after it


def _numbers(minimum: int, maximum: int) -> Callable[[str], list[int]]:
    return lambda text: sorted(set(map(whole_number(minimum, maximum), names(text) or [""])))


def run(arguments: Namespace) -> int:
    """Run the chosen experiment, and print its report."""
    with progress_line() as show:
        text = arguments.run_experiment(arguments, show)
    print(text)
    return 0


def _splits(arguments: Namespace) -> list[Fold]:
    read_options = read_options_from(arguments)
    if arguments.test:
        return [Fold(read_training(arguments.corpora, read_options), read_test([arguments.test], read_options))]
    return read_folds(arguments.corpora, read_options, arguments.folds or _FOLDS)


def _learner(arguments: Namespace, lists: WordLists | None = None) -> Learner:
    if arguments.teacher and not (arguments.test and arguments.experiment != "training-size"):
        raise error(
            "--teacher needs a single training corpus, but this experiment uses several",
            hint="use cross-validate with --test CORPUS",
        )
    if lists:
        arguments = Namespace(**{**vars(arguments), "lexicons": lists.files, "lexicons_of": lists.grammar})
    return lambda tokens: learned_from(tokens, arguments, lambda _: None)


def _cross_validate(arguments: Namespace, progress: Progress) -> str:
    recipe = recipe_from(arguments)
    fold_scores = cross_validate(_learner(arguments), _splits(arguments), recipe, progress)
    return json.dumps(report.folds_json(fold_scores), indent=2) if arguments.json else report.folds_text(fold_scores)


def _curve(arguments: Namespace, progress: Progress) -> str:
    recipe, inputs = recipe_from(arguments), [*inputs_of(arguments), *filter(None, [arguments.test])]
    if arguments.plot:
        if arguments.plot.suffix.lower() != ".svg":
            raise error("a plot can only be written as SVG", hint="give --plot a file name that ends with .svg")
        check_folder_exists(arguments.plot)
        check_output(arguments.plot, inputs, arguments.force)
    curve = _measured(Experiment(_splits(arguments), recipe, progress), arguments)
    if arguments.plot:
        title = f"{arguments.method or 'The default learner'}, by {arguments.experiment.replace('-', ' ')}"
        write_text(arguments.plot, curve_plot(curve, title), inputs, arguments.force)
    return json.dumps(report.curve_json(curve), indent=2) if arguments.json else report.curve_text(curve)


def _measured(experiment: Experiment, arguments: Namespace) -> Curve:
    if arguments.experiment == "tree-size":
        if arguments.max_nodes or arguments.unlabelled or arguments.teacher:
            raise error(
                "tree-size does not work with --max-nodes, --unlabelled or --teacher",
                hint="set the sizes with --points",
            )
        return experiment.tree_sizes(arguments.points, settings_from(arguments))
    if arguments.experiment == "training-size":
        return experiment.training_sizes(arguments.points, _learner(arguments), arguments.seed)
    lists = WordLists(arguments.lexicons, experiment.recipe.table.lexicons if experiment.recipe else None)
    if not any(lists) and arguments.world_lists:
        lists, arguments.world_lists = WordLists(list(map(str, world_lists())), None), False
    return experiment.gazetteer_sizes(arguments.points, lists, partial(_learner, arguments), arguments.seed)


def _paliouras(arguments: Namespace, progress: Progress) -> str:
    tokens = read_training(arguments.corpora, read_options_from(arguments))
    if folder := arguments.output:
        folder.mkdir(parents=True, exist_ok=True)
        destination = Destination(folder / paliouras.TREE, arguments.corpora, force=arguments.force)
        destination.check()
        for name, _ in paliouras.FIGURES.values():
            check_output(folder / name, arguments.corpora, arguments.force)
    text, plots, tree = paliouras.rerun(tokens, arguments.folds or _FOLDS, progress)
    if folder:
        for name, plot in plots.items():
            write_text(folder / name, plot, arguments.corpora, arguments.force)
        destination.write(tree, [f"Rebuild: {command_without_force(arguments)}"])
    return text


def _alegria(arguments: Namespace, progress: Progress) -> str:
    return alegria.rerun(_splits(arguments)[0], progress)
