"""Turns tokens into the symbols of an automaton.

Tests on a token overlap, so they cannot serve as an automaton's letters. What the probes say about a token can: a
letter is the packed rows of a token's readings. Guards are evaluated once for each distinct letter, and letters that
pass the same guards form an equivalence class, a symbol. A symbol is stored as a bitset of those guards.

To evaluate them, the guards become a Boolean circuit whose every signal is a 64-bit word, with one lane for each of
64 letters. The inputs are the classes and bits of the probes, so `upos in {NOUN, PROPN}` is an OR of two inputs. A
letter thus costs a 64th of a pass over the circuit, which is in proportion to the size of its symbol.
"""

from itertools import accumulate

import numpy as np

from rulenerc.arrays import Bytes, Ints, Longs, Mask
from rulenerc.compiler.decisions.instructions import FIELD_WIDTH, MASK, SHIFT, WORD
from rulenerc.compiler.program import Automaton, ClassTest, Connective, Operation, ValueProbe
from rulenerc.corpus.vocabulary import repeated_rows
from rulenerc.engine.encode.row_layout import RowLayout
from rulenerc.engine.encode.span_bits import PackedRows, word_index
from rulenerc.native.interner import Interner, Ranges
from rulenerc.native.kernel import i64, kernel, subroutine
from rulenerc.native.primitives import lowest_bit
from rulenerc.tuples import NamedTuple

_MAX_LETTER_BYTES = 64 << 20
_MAX_BITSET_BYTES = 4 << 20  # of the letters that are evaluated in one call
_LANES = 64
_USUAL_LETTERS = 1000
MIN_ROWS_TO_SKIP_REPEATS = 500
_AND, _OR, _NOT, _SOME = range(4)
_GATES = {Operation.AND: _AND, Operation.OR: _OR, Operation.NOT: _NOT, Operation.SOME: _SOME}


class Circuit(NamedTuple):
    """An automaton's guards as gates over signals. The inputs are the first signals, and one for each gate follows.

    Probe n has the inputs from `first_input[n]` on: one for each of its classes, or else one for each of its bits.
    Gate n reads the signals `operands[operand_offsets[n] : operand_offsets[n + 1]]`.
    """

    fields: Longs  # see `RowLayout.fields`
    first_input: Ints
    has_classes: Bytes
    probe_count: int
    input_count: int
    gates: Bytes
    operand_offsets: Ints
    operands: Ints
    gate_count: int
    outputs: Ints  # the signal of each guard
    guard_count: int


def build_circuit(automaton: Automaton, layout: RowLayout) -> Circuit:
    """Return the circuit of an automaton's guards, which has a gate for each node."""
    has_classes = [isinstance(probe, ValueProbe) for probe in automaton.probes]
    sizes = (1 << width if by_class else width for width, by_class in zip(layout.widths, has_classes, strict=True))
    *first_input, input_count = accumulate(sizes, initial=0)
    gates, operands, offsets = [], list[int](), [0]  # operands count from the first gate, so inputs are negative
    for node in automaton.nodes:
        if isinstance(node, Connective):
            gates.append(_GATES[node.operation])
            operands += node.parts
        else:
            gates.append(_OR)
            wanted = node.classes if isinstance(node, ClassTest) else (node.bit,)
            operands += [first_input[node.probe] - input_count + number for number in wanted]
        offsets.append(len(operands))
    return Circuit(
        fields=layout.fields,
        first_input=np.array(first_input, np.int32),
        has_classes=np.array(has_classes, np.uint8),
        probe_count=len(first_input),
        input_count=input_count,
        gates=np.array(gates, np.uint8),
        operand_offsets=np.array(offsets, np.int32),
        operands=np.array(operands, np.int32) + input_count,
        gate_count=len(gates),
        outputs=np.array(automaton.guard_nodes, np.int32) + input_count,
        guard_count=len(automaton.guard_nodes),
    )


class Alphabet:
    """The letters and symbols that one automaton has met so far."""

    def __init__(self, circuit: Circuit) -> None:
        self.symbol_bytes = circuit.guard_count // 8 + 1
        self._circuit = circuit
        self._letters, self._symbols = Interner(), Interner()
        self._symbol_of = np.empty(0, np.int32)

    @property
    def verdicts(self) -> Bytes:
        """The symbols' bitsets end to end, each of `symbol_bytes`."""
        return self._symbols.table.arena

    @property
    def size(self) -> int:
        """The number of symbols."""
        return len(self._symbols)

    @property
    def bytes_used(self) -> int:
        """The memory that the letters and symbols take."""
        return self._letters.nbytes + self._symbols.nbytes

    def passes(self, symbols: Ints, guards: Ints | int) -> Mask:
        """Tell whether each symbol passes its own guard, or the one guard that is given."""
        offsets = symbols.astype(np.int64) * self.symbol_bytes + (guards >> 3)
        passed: Mask = (self.verdicts[offsets] >> (guards & 7)) & 1 != 0
        return passed

    def symbols(self, packed: Longs, readings: Ints | None) -> Ints:
        """Return each token's symbol. `readings` has the offsets of its packed rows, or is None if it has one."""
        if readings is None and len(packed) >= MIN_ROWS_TO_SKIP_REPEATS:
            firsts, numbers = repeated_rows(packed, max(len(self._letters), _USUAL_LETTERS))
            return self._symbols_of(packed.take(firsts, axis=0), None).take(numbers)
        return self._symbols_of(packed, readings)

    def _symbols_of(self, packed: Longs, readings: Ints | None) -> Ints:
        slices: list[Ints] = []
        for rows in Ranges.slices_of_rows(packed, readings):
            if slices and self._letters.nbytes > _MAX_LETTER_BYTES:  # letters only save work; symbols must stay
                self._letters, self._symbol_of = Interner(), np.empty(0, np.int32)
            letters = self._letters.intern(rows)
            if len(self._letters) > len(self._symbol_of):
                self._classify_new_letters(packed.shape[1])
            slices.append(self._symbol_of.take(letters))
        return slices[0] if len(slices) == 1 else np.concatenate(slices)

    def _classify_new_letters(self, words: int) -> None:
        _, byte_offsets, arena = self._letters.frozen()
        circuit, matrix, found = self._circuit, arena.view(np.int64), [self._symbol_of]
        signals = np.empty(circuit.input_count + circuit.gate_count, np.int64)
        at_once = max(_LANES, _MAX_BITSET_BYTES // self.symbol_bytes)
        for first in range(len(self._symbol_of), len(self._letters), at_once):
            letters = PackedRows(matrix, byte_offsets[first : first + at_once + 1] // (8 * words), words)
            bitsets = np.zeros((len(letters.offsets) - 1, self.symbol_bytes), np.uint8)
            _evaluate(circuit, letters, len(bitsets), signals, bitsets, self.symbol_bytes)
            found.append(self._symbols.intern(Ranges.of_rows(bitsets)))
        self._symbol_of = np.concatenate(found)


@subroutine
def _class_of(circuit: Circuit, letters: PackedRows, row: int, probe: int) -> int:
    fields, field = circuit.fields, probe * FIELD_WIDTH
    word = letters.matrix[word_index(letters, row, fields[field + WORD])]
    return i64((word >> fields[field + SHIFT]) & fields[field + MASK])


@subroutine
def _set_inputs(circuit: Circuit, letters: PackedRows, row: int, lane: int, signals: Longs) -> None:
    for probe in range(circuit.probe_count):
        given, first = _class_of(circuit, letters, row, probe), circuit.first_input[probe]
        if circuit.has_classes[probe]:
            signals[first + given] |= 1 << lane
        else:
            while given:
                signals[first + lowest_bit(given)] |= 1 << lane
                given &= given - 1


@subroutine
def _run_gates(circuit: Circuit, signals: Longs, is_first_pass: bool) -> None:
    for gate in range(circuit.gate_count):
        kind, all_set, any_set = circuit.gates[gate], -1, 0
        for operand in range(circuit.operand_offsets[gate], circuit.operand_offsets[gate + 1]):
            all_set &= signals[circuit.operands[operand]]
            any_set |= signals[circuit.operands[operand]]
        if kind == _SOME and not is_first_pass:
            any_set |= signals[circuit.input_count + gate]
        signals[circuit.input_count + gate] = all_set if kind == _AND else ~any_set if kind == _NOT else any_set


@kernel
def _evaluate(
    circuit: Circuit, letters: PackedRows, count: int, signals: Longs, bitsets: Bytes, symbol_bytes: int
) -> int:
    """Set the bits of the guards that each letter passes.

    The circuit runs once for each reading, from the last to the first, and SOME gates accumulate over those passes.
    A letter with fewer readings than others of its 64 repeats its last one, which changes no verdict.
    """
    offsets = letters.offsets
    for first in range(0, count, _LANES):
        lanes, max_readings = min(_LANES, count - first), 0
        for letter in range(first, first + lanes):
            max_readings = max(max_readings, i64(offsets[letter + 1]) - offsets[letter])
        for reading in range(max_readings - 1, -1, -1):
            for signal in range(circuit.input_count):
                signals[signal] = 0
            for lane in range(lanes):
                row = min(offsets[first + lane] + reading, offsets[first + lane + 1] - 1)
                _set_inputs(circuit, letters, row, lane, signals)
            _run_gates(circuit, signals, reading == max_readings - 1)
        used_lanes = -1 if lanes == _LANES else (1 << lanes) - 1
        for guard in range(circuit.guard_count):
            passing = signals[circuit.outputs[guard]] & used_lanes
            while passing:
                bitsets[(first + lowest_bit(passing)) * symbol_bytes + (guard >> 3)] |= 1 << (guard & 7)
                passing &= passing - 1
    return 0
