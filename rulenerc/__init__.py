"""A finite-state rule engine for named entities."""

from importlib import import_module

# Spelled out, since importing `typing` would slow down `rulenerc --help`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulenerc.diagnostics import RulenercError
    from rulenerc.recognizer import Entity, Recognizer, Token

__all__ = ["Entity", "Recognizer", "RulenercError", "Token"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'rulenerc' has no attribute '{name}'")
    return getattr(import_module("rulenerc.diagnostics" if name == "RulenercError" else "rulenerc.recognizer"), name)
