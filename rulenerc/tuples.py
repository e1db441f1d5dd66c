"""`typing.NamedTuple` without its cost at start-up.

A run defines more than a hundred named tuples. Before Python 3.14, `typing` compiles the annotation of every field,
which takes longer than making the class. The classes made here are the same, except that their annotations stay text.

Only the modules that `rulenerc apply` imports need to use this.
"""

from __future__ import annotations

import sys
from collections import namedtuple
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]

if TYPE_CHECKING or sys.version_info >= (3, 14):
    from typing import NamedTuple
else:

    class _NamedTupleType(type):
        def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
            if not bases:
                return super().__new__(cls, name, bases, namespace)
            fields = list(namespace.get("__annotations__", ()))
            with_defaults = [field for field in fields if field in namespace]
            if with_defaults != fields[len(fields) - len(with_defaults) :]:
                raise TypeError(f"in {name}, a field without a default follows one with a default")
            made = namedtuple(name, fields, defaults=list(map(namespace.pop, with_defaults)))
            for key, value in namespace.items():
                setattr(made, key, value)
            return made

    class NamedTuple(metaclass=_NamedTupleType):
        """The base class to name in the definition of a named tuple."""
