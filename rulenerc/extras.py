"""Imports the optional libraries, and says how to install those that are missing.

The package is not on PyPI, so a command with its name would install nothing, or somebody else's package. A hint
therefore names the libraries themselves, and the installer that manages the running environment.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from rulenerc.diagnostics import RulenercError, error

_PACKAGE = "rulenerc"
_GLOBAL_PIPX_HOME = "/opt/pipx"


def require(module: str, extra: str) -> ModuleType:
    """Import a module, or raise an error that says how to install the extra that has it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as missing:
        raise missing_library(missing.name or module, extra) from None
    except (ImportError, OSError) as failure:  # usually a library of the system is missing
        reason = str(failure).strip().partition("\n")[0]
        raise error(f"the library '{module}' cannot be loaded: {reason}", hint=_loading_hint(str(failure))) from None


def missing_library(name: str, extra: str) -> RulenercError:
    """Return the error for a library that is not installed."""
    return error(f"this needs the library '{name}', which is not installed", hint=install_hint(extra))


def _loading_hint(reason: str) -> str:
    if "libomp" in reason and sys.platform == "darwin":
        return "it needs OpenMP; run: brew install libomp"
    if "libgomp" in reason:
        return "it needs OpenMP; install the system package libgomp1 or libgomp"
    if "dll" in reason.lower() and sys.platform == "win32":
        return "it may need the Microsoft Visual C++ Redistributable"
    return "install it again, for this version of Python"


def install_hint(extra: str) -> str:
    """Say how to add an extra's libraries to the running environment."""
    if requirements := requirements_of(extra):
        return f"run: {install_command(requirements)}"
    return f"install the libraries that pyproject.toml lists for the extra '{extra}'"


def requirements_of(extra: str) -> list[str]:
    """Return the libraries of an extra, such as `flask>=3.1`, or nothing if the package was not installed."""
    from importlib import metadata

    try:
        lines = metadata.requires(_PACKAGE) or []
    except metadata.PackageNotFoundError:
        return []
    requirements: list[str] = []
    for requirement, _, marker in (line.partition(";") for line in lines):
        if re.search(rf"""\bextra *== *["']{extra}["']""", marker):
            included = re.match(rf"{_PACKAGE}\[(.*)\]", requirement)  # one extra may include others
            others = included[1].split(",") if included else ()
            requirements += [each for other in others for each in requirements_of(other.strip())]
            requirements += [] if included else [requirement.strip()]
    return list(dict.fromkeys(requirements))


def install_command(requirements: Iterable[str]) -> str:
    """Return the command that installs libraries into the running environment, from any folder."""
    from rulenerc.shell import command_line

    return command_line([*_installer(), *requirements])


def _installer() -> list[str]:
    from importlib.util import find_spec
    from shutil import which

    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").is_file() and environment.parent.name == "venvs":
        is_global = str(environment.parent.parent) == _GLOBAL_PIPX_HOME != os.environ.get("PIPX_HOME")
        return ["pipx", "inject", *(["--global"] if is_global else []), environment.name]
    if (environment / "uv-receipt.toml").is_file() or (find_spec("pip") is None and which("uv")):
        return ["uv", "pip", "install", "--python", sys.executable]
    # The `pip` on the PATH may belong to another environment.
    return [sys.executable, "-m", "pip", "install"]
