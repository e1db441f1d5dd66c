"""Interprets the jump code of decisions, and finds the heaviest sequence of tags."""

from __future__ import annotations

from rulenerc.arrays import Bytes, Floats, Ints, Longs
from rulenerc.compiler.decisions import instructions as op
from rulenerc.native.kernel import i64, kernel, subroutine


@subroutine
def class_passes(code: Ints, at: int, truths: Bytes, value: int) -> bool:
    low, high = code[at + op.LOW], code[at + op.HIGH]
    if code[at + op.MODE] == op.RANGE:
        return bool(low <= value <= high)
    if code[at + op.MODE] == op.TRUTHS:
        return bool(value <= high and truths[low + value] != 0)
    return bool((value >> low) & 1)


@subroutine
def token_at(place: int, index: int, start: int, end: int, cursor: int, sentences: Ints, sentence_of: Ints) -> int:
    """The token at a place in or beside a span, or -1."""
    low, high = start, end
    if place == op.FROM_START or place == op.SPAN:
        token = start + index
    elif place == op.FROM_END:
        token = end - index
    elif place == op.BEFORE:
        token, low = start - index, sentences[sentence_of[start]]
    elif place == op.AFTER:
        token, high = end + index, sentences[sentence_of[start] + 1]
    else:
        token = cursor
    return token if low <= token < high else -1


@subroutine
def field_of(code: Ints, at: int, token_probes: int) -> int:
    """The offset of the instruction's probe in the fields, where those of spans follow those of tokens."""
    return i64(op.FIELD_WIDTH * (code[at + op.PROBE] + (token_probes if code[at + op.PLACE] == op.SPAN else 0)))


@subroutine
def class_in(packed: Longs, row: int, fields: Longs, field: int) -> int:
    """`row` and `field` are offsets."""
    return i64(packed[row + fields[field + op.WORD]] >> fields[field + op.SHIFT] & fields[field + op.MASK])


@subroutine
def conclude(
    weights: Floats, own: int, label_count: int, weighed: bool, reject: int, fallback: int, labels: Ints,
    scores: Floats, span: int,
) -> None:  # fmt: skip
    """For a span that met no verdict."""
    heaviest = 0
    for label in range(1, label_count):
        heaviest = label if weights[own + label] > weights[own + heaviest] else heaviest
    labels[span] = heaviest if weighed else fallback
    scores[span] = weights[own + heaviest] - (weights[own + reject] if reject >= 0 else 0.0) if weighed else 0.0


@kernel
def decide(
    code: Ints, row_labels: Ints, trail: Longs, trail_room: int,
    entry: int, truths: Bytes, row_of_class: Ints, row_bounds: Ints, row_weights: Floats, label_count: int, reject: int,
    fallback: int, fields: Longs, token_probes: int, by_token: Longs, token_words: int, rows: Ints, by_span: Longs,
    span_words: int, starts: Ints, ends: Ints, count: int, sentences: Ints, sentence_of: Ints,
    weights: Floats, stride: int, labels: Ints, scores: Floats, origins: Ints,
) -> int:  # fmt: skip
    """Gives each span a label, a score and, for a verdict, its origin. Returns the length of the trail.

    A span's weights stay at `stride` times its number. The trail records each step while it has room:
    the instruction, and the one that followed or the row that it added.
    """
    steps = 0
    for span in range(count):
        start, end, own = i64(starts[span]), i64(ends[span]), span * stride
        sentence_start = sentences[sentence_of[start]]
        for label in range(label_count):
            weights[own + label] = 0.0
        loop = search = row = row_end = start
        weighed, decided, current = False, False, entry
        while current != op.STOP:
            at = current * op.WIDTH
            operation, place, index = code[at], code[at + op.PLACE], code[at + op.INDEX]
            cursor = loop if place == op.LOOP_CURSOR else search
            token = token_at(place, index, start, end, cursor, sentences, sentence_of)
            holds, added = token >= 0, -1
            field = field_of(code, at, token_probes)
            if operation == op.TEST:
                wanted = code[at + op.NEGATED] == 0
                if place == op.SPAN:
                    value = class_in(by_span, span * span_words, fields, field)
                    holds = class_passes(code, at, truths, value) == wanted
                elif holds:
                    holds, reading = False, i64(rows[token])
                    while not holds and reading < rows[token + 1]:
                        value = class_in(by_token, reading * token_words, fields, field)
                        holds, reading = class_passes(code, at, truths, value) == wanted, reading + 1
            elif operation == op.CHECK:
                holds = class_passes(code, at, truths, class_in(by_token, row * token_words, fields, field))
            elif operation == op.ENTER:
                if holds:
                    row, row_end = rows[token], rows[token + 1]
            elif operation == op.NEXT:
                row += 1
                holds = row < row_end
            elif operation == op.ADD:
                added = code[at + op.LOW]
            elif operation == op.LOOK_UP:
                if place == op.SPAN:
                    added = row_of_class[code[at + op.LOW] + class_in(by_span, span * span_words, fields, field)]
                elif holds:
                    value = class_in(by_token, rows[token] * token_words, fields, field)
                    added = row_of_class[code[at + op.LOW] + value]
                else:
                    added, holds = code[at + op.HIGH], True
            elif operation == op.PREVIOUS:
                holds = start - index >= sentence_start and truths[code[at + op.LOW] + labels[span - index]] != 0
            elif operation == op.DECIDE:
                labels[span], origins[span], decided = code[at + op.LOW], index, True
                scores[span] = row_weights[row_bounds[code[at + op.HIGH]]]
            else:
                in_loop = code[at + op.CURSOR] == op.LOOP_CURSOR
                if operation == op.STEP:
                    token = (loop if in_loop else search) + index
                loop, search = (token, search) if in_loop else (loop, token)
                holds = start <= token < end
            if added >= 0:
                weighed = True
                for cell in range(row_bounds[added], row_bounds[added + 1]):
                    weights[own + row_labels[cell]] += row_weights[cell]
            following = code[at + op.YES] if holds else code[at + op.NO]
            if steps < trail_room:
                trail[3 * steps], trail[3 * steps + 1], trail[3 * steps + 2] = current, following, added
                steps += 1
            current = following
        if not decided:
            conclude(weights, own, label_count, weighed, reject, fallback, labels, scores, span)
    return steps


@kernel
def heaviest_tags(
    weights: Floats, count: int, transitions: Floats, sentences: Ints, sentence_count: int, back: Ints, tags: Ints
) -> int:
    """Viterbi. Turns `weights` into the totals of the best paths; ties go to the earlier tag."""
    width = count + 1
    for sentence in range(sentence_count):
        first, last = i64(sentences[sentence]), i64(sentences[sentence + 1]) - 1
        for tag in range(count):
            weights[first * count + tag] += transitions[count * width + tag]
        for token in range(first + 1, last + 2):
            for tag in range(count if token > last else 0, width if token > last else count):
                best, total = 0, weights[(token - 1) * count] + transitions[tag]
                for before in range(1, count):
                    through = weights[(token - 1) * count + before] + transitions[before * width + tag]
                    if through > total:
                        best, total = before, through
                if token > last:
                    tags[last] = best
                else:
                    back[token * count + tag] = best
                    weights[token * count + tag] += total
        for token in range(last, first, -1):
            tags[token - 1] = back[token * count + tags[token]]
    return 0
