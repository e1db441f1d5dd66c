"""The `rulenerc` command. Only the module of the chosen subcommand is imported."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from rulenerc import native

# Each command's module in this package and its summary, under the headings of `rulenerc --help`.
COMMAND_GROUPS = {
    "find names": {
        "apply": ("corpora.apply", "find the named entities in a text or corpus"),
        "recognizers": ("learning.recognizers", "list the built-in recognizers and their languages"),
        "names": ("corpora.names", "make an index of the names in a text or corpus"),
        "convert": ("corpora.convert", "convert a corpus to another format"),
    },
    "write a grammar": {
        "init": ("workbench.init", "create a small working project"),
        "studio": ("workbench.studio", "edit a grammar and annotate a corpus in the browser"),
        "search": ("workbench.search", "list the matches of a pattern in their context"),
        "explain": ("workbench.explain", "show why a name was or was not found"),
        "suggest": ("workbench.suggest", "suggest rules and lexicon entries that fix errors"),
        "fmt": ("workbench.fmt", "format grammar files"),
    },
    "test a grammar": {
        "check": ("workbench.check", "find errors in a grammar, and rules that never match"),
        "test": ("workbench.test", "run the examples in a grammar"),
        "eval": ("corpora.eval", "measure precision, recall and F1 on an annotated corpus"),
        "diff": ("workbench.diff", "compare the results of two grammars"),
    },
    "learn a grammar": {
        "learn": ("learning.learn", "learn a grammar from an annotated corpus"),
        "build": ("learning.build", "build a recognizer from a recipe file"),
        "experiment": ("learning.experiment", "cross-validate a learner, or measure a learning curve"),
    },
    "work with other tools": {
        "features": ("learning.features", "write a training table for a machine learning tool"),
        "compile": ("learning.compile", "convert another tool's model to a grammar"),
        "import": ("learning.import_", "convert spaCy patterns or a GATE gazetteer to a grammar"),
        "lsp": ("workbench.lsp", "run the language server for an editor"),
        "completion": ("completion", "print a Tab completion script for your shell"),
    },
}
COMMANDS = {name: command for group in COMMAND_GROUPS.values() for name, command in group.items()}
_DESCRIPTION = """\
Find named entities with rules that you can read and edit.

To get started:
  rulenerc apply en news.txt --to tsv   # list the names in an English text
  rulenerc init en my-project           # start writing your own rules
  rulenerc apply --help                 # show the options of a command"""
_DEFAULT_WIDTH = 80
_SIGNAL_EXIT = 128
_MAX_FILES_FOR_WARNING = 5
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # more than the imports make, none of which is garbage


def _terminal_width() -> int:
    """Return what `shutil.get_terminal_size` does. argparse would import that on every run, which takes 3 ms."""
    if (columns := os.environ.get("COLUMNS", "")).isdecimal() and int(columns):
        return int(columns)
    try:
        return os.get_terminal_size().columns or _DEFAULT_WIDTH
    except (OSError, ValueError):
        return _DEFAULT_WIDTH


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Writes `[options]` in the usage line, which would otherwise be up to 25 lines long, also in error messages."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=_terminal_width() - 2)

    def add_usage(
        self, usage: str | None, actions: Iterable[argparse.Action], groups: object, prefix: str | None = None
    ) -> None:
        actions = list(actions)
        shown = [action for action in actions if action.required or not action.option_strings]
        if len(shown) < len(actions):
            shown.insert(0, argparse.Action(["options"], "options", nargs=0))
        super().add_usage(usage, shown, [], prefix)


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """Return the parser for those commands or, if none of them is known, one that only lists all commands."""
    parser = argparse.ArgumentParser(prog="rulenerc", description=_DESCRIPTION, formatter_class=_HelpFormatter)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND", help="one of the commands below", prog=parser.prog)
    # Making all the subparsers takes milliseconds, and only the help and the error for an unknown command need them.
    chosen = [name for name in COMMANDS if name in commands]
    for name in chosen:
        module_name, summary = COMMANDS[name]
        module = import_module(f"rulenerc.cli.{module_name}")
        subparser = subparsers.add_parser(
            name, help=summary, description=module.DESCRIPTION, formatter_class=_HelpFormatter,
            epilog="examples:\n  " + module.EXAMPLES.replace("\n", "\n  "),
        )  # fmt: skip
        module.add_arguments(subparser)
        subparser.set_defaults(run_command=module.run)
    if not chosen:
        for name in COMMANDS:
            subparsers.add_parser(name)
        parser.epilog = "\n\n".join(
            "\n".join([f"{heading}:", *(f"  {name:<13}{summary}" for name, (_, summary) in group.items())])
            for heading, group in COMMAND_GROUPS.items()
        )
    return parser


@contextmanager
def _printing_warnings() -> Iterator[None]:
    """Print each of our warnings once, whatever Python's filters say. One that many files cause is summed up."""
    from rulenerc.diagnostics import Diagnostic, RulenercWarning

    printed: set[Diagnostic] = set()
    paths_by_message: dict[str, dict[str, None]] = {}
    show_others = warnings.showwarning

    def show(message: Warning | str, *details: object) -> None:
        if not isinstance(message, RulenercWarning):
            show_others(message, *details)  # type: ignore[arg-type]
        elif message.diagnostic not in printed:
            printed.add(message.diagnostic)
            paths = paths_by_message.setdefault(message.diagnostic.message, {})
            paths[message.diagnostic.at.path] = None
            if len(paths) <= _MAX_FILES_FOR_WARNING:
                print(message.diagnostic, file=sys.stderr)

    with warnings.catch_warnings(action="always", category=RulenercWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield
    for text, paths in paths_by_message.items():
        if (more := len(paths) - _MAX_FILES_FOR_WARNING) > 0:
            print(Diagnostic(f"in {more:,} more file(s): {text}", severity="warning"), file=sys.stderr)


def run(argv: Sequence[str]) -> int:
    """Run a command line, print any error as a located message, and return the exit status."""
    from rulenerc.diagnostics import Diagnostic, Location, RulenercError
    from rulenerc.files import is_closed_pipe

    try:
        parser = build_parser(argv[:1])
        arguments = parser.parse_args(argv, argparse.Namespace(argv=argv))
        if arguments.version:
            print("rulenerc", import_module("importlib.metadata").version("rulenerc"))
            return 0
        if "run_command" not in arguments:
            parser.print_help(sys.stderr)
            return 2
        if any("*" in word or "?" in word for word in argv):
            import_module("rulenerc.cli.options.wildcards").expand_wildcards(arguments)
        with _printing_warnings():
            status: int = arguments.run_command(arguments)
        sys.stdout.flush()
        return status
    except RulenercError as raised:
        print(raised, file=sys.stderr)
    except OSError as failure:
        if is_closed_pipe(failure):  # the reader has all that it wanted
            return 0
        print(Diagnostic(failure.strerror or str(failure), Location(str(failure.filename or ""))), file=sys.stderr)
    except MemoryError:
        print(Diagnostic("out of memory", hint="split the input into smaller files"), file=sys.stderr)
    except KeyboardInterrupt:
        return _SIGNAL_EXIT + signal.SIGINT
    return 1


def main() -> None:
    """Set the process up, run the command that it was started with, and exit."""
    if sys.argv[1:2] not in (["learn"], ["experiment"]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads delays NumPy's import
    # `native/build.py` optimizes the kernels itself, so numba's own machine code is wasted work on a first run.
    os.environ.setdefault("NUMBA_OPT", "0")
    # Leave by an exception, so that a half-written output is removed.
    for name in ("SIGTERM", "SIGHUP"):  # Windows has no SIGHUP, and `nohup` has set it to be ignored
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(_SIGNAL_EXIT + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # as corpora are written, in any locale and on any system
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # argparse would search the disk for a translation of each of its phrases. Our own text is in English anyway.
    vars(argparse)["_"] = lambda phrase: phrase
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status: int | None = None

    def exit_immediately() -> None:
        if status == 0:
            os._exit(0)

    # Tearing the interpreter down takes about 2% of a short run, and these close their own files. Exit handlers run
    # last-registered first, so those of the libraries that the command imports still run before this one.
    if sys.argv[1:2] in (["apply"], ["convert"], ["eval"]):
        atexit.register(exit_immediately)
        native.may_fork = False
    status = run(sys.argv[1:])
    gc.freeze()  # the collections at exit would only delay it
    try:
        sys.stdout.flush()
    except OSError:  # already reported; Python would try again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
