"""`rulenerc learn`: learn a grammar from a corpus with entities."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from rulenerc.cli.options.corpus import GOLD_HELP, add_read_options, read_options_from
from rulenerc.cli.options.force import add_force_option, command_without_force
from rulenerc.cli.options.method import RULES, add_method_options, grammars_named, recipe_from
from rulenerc.cli.progress import progress_line
from rulenerc.compiler.load import find_grammar, load_program
from rulenerc.corpus.columns import Tokens
from rulenerc.diagnostics import error
from rulenerc.learn.baseline import no_worse_than_given
from rulenerc.learn.classic.learner import train
from rulenerc.learn.corpus import read_texts, read_training
from rulenerc.learn.output import Destination, Learned
from rulenerc.learn.rules.learner import learn_rules
from rulenerc.learn.semi_crf.learner import learn
from rulenerc.learn.settings import Progress, Settings
from rulenerc.learn.teacher.labelling import with_unlabelled_text

DESCRIPTION = """\
Learn a grammar from an annotated corpus. The result is text that you can read
and edit: a grammar, its word lists, and a file for your corrections."""
EXAMPLES = """\
# Learn weighted rules, the most accurate kind
rulenerc learn train.conllu -o learned.grammar
# Learn an ordered list of rules, the easiest kind to read
rulenerc learn train.conllu -o ordered.grammar --method rules"""


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("corpora", metavar="TRAIN", nargs="+", help=GOLD_HELP)
    add("-o", "--output", type=Path, required=True, metavar="GRAMMAR", help="the file to write, such as NAME.grammar")
    add("--lists", default="", metavar="FOLDER",
        help="the folder for the word lists, next to the grammar (default: NAME-lists)")  # fmt: skip
    add("--licence", metavar="TEXT", help="the licence of the corpus, to write at the top of each file")
    corrections = parser.add_mutually_exclusive_group().add_argument
    corrections("--corrections", type=Path, metavar="FILE", help="the file for your own names and rules, which "
        "override the learned ones (default: NAME-corrections.grammar)")  # fmt: skip
    corrections("--no-corrections", action="store_true", help="do not create or use a file of corrections")
    add_force_option(parser)
    add_learner_options(parser)
    add_read_options(parser)


def add_learner_options(parser: ArgumentParser) -> None:
    """Declare the options that choose and tune a learner, which `experiment` takes too."""
    add = parser.add_argument_group("learning").add_argument
    add("--max-rules", type=_positive, metavar="N",
        help="learn at most N rules (default: as many as fit in 300 lines; 120 with --method rules)")  # fmt: skip
    add("--seed", type=_natural, default=0, metavar="N",
        help="the random seed; the same seed gives the same result (default: 0)")  # fmt: skip
    add("--language", metavar="CODE", help="the language of the corpus, such as eu, or 'none' to learn the word "
        "endings from the corpus (default: detected)")  # fmt: skip
    add("--lexicon", dest="lexicons", action="append", default=[], metavar="FILE",
        help="also use this word list; can be repeated")  # fmt: skip
    add("--no-world-lists", dest="world_lists", action="store_false", help="do not use the built-in word lists")
    add("--on-top-of", metavar="GRAMMAR", help="start from this grammar's results, and learn to correct them")
    add("--one-pass", dest="two_passes", action="store_false",
        help="do not use document memory; the grammar is faster, but less accurate")  # fmt: skip
    add("--no-quotes", dest="quotes", action="store_false",
        help="do not quote the corpus in the grammar's comments and examples")  # fmt: skip

    add = parser.add_argument_group("learning from unlabelled text").add_argument
    add("--unlabelled", action="append", default=[], metavar="CORPUS",
        help="text in which to find more names, or for the teacher to label; can be repeated")  # fmt: skip
    add("--teacher", metavar="MODEL", help="fine-tune this Hugging Face encoder, such as FacebookAI/xlm-roberta-base, "
        "and learn from the labels that it gives the text")  # fmt: skip
    add("--teacher-folder", type=Path, metavar="FOLDER",
        help="where to save the teacher, so that an interrupted run can continue (default: NAME-teacher)")  # fmt: skip
    add("--teacher-device", default="cpu", metavar="DEVICE",
        help="the PyTorch device for the teacher, such as cuda (default: cpu)")  # fmt: skip
    add_method_options(parser)


def settings_from(arguments: Namespace) -> Settings:
    """Return the settings that the options give."""
    return Settings(
        arguments.seed, arguments.max_rules, arguments.language, arguments.lexicons, arguments.world_lists,
        arguments.on_top_of, arguments.two_passes, arguments.quotes,
    )  # fmt: skip


def inputs_of(arguments: Namespace) -> list[str]:
    """Return the files that learning reads, which no output may overwrite."""
    grammars = [*filter(None, [arguments.on_top_of]), *grammars_named(arguments)]
    parts = [path for grammar in grammars for path, _ in load_program(find_grammar(grammar)).files]
    return [*arguments.corpora, *arguments.unlabelled, *arguments.lexicons, *parts]


def learned_from(tokens: Tokens, arguments: Namespace, progress: Progress) -> Learned:
    """Learn from the tokens, with the learner that the options choose."""
    settings = settings_from(arguments)
    if arguments.method and (arguments.unlabelled or arguments.teacher):
        raise error("--unlabelled and --teacher work only with the default learner", hint="remove --method")
    if recipe := recipe_from(arguments):
        if recipe.task != "both" or recipe.only_types:  # half of the task cannot be compared with a whole grammar
            return train(tokens, recipe, settings, progress).learned
        return no_worse_than_given(lambda part: train(part, recipe, settings, progress).learned, tokens, settings)
    if arguments.unlabelled:
        text = read_texts(arguments.unlabelled, read_options_from(arguments))
        settings = with_unlabelled_text(
            settings, tokens, text, arguments.output, progress,
            teacher=arguments.teacher, device=arguments.teacher_device, folder=arguments.teacher_folder,
        )  # fmt: skip
    elif arguments.teacher:
        raise error("a teacher needs text to label", hint="add --unlabelled CORPUS")
    learner = learn_rules if arguments.method == RULES else learn
    return no_worse_than_given(lambda part: learner(part, settings, progress), tokens, settings)


def run(arguments: Namespace) -> int:
    """Check that the output can be written, learn the grammar, and write it with its lists."""
    output = arguments.output
    corrections = arguments.corrections or output.parent / f"{output.stem}-corrections.grammar"
    destination = Destination(
        output,
        inputs_of(arguments),
        arguments.lists,
        arguments.force,
        None if arguments.no_corrections else corrections,
    )
    destination.check()
    tokens = read_training(arguments.corpora, read_options_from(arguments))
    with progress_line() as show:
        learned = learned_from(tokens, arguments, show)
    header = [f"Licence: {arguments.licence}"] if arguments.licence else []
    header.append(f"Rebuild: {command_without_force(arguments)}")
    written = destination.write(learned, header)
    lists = [path for path in written if path not in (output, corrections)]
    lines = [*learned.summary, f"Wrote {output}" + (f", and {len(lists)} files in {lists[0].parent}" if lists else "")]
    if destination.corrections:
        lines.append(
            f"{'Write your corrections' if corrections in written else 'Kept your corrections'} in {corrections}"
        )
    print(*lines, sep="\n", file=sys.stderr)
    return 0


def _natural(number: str) -> int:
    if not number.isdecimal():
        raise ArgumentTypeError("expected a whole number, 0 or more")
    return int(number)


def _positive(number: str) -> int:
    if not number.isdecimal() or not int(number):
        raise ArgumentTypeError("expected a whole number, 1 or more")
    return int(number)
