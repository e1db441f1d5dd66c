from __future__ import annotations

import inspect
import pickle

import pytest

from rulenerc.tuples import NamedTuple


class Point(NamedTuple):
    """A point."""

    x: int
    y: int = 2

    @property
    def total(self):
        return self.x + self.y

    def __str__(self):
        return f"{self.x}:{self.y}"


def test_it_is_a_usual_named_tuple():
    point = Point(1)
    assert (point, point.total, str(point), repr(point)) == ((1, 2), 3, "1:2", "Point(x=1, y=2)")
    assert (Point.__doc__, Point.__module__, list(inspect.get_annotations(Point))) == ("A point.", __name__, ["x", "y"])
    assert Point.__match_args__ == ("x", "y")
    assert type(pickle.loads(pickle.dumps(point._replace(y=5)))) is Point


def test_defaults_come_last():
    with pytest.raises(TypeError, match="default"):

        class Wrong(NamedTuple):
            x: int = 1
            y: int


def test_it_is_made_and_changed_as_usual():
    assert Point(y=3, x=1) == Point._make([1, 3]) == Point(1)._replace(y=3)
    assert (Point(1)._asdict(), Point._field_defaults) == ({"x": 1, "y": 2}, {"y": 2})
    parameters = inspect.signature(Point).parameters.values()
    assert [(each.name, each.default) for each in parameters] == [("x", inspect.Parameter.empty), ("y", 2)]
    for wrong in (Point, lambda: Point._make([1]), lambda: Point(1)._replace(z=1)):
        with pytest.raises((TypeError, ValueError)):
            wrong()
    with pytest.raises(AttributeError):
        Point(1).x = 2
