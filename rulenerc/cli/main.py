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
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

# Each command's module in this package, and its summary.
COMMANDS = {
    "apply": ("corpora.apply", "tag a corpus with a grammar"),
    "recognizers": ("learning.recognizers", "list the shipped recognizers, with their labels, scores and terms"),
    "eval": ("corpora.eval", "score predicted entities, or a grammar, against gold ones"),
    "names": ("corpora.names", "list the distinct names in a corpus, with their variants"),
    "test": ("workbench.test", "run a grammar's examples"),
    "init": ("workbench.init", "start a small working project"),
    "check": ("workbench.check", "find a grammar's errors, and rules that never fire"),
    "fmt": ("workbench.fmt", "lay grammars out in the standard way"),
    "explain": ("workbench.explain", "show why a name was or was not found"),
    "search": ("workbench.search", "list a pattern's matches in their context"),
    "diff": ("workbench.diff", "show what changes between two grammars' results"),
    "suggest": ("workbench.suggest", "propose rules and entries that fix the most errors"),
    "studio": ("workbench.studio", "edit a grammar beside its corpus, in the browser"),
    "learn": ("learning.learn", "learn a grammar from a labelled corpus"),
    "build": ("learning.build", "build a recognizer from its recipe, and score it"),
    "experiment": ("learning.experiment", "cross-validate learners, and plot their curves"),
    "features": ("learning.features", "write a training table for another tool"),
    "compile": ("learning.compile", "turn another tool's model into a grammar"),
    "import": ("learning.import_", "translate spaCy patterns or GATE gazetteers"),
    "convert": ("corpora.convert", "write a corpus in another format"),
    "lsp": ("workbench.lsp", "run the language server for editors"),
    "completion": ("completion", "print the script that completes commands in a shell"),
}
_SIGNAL_EXIT = 128
_MAX_FILES_FOR_WARNING = 5
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # more than the imports make, none of which is garbage


def build_parser(commands: Sequence[str]) -> argparse.ArgumentParser:
    """Return the parser for those commands or, if none of them is known, one that only lists all commands."""
    parser = argparse.ArgumentParser(prog="rulenerc", description="A finite-state rule engine for named entities.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    # Making all the subparsers takes milliseconds, and only the help and the error for an unknown command need them.
    for name in [name for name in COMMANDS if name in commands] or COMMANDS:
        module_name, summary = COMMANDS[name]
        subparser = subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name in commands:
            module = import_module(f"rulenerc.cli.{module_name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run_command=module.run)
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

    try:
        parser = build_parser(argv[:1])
        arguments = parser.parse_args(argv, argparse.Namespace(argv=argv))
        if arguments.version:
            print("rulenerc", import_module("importlib.metadata").version("rulenerc"))
            return 0
        if "run_command" not in arguments:
            parser.print_help(sys.stderr)
            return 2
        with _printing_warnings():
            status: int = arguments.run_command(arguments)
        sys.stdout.flush()
        return status
    except RulenercError as raised:
        print(raised, file=sys.stderr)
    except BrokenPipeError:  # the reader has all that it wanted
        return 0
    except OSError as failure:
        print(Diagnostic(failure.strerror or str(failure), Location(str(failure.filename or ""))), file=sys.stderr)
    except MemoryError:
        print(Diagnostic("out of memory"), file=sys.stderr)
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # as corpora are written, in any locale
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status: int | None = None

    def exit_at_once() -> None:
        if status == 0:
            os._exit(0)

    # Tearing the interpreter down takes about 2% of a short run, and these close their own files. Exit handlers run
    # last-registered first, so those of the libraries that the command imports still run before this one.
    if sys.argv[1:2] in (["apply"], ["convert"], ["eval"]):
        atexit.register(exit_at_once)
    status = run(sys.argv[1:])
    gc.freeze()  # the collections at exit would only delay it
    try:
        sys.stdout.flush()
    except OSError:  # already reported; Python would try again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
