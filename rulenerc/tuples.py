"""`typing.NamedTuple` without its cost at start-up.

A run defines more than a hundred named tuples, and the standard library calls Python's compiler several times for
each. That took a tenth of a short run. The classes made here behave alike, but they borrow their constructor and their
field getters from one standard named tuple with the same number of fields. Their annotations stay text.

Only the modules that `rulenerc apply` imports need to use this.
"""

from __future__ import annotations

import sys
from collections import namedtuple
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


@cache
def _model(size: int) -> Any:
    return namedtuple("Model", [f"field{number}" for number in range(size)])


class _Methods(tuple[Any, ...]):
    __slots__ = ()
    _fields: tuple[str, ...]

    def _replace(self: Any, /, **changes: Any) -> Any:
        changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise TypeError(f"{type(self).__name__} has no field '{next(iter(changes))}'")
        return changed

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._asdict().items())})"

    __replace__ = _replace


def _named_tuple(name: str, namespace: dict[str, Any]) -> type:
    """Return the class for the body of a class statement."""
    fields = tuple(namespace.get("__annotations__", ()))
    defaults = {field: namespace[field] for field in fields if field in namespace}
    if tuple(defaults) != fields[len(fields) - len(defaults) :]:
        raise TypeError(f"in {name}, a field without a default follows one with a default")
    model = _model(len(fields))
    code = model.__new__.__code__.replace(co_varnames=("_cls", *fields))
    constructor = FunctionType(code, model.__new__.__globals__, "__new__", tuple(defaults.values()))
    constructor.__qualname__ = f"{name}.__new__"
    members = {"__slots__": (), "__new__": constructor, "_make": vars(model)["_make"], "_field_defaults": defaults}
    members |= {"_fields": fields, "__match_args__": fields}
    members |= {field: vars(model)[models] for field, models in zip(fields, model._fields, strict=True)}
    return type(name, (_Methods,), namespace | members)


if TYPE_CHECKING or sys.version_info >= (3, 14):  # whose class bodies give their annotations in another way
    from typing import NamedTuple
else:

    class _Definition(type):
        def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> type:
            return _named_tuple(name, namespace) if bases else super().__new__(cls, name, bases, namespace)

    class NamedTuple(metaclass=_Definition):
        """The base class to name in the definition of a named tuple."""
