"""Imports the optional libraries."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from rulenerc.diagnostics import error


def require(module: str, extra: str) -> ModuleType:
    """Import a module, or raise an error that says which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as missing:
        hint = f'in a clone of rulenerc, run: pip install ".[{extra}]"'
        raise error(f"this needs the library '{missing.name or module}', which is not installed", hint=hint) from None
