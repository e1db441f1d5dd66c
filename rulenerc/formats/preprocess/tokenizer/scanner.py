"""The kernel that finds tokens and sentences, in one pass over the kinds of a text's bytes.

A word is a run of letters and digits, which goes on over any mark that joins it to another run: `AT&T`, `3.50`,
`J.-P`. Whether it keeps a period after it, and whether the sentence ends there, depends on what the word is and on what
follows. What follows is ranked by how surely it starts a sentence, and each sort of word has two thresholds:

                        keeps its period before    ends the sentence before
    leading (Dr.)       anything                   nothing
    abbreviation (Inc.) anything                   a STARTER
    final (etc.)        anything                   a CAPITAL
    initial, ordinal    less than a STARTER
    year, doubtful      less than a CAPITAL
    before a number     a NUMBER

A period that no word keeps is a token, and like any other stop it ends the sentence before a NUMBER or more. So in
"Dr. J. Roux of Acme Inc. He left", the only sentence end is before "He".

No decision depends on text before the sentence, or on more than `MAX_LOOKAHEAD` characters after it, not counting
spaces. While a paragraph is scanned, the kind after it is set to `END`, which stops every loop.
"""

# ruff: noqa: SIM109
from rulenerc.arrays import Bytes, Ints
from rulenerc.formats.preprocess.tokenizer.characters import (
    APOSTROPHE,
    AT,
    BRACKET,
    CLOSING_QUOTE,
    COMMA,
    DIGIT,
    END,
    EXTEND,
    HYPHEN,
    LINK,
    LOWER,
    NEWLINE,
    OTHER,
    PERIOD,
    SLASH,
    SOFT,
    STOP,
    UNDERSCORE,
    UNSPACED,
    UPPER,
)
from rulenerc.formats.preprocess.tokenizer.rules import (
    ABBREVIATION,
    BEFORE_NUMBER,
    CLITIC,
    DOUBTFUL,
    ELISION,
    FINAL,
    HYPHEN_PREFIX,
    HYPHEN_SUFFIX,
    JOINER,
    LEADING,
    LIKE_INITIAL,
    STARTER,
    SUFFIX_ENDING,
    WEB,
    Rules,
)
from rulenerc.native.interner import find_code
from rulenerc.native.kernel import i64, kernel, shared_subroutine, subroutine
from rulenerc.tuples import NamedTuple

MAX_LOOKAHEAD = 100
_MAX_ADDRESS_BYTES = 64  # before the @
_MAX_MARKS = 8  # in a row, within a web address or before the first word of a sentence
_MAX_ENDING_BYTES = 8
_MAX_ORDINAL_DIGITS = 3  # a longer number is likely a year
_CONTINUATION, _NUMBER, _CAPITAL, _STARTER, _NOTHING = range(5)  # what follows a stop
_NOWHERE = 1 << 40
# Sets of the characters from ! to `, as signed 64-bit masks. A test for a tuple's members would be slow to compile.
_REPEATING = sum(1 << (ord(mark) - 0x21) for mark in "'*-.=_`") - (1 << 64)  # a run of one of these is a token
_ROMAN = sum(1 << (ord(letter) - 0x21) for letter in "ILVX")  # with C, D and M, too many acronyms would be numbers


class Text(NamedTuple):
    """A text with its language's rules. `kinds` has an element for each byte of `data`, and then an `END`."""

    data: Bytes
    kinds: Bytes
    rules: Rules


class Found(NamedTuple):
    """Room for the scanner's results: the tokens' byte offsets, and the first token of each sentence."""

    starts: Ints
    ends: Ints
    sentences: Ints
    sentence_count: Ints  # of one element


@shared_subroutine
def _flags(text: Text, start: int, end: int) -> int:
    """Return what the language's lists say about these bytes."""
    if end - start > text.rules.longest_word:  # hashing each start of a very long word would take quadratic time
        return 0
    code = find_code(text.rules.words, text.data, start, end)
    return i64(text.rules.flags[code]) if code >= 0 else 0


@subroutine
def _skip(kinds: Bytes, at: int, low: int, high: int) -> int:
    """Return the first offset from `at` on whose kind is not from `low` to `high`."""
    while low <= kinds[at] <= high:
        at += 1
    return at


@subroutine
def _next(kinds: Bytes, at: int) -> int:
    """Return the end of the character that starts here."""
    return _skip(kinds, at + 1, EXTEND, EXTEND)


@subroutine
def _run_end(kinds: Bytes, at: int) -> int:
    return _skip(kinds, at, DIGIT, EXTEND)


@shared_subroutine
def _is_one_letter(kinds: Bytes, start: int, end: int) -> bool:
    return bool(UPPER <= kinds[start] <= LOWER and _next(kinds, start) == end)


@shared_subroutine
def _web_address_end(text: Text, at: int) -> int:
    """Return the end of an address that goes on here. It leaves out final marks, except a bracket that it opened."""
    end, marks, depth = at, 0, 0
    while text.kinds[at] > NEWLINE and marks <= _MAX_MARKS:
        byte, kind = text.data[at], text.kinds[at]
        if byte == 0x22 or byte == 0x3C or byte == 0x3E or (byte >= 0x80 and kind < DIGIT):  # also ", < and >
            break
        depth += (byte == 0x28) - (byte == 0x29)
        at, marks = at + 1, marks + 1
        if depth < 0:
            break
        if kind >= DIGIT or kind == SLASH or byte == 0x29:
            end, marks = at, 0
    return end


@subroutine
def _is_address_mark(byte: int) -> bool:
    return byte == 0x2B or byte == 0x2D or byte == 0x2E  # + - .


@subroutine
def _reaches_at_sign(text: Text, start: int) -> bool:
    """Tell whether the part of an e-mail address before the @ starts here."""
    for at in range(start, start + _MAX_ADDRESS_BYTES):
        kind = text.kinds[at]
        if kind == AT:
            return bool(text.kinds[at + 1] >= DIGIT)
        if kind == END or not (kind >= DIGIT or kind == UNDERSCORE or _is_address_mark(text.data[at])):
            break
    return False


@subroutine
def _is_suffix(text: Text, start: int, end: int) -> bool:
    found = _flags(text, start, end) & HYPHEN_SUFFIX
    for at in range(max(start + 2, end - _MAX_ENDING_BYTES), end):
        found |= _flags(text, at, end) & SUFFIX_ENDING
    return found != 0


@subroutine
def _joins(text: Text, start: int, run: int, mark: int, after: int) -> bool:
    """Tell whether the marks from `mark` to `after` join two runs. The first is at `run`, in the word at `start`."""
    kinds = text.kinds
    kind, following, end = kinds[mark], kinds[after], _run_end(kinds, after)
    last = mark - 1
    while kinds[last] == EXTEND and last > run:
        last -= 1
    is_number = kinds[last] == DIGIT and following == DIGIT
    if kind == SOFT or kind == UNDERSCORE or LINK <= kind <= AT:
        return True
    if kind == PERIOD and _next(kinds, mark) < after:  # with a hyphen or an apostrophe after it
        if following == UPPER:  # J.-P.
            return bool(kinds[mark + 1] == HYPHEN and kinds[end] == PERIOD and _is_one_letter(kinds, start, mark))
        return following == LOWER and _flags(text, mark + 1, after) & JOINER != 0 and not _flags(text, mark + 1, end)
    if kind == PERIOD:
        is_dotted = _is_one_letter(kinds, run, mark) and _is_one_letter(kinds, after, end)
        return bool(is_number or following == LOWER or is_dotted or _flags(text, start, end))
    if kind == APOSTROPHE or kind == HYPHEN:
        if _flags(text, mark, end) & CLITIC:
            return False
        if kind == APOSTROPHE:
            return True
        if following == UPPER:
            return not _flags(text, start, mark) & HYPHEN_PREFIX
        return not (is_number or (following == LOWER and kinds[start] == UPPER and _is_suffix(text, after, end)))
    return bool((kind == COMMA and is_number) or (following == LOWER and _flags(text, mark, after) & JOINER))


@subroutine
def _word_end(text: Text, start: int) -> int:
    """Return the end of the word that starts here, without any final period."""
    kinds, run, is_address, is_domain = text.kinds, start, False, False
    while True:
        mark = _run_end(kinds, run)
        kind = kinds[mark]
        if kind <= NEWLINE and kind != SOFT:
            return mark
        after = _skip(kinds, mark, SOFT, SOFT) if kind == SOFT else _next(kinds, mark)
        if kind == SOFT or kind == HYPHEN:  # the word may go on in the next line
            line_end = _skip(kinds, after, SOFT, NEWLINE - 1)
            if kinds[line_end] == NEWLINE:
                after = _skip(kinds, line_end, SOFT, NEWLINE)
        elif kind == PERIOD and (kinds[after] == HYPHEN or kinds[after] == APOSTROPHE):
            after = _next(kinds, after)
        elif (kind == SLASH and is_domain) or (kind == COMMA and kinds[after] == SLASH and kinds[after + 1] == SLASH):
            return _web_address_end(text, mark)
        if kinds[after] < DIGIT or kind == UNSPACED:
            return mark
        if kind == APOSTROPHE:
            if _flags(text, start, after) & ELISION:
                return after
            if mark - 1 > run and _flags(text, mark - 1, _run_end(kinds, after)) & CLITIC:  # n't
                return mark - 1
        if kind == PERIOD and _flags(text, start, mark) & WEB:
            return _web_address_end(text, mark)
        is_address = is_address or _reaches_at_sign(text, mark)
        if not ((is_address and _is_address_mark(text.data[mark])) or _joins(text, start, run, mark, after)):
            return mark
        run, is_domain = after, kind == PERIOD and kinds[after] == LOWER and mark - start > 1 and not is_address


@subroutine
def _marks_end(text: Text, start: int, touches: bool) -> int:
    """Return the end of a token that is no word. `touches` says whether it follows its sentence without a space."""
    kinds, byte = text.kinds, text.data[start]
    kind, end = kinds[start], _next(kinds, start)
    if touches and (kind == APOSTROPHE or kind == HYPHEN) and kinds[end] >= DIGIT:
        clitic_end = _run_end(kinds, end)
        return clitic_end if _flags(text, start, clitic_end) & CLITIC else end
    if kind == UNSPACED or kind == STOP:
        while kinds[end] == kind:
            end = _next(kinds, end)
    elif kind == AT:  # a handle
        while kinds[end] >= DIGIT or kinds[end] == UNDERSCORE:
            end += 1
    elif 0x20 < byte <= 0x60 and _REPEATING >> (byte - 0x21) & 1:
        while kinds[end] == kind and text.data[end] == byte:
            end = _next(kinds, end)
    return end


@subroutine
def _closed(text: Text, at: int) -> int:
    """Return the end of the closing marks and footnote numbers after a stop."""
    kinds = text.kinds
    while True:
        spaced = _skip(kinds, at, SOFT, NEWLINE)
        # Slovak and German close with “, but their writers also open with it, as English does. A word then follows.
        if BRACKET <= kinds[at] <= UNDERSCORE or (
            kinds[spaced] == CLOSING_QUOTE and kinds[_next(kinds, spaced)] < DIGIT
        ):
            at = _next(kinds, spaced)
        elif kinds[at] == OTHER and text.data[at] == 0x5B and kinds[at + 1] == DIGIT:  # [12]
            digits_end = _skip(kinds, at + 1, DIGIT, DIGIT)
            if kinds[digits_end] != BRACKET or digits_end - at > _MAX_MARKS:
                return at
            at = _next(kinds, digits_end)
        else:
            return at


@subroutine
def _what_follows(text: Text, stop_end: int, closed: int) -> int:
    """Rank the first word after a stop and its closing marks."""
    kinds, at, marks = text.kinds, _skip(text.kinds, closed, SOFT, NEWLINE), 0
    if kinds[at] == END:
        return _NOTHING
    is_spaced = at > closed or text.data[stop_end - 1] >= 0x80  # the stops of Chinese, for one, take no space
    while BRACKET <= kinds[at] <= OTHER and kinds[at] != AT and marks < _MAX_MARKS:
        at, marks = _skip(kinds, _next(kinds, at), SOFT, NEWLINE), marks + 1
    kind = kinds[at]
    if kind == LOWER or kind <= STOP:
        return _CAPITAL if marks and is_spaced and PERIOD <= kind <= STOP else _CONTINUATION
    end = _run_end(kinds, at)
    is_initial = kinds[end] == PERIOD and _is_one_letter(kinds, at, end)
    if kind == UPPER and kinds[end] != HYPHEN and not is_initial and _flags(text, at, end) & STARTER:
        return _STARTER
    return _CONTINUATION if not is_spaced else _NUMBER if kind == DIGIT else _CAPITAL


@subroutine
def _period_sort(text: Text, start: int, end: int, starts_sentence: bool) -> int:
    """Return the flag that says how this word treats a period after it, or 0 if it takes none."""
    kinds, last_run, is_roman, is_number = text.kinds, start, True, True
    for at in range(start, end):
        last_run = at + 1 if kinds[at] == PERIOD or (kinds[at] == HYPHEN and last_run == at) else last_run
        is_roman &= 0x20 < text.data[at] <= 0x60 and _ROMAN >> (text.data[at] - 0x21) & 1 != 0
        is_number &= kinds[at] == DIGIT or kinds[at] == PERIOD
    flags, is_short = _flags(text, start, end), end - start <= _MAX_ORDINAL_DIGITS
    if _is_one_letter(kinds, last_run, end) and last_run == start and kinds[start] == UPPER:
        return LIKE_INITIAL
    if flags & (LEADING | FINAL | ABBREVIATION):
        return LEADING if flags & LEADING else FINAL if flags & FINAL else ABBREVIATION
    if _is_one_letter(kinds, last_run, end):
        return LIKE_INITIAL if last_run == start else ABBREVIATION
    if starts_sentence and (is_roman or (is_number and is_short)):  # the number of a section or an item
        return LEADING
    if is_number and text.rules.has_digit_ordinals:
        return LIKE_INITIAL if is_short else DOUBTFUL
    if (is_roman and text.rules.has_roman_ordinals) or flags & LIKE_INITIAL:
        return LIKE_INITIAL
    return DOUBTFUL if flags & DOUBTFUL else flags & BEFORE_NUMBER


@kernel
def scan(text: Text, paragraphs: Ints, paragraph_count: int, found: Found) -> int:
    """Scan the text between the offsets in `paragraphs`, and return the number of tokens."""
    kinds, count, sentence_count = text.kinds, 0, 0
    for paragraph in range(paragraph_count):
        end, limit = i64(paragraphs[paragraph]), paragraphs[paragraph + 1]
        hidden, kinds[limit] = kinds[limit], END
        sentence_end = end
        while True:
            start = _skip(kinds, end, SOFT, NEWLINE)
            kind, starts_sentence = kinds[start], start >= sentence_end
            if kind == END:
                break
            if starts_sentence:
                found.sentences[sentence_count] = count
                sentence_count, sentence_end = sentence_count + 1, _NOWHERE
            end = (
                _word_end(text, start)
                if kind >= DIGIT
                else _marks_end(text, start, start == end and not starts_sentence)
            )
            sort = 0
            if kinds[end] == PERIOD and kind >= DIGIT and not (kinds[end + 1] == PERIOD and kinds[end + 2] == PERIOD):
                sort = _period_sort(text, start, end, starts_sentence)
            if sort or PERIOD <= kind <= STOP:
                stop_end = _next(kinds, end) if sort else end
                closed = _closed(text, stop_end)
                following, needed = _what_follows(text, stop_end, closed), _NUMBER
                if sort & (LEADING | ABBREVIATION | FINAL):
                    end, needed = (
                        stop_end,
                        _CAPITAL if sort == FINAL else _STARTER if sort == ABBREVIATION else _NOTHING,
                    )
                elif sort:
                    # If the word does not keep the period, that is the next token, and ends the sentence.
                    highest, needed = _CAPITAL if sort == LIKE_INITIAL and closed == stop_end else _NUMBER, _NOTHING + 1
                    if following <= highest and (sort != BEFORE_NUMBER or following == _NUMBER):
                        end = stop_end
                if following >= needed:
                    sentence_end = closed
            found.starts[count], found.ends[count], count = start, end, count + 1
        kinds[limit] = hidden
    found.sentences[sentence_count], found.sentence_count[0] = count, sentence_count
    return count
