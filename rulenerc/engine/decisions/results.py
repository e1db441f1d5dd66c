"""The results of a phase of decisions. They are apart from the interpreters, which only some grammars need."""

# Annotations are not postponed here, since that makes a named tuple several times slower to define.
from rulenerc.arrays import Floats, Ints, Longs
from rulenerc.tuples import NamedTuple


class Decisions(NamedTuple):
    """What a phase decided for each subject.

    `label` indexes the phase's labels, or is `instructions.REJECTED` or `instructions.SAME_LABEL`. `origin` is that of
    the verdict, or the phase's own if the weights decided. `weights` has a row for each subject and a column for each
    label, and `trace` a row for each step of the interpreter (see `scalar.py`); both are filled only on request.
    """

    label: Ints
    score: Floats
    origin: Ints
    weights: Floats
    trace: Longs
