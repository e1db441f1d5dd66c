"""A finite-state rule engine for named entities."""

from importlib import import_module

# Spelled out, since importing `typing` would slow down `rulenerc --help`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulenerc.diagnostics import RulenercError, RulenercWarning
    from rulenerc.recognizer import Entity, Recognizer, Token
    from rulenerc.recognizer.texts import TaggedText, TextEntity

__all__ = ["Entity", "Recognizer", "RulenercError", "RulenercWarning", "TaggedText", "TextEntity", "Token"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'rulenerc' has no attribute '{name}'")
    module = "rulenerc.diagnostics" if name.startswith("Rulenerc") else "rulenerc.recognizer"
    return getattr(import_module(f"{module}.texts" if "Text" in name else module), name)
