"""A compiled grammar: immutable records that the engine's fixed kernels interpret.

A `Program` lists phases (`phases.py`). A phase learns about tokens through probes, which a phase of rules feeds to
an automaton (`automaton.py`). Probes read attributes and sources of spans (`references.py`). Records refer to phases,
lexicons, memories, languages and origins by their numbers in the program.

A program holds only named tuples, tuples, enums, scalars and arrays, so the cache can store it as it is, and nothing
here imports the parser. Every run imports this package, so it is written to load quickly: a dataclass takes several
times as long to define as a named tuple, and so does a named tuple whose annotations are postponed.
"""

from rulenerc.compiler.program.automaton import (
    COVERED,
    ENDS,
    FIRST_TOKEN,
    LAST_TOKEN,
    MAX_CONTEXTS_PER_PROBE,
    MAX_SPAN_LENGTH,
    STARTS,
    Automaton,
    BitTest,
    ClassTest,
    Connective,
    ContextProbe,
    CoverProbe,
    EdgeProbe,
    LengthsProbe,
    MemberProbe,
    Node,
    Operation,
    Probe,
    RegexProbe,
    Side,
    SourceProbe,
    SpanInProbe,
    SpanMatchProbe,
    ThresholdProbe,
    ValueProbe,
    ValueSetProbe,
    probes_within,
)
from rulenerc.compiler.program.phases import (
    Agreement,
    Ballot,
    Brackets,
    Capture,
    CombinedPhase,
    CombineMethod,
    DecisionPhase,
    Field,
    Keep,
    KeepMode,
    Operand,
    Outcome,
    Phase,
    Policy,
    Reference,
    Rule,
    RulePhase,
    Voter,
)
from rulenerc.compiler.program.references import NONE, Attribute, SourceKind, SpanSource
from rulenerc.corpus.language import Language
from rulenerc.corpus.result import Origin
from rulenerc.diagnostics import Diagnostic, Location
from rulenerc.lexicon.declaration import LexiconDeclaration, MemoryPart
from rulenerc.tuples import NamedTuple

__all__ = [
    "COVERED",
    "ENDS",
    "FIRST_TOKEN",
    "LAST_TOKEN",
    "MAX_CONTEXTS_PER_PROBE",
    "MAX_SPAN_LENGTH",
    "NONE",
    "RECORDS",
    "STARTS",
    "Agreement",
    "Attribute",
    "Automaton",
    "Ballot",
    "BitTest",
    "Brackets",
    "Capture",
    "ClassTest",
    "CombineMethod",
    "CombinedPhase",
    "Connective",
    "ContextProbe",
    "CoverProbe",
    "DecisionPhase",
    "EdgeProbe",
    "Field",
    "Keep",
    "KeepMode",
    "LengthsProbe",
    "LexiconUse",
    "MemberProbe",
    "Memory",
    "Node",
    "Operand",
    "Operation",
    "Outcome",
    "Phase",
    "Policy",
    "Probe",
    "Program",
    "Reference",
    "RegexProbe",
    "Rule",
    "RulePhase",
    "Side",
    "SourceKind",
    "SourceProbe",
    "SpanInProbe",
    "SpanMatchProbe",
    "SpanSource",
    "ThresholdProbe",
    "ValueProbe",
    "ValueSetProbe",
    "Voter",
    "probes_within",
]  # fmt: skip


class Memory(NamedTuple):
    """A document memory, which finds other mentions of a part of each span of `source`."""

    name: str
    part: MemoryPart
    source: SpanSource
    language: int
    by: str | None = None
    ignore_case: bool = False
    ignore_accents: bool = False


class LexiconUse(NamedTuple):
    """A lexicon's declaration, and the language of the file that declares it."""

    declared: LexiconDeclaration
    language: int


class Program(NamedTuple):
    """A grammar and all the grammars that it uses, compiled. Names are those that the main file sees."""

    path: str
    phases: tuple[Phase, ...]
    result: int  # the phase whose layer is the result, or NONE if the grammar only declares things
    names: tuple[tuple[str, SpanSource], ...]  # those of layers start with @
    lets: tuple[tuple[str, bool], ...]  # each name, and whether it is a test on one token
    lexicons: tuple[LexiconUse, ...]
    memories: tuple[Memory, ...]
    languages: tuple[Language, ...]
    language: int  # the main file's
    first_readings: bool  # whether the main file says `readings first`
    origins: tuple[Origin, ...]
    labels: tuple[str, ...]  # those that the result can have, besides the input's own
    fields: tuple[str, ...]  # those that the result can have, besides `id`, `name` and the input's own
    layers_with_fields: tuple[int, ...]  # the phases whose spans can have any
    needed_lexicons: tuple[int, ...]  # those that the result depends on
    needed_memories: tuple[int, ...]
    reads_extra_columns: bool  # whether it may read HEAD, DEPREL or MISC, which also spaces the text of fields
    needs_documents: bool  # whether the result depends on other sentences of the same document
    uses_documents: bool  # whether any phase or memory does, even one that the result does not need
    needs_input: bool  # whether the result depends on the corpus's own entities
    tested_columns: tuple[tuple[str, Location], ...]  # those that the result depends on, and where each is tested
    tested_features: tuple[tuple[str, Location], ...]
    files: tuple[tuple[str, str], ...]  # every path consulted, with its content's digest, or "" if it was missing
    warnings: tuple[Diagnostic, ...]  # kept here, so that a cached program gives them too


# Every class that can occur in a program, for `cache.load_record`.
RECORDS = (
    Program, Memory, MemoryPart, LexiconUse, LexiconDeclaration, Language, Origin, Location, Diagnostic,
    SpanSource, SourceKind, Attribute,
    ValueSetProbe, ThresholdProbe, RegexProbe, MemberProbe, CoverProbe, LengthsProbe, SpanInProbe, EdgeProbe,
    ContextProbe, SpanMatchProbe, Side, Automaton, ClassTest, BitTest, Connective, Operation,
    RulePhase, Policy, Rule, Capture, Outcome, Field, Reference, Agreement, Brackets, Operand, Keep, KeepMode,
    DecisionPhase, CombinedPhase, Ballot, CombineMethod, Voter,
)  # fmt: skip
