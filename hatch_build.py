"""Builds the cache entries that a wheel comes with, so that the first run after installing is fast.

These are the kernels as LLVM bitcode, which numba is slow to produce, and the parser's tables. They suit every
platform and version of Python, so the wheel stays a pure one. It also gets the kernels' machine code for the processor
that builds it. An entry is used only if its key matches (`rulenerc/cache.py`); otherwise a run builds what it needs, as
it does in a checkout or an editable install.

This file has three roles. It is the build backend: Hatchling's, except that building a wheel also needs our own
dependencies. It is Hatchling's build hook. And it is the script that the hook runs on each processor core.
"""

import os
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling import build
from hatchling.build import *  # noqa: F403
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent
MAX_PROCESSES = 6  # each takes about 300 MB
FAILURE = """\
warning: rulenerc could not compile all its kernels for the wheel; the cause is shown above.
The wheel works without them, but its first run takes longer."""


def get_requires_for_build_wheel(config_settings: dict | None = None) -> list[str]:
    """Add the package's dependencies. Hatchling's own option for this would also slow down editable installs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*build.get_requires_for_build_wheel(config_settings), *project["dependencies"]]


class PrebuiltCacheHook(BuildHookInterface):
    """Adds the folder `rulenerc/prebuilt` to a wheel."""

    def initialize(self, version: str, build_data: dict) -> None:
        self._folder = TemporaryDirectory()
        if version == "editable":
            return
        count = min(usable_cores(), MAX_PROCESSES)
        # Separate processes keep numba, and the user's settings for it, out of the build tool.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        environment["NUMBA_OPT"] = "0"  # only the bitcode is kept, not numba's own machine code
        command = [sys.executable, "-B", __file__, self._folder.name, str(count)]
        workers = [subprocess.Popen([*command, str(number)], env=environment) for number in range(count)]
        if any([worker.wait() for worker in workers]):  # noqa: C419  (all of them must end)
            self.app.display_warning(FAILURE)
        for entry in sorted(Path(self._folder.name).glob("*.cache")):
            entry.chmod(0o644)
            build_data["force_include"][str(entry)] = f"rulenerc/prebuilt/{entry.name}"

    def finalize(self, version: str, build_data: dict, artifact_path: str) -> None:
        self._folder.cleanup()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def kernel_modules() -> list[str]:
    """Return the modules that define kernels, except the learners: they run for minutes anyway."""
    files = (file for file in sorted(ROOT.glob("rulenerc/**/*.py")) if b"\n@kernel" in file.read_bytes())
    names = (".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__") for file in files)
    return [name for name in names if not name.startswith("rulenerc.learn.")]


def prebuild(folder: str, count: int, number: int) -> None:
    """Write one of `count` shares of the entries to the folder."""
    sys.path.insert(0, str(ROOT))
    from rulenerc import cache
    from rulenerc.native import link
    from rulenerc.native.kernel import kernels_of
    from rulenerc.syntax.parser import parse_grammar

    cache.save_for_wheel(folder)
    kernels = [function for name in kernel_modules() for function in kernels_of(import_module(name))]
    for function in kernels[number::count]:
        link.prebuild(function)
    if number == 0:
        parse_grammar("")


if __name__ == "__main__":
    prebuild(sys.argv[1], *map(int, sys.argv[2:]))
