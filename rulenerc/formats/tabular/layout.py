"""Finds how a file of columns is laid out: what separates its fields, how many there are, and what each holds."""

from __future__ import annotations

import re
from collections import Counter
from typing import NamedTuple

from rulenerc.diagnostics import Location, error
from rulenerc.formats import tags
from rulenerc.formats.detect import PLUS_HEADER, SENTENCE_TITLES, csv_separator, fields_of, plain_title, token_lines
from rulenerc.formats.detect.foreign import csv_rows
from rulenerc.formats.preprocess.tagset import choose_tagset
from rulenerc.formats.reader import CorpusFile
from rulenerc.formats.tabular import roles as column_roles
from rulenerc.formats.tabular.roles import NER, UNUSED

MAX_COLUMNS = 100
NO_WORD_ID = re.compile(r"\d+[-.][1-9]\d*")  # a multiword token's or an empty node's
SPACED_TAG = re.compile(r"[BIESLUM]-[^\W\d]+(?: +(?:[^\W\d_]{2,}|[&/]))+")  # such as `B-First Name`
_SURVEYED_LINES = 5000
_MAX_TITLE_LINES = 4  # above a header
_CONLL_2012 = (UNUSED, UNUSED, UNUSED, "form", "xpos", *[UNUSED] * 5, NER)  # a column for each predicate follows


class ColumnLayout(NamedTuple):
    """The columns of a file. For CoNLL-2003 the roles are form, xpos, _ and ner, and the titles 1 to 4."""

    roles: tuple[str, ...]  # CoNLL-U's names, or those in `roles.py`
    titles: tuple[str, ...]  # by which `--key` finds a column: its name, or else its number
    prefixed: tuple[bool, ...]  # whether the head shows no bare labels in the column
    blank: tuple[int, ...]  # the columns that may hold tags, though the head shows no entity in any
    separator: str
    header: str  # the line that names the columns, if any
    bare_labels: frozenset[str]  # those seen in a last column whose tags have no B- or I-
    title_lines: tuple[str, ...] = ()  # above the header
    is_csv: bool = False  # whether cells may stand in quotes
    quotes_all: bool = False
    may_start_empty: bool = False  # whether a line's first field is often empty, so that a leading tab counts
    is_ragged: bool = False  # whether some lines have further fields, which are not read
    has_language_prefix: bool = False  # as in WikiANN's `en:Ann`
    ignores_blank_lines: bool = False  # as a column has the sentences' numbers
    labels: tuple[str, ...] = ()  # the tags that the numbers from 0 on stand for
    dashed: tuple[int, ...] = ()  # the columns that have `-` in place of `O`

    def titled(self, key: str) -> int | None:
        """Return the column that a key names, by its title or its number."""
        for column, title in enumerate(self.titles):
            if key.lower() in (title.lower(), title.lower().rpartition(":")[2], str(column + 1)):
                return column
        return None

    def holding(self, role: str) -> list[int]:
        """Return the columns that have this role."""
        return [column for column, held in enumerate(self.roles) if held == role]


def survey(head: str, source: CorpusFile) -> tuple[ColumnLayout, CorpusFile]:
    """Return the layout that a file's head shows, and the file with its tagset."""
    lines, given = token_lines(head, _SURVEYED_LINES, keep_tabs=True), source.read_options.fields
    separator = csv_separator(head, given) if source.format == "token-csv" else ""
    if separator:
        lines = [line for line in lines if line.strip(f'{separator}" ') or '"' * 4 in line]
    rows = _rows(lines, separator)
    header, titles, title_lines = "", list[str](), list[str]()
    if declared := re.search(PLUS_HEADER, head):
        header, titles = declared[0].strip(), declared[1].split()
    elif (at := _header_row(rows)) is not None:
        header, titles, title_lines, rows = lines[at].strip(" \t"), rows[at], lines[:at], rows[at + 1 :]
    elif source.format == "conllup":
        raise error("CoNLL-U Plus starts with '# global.columns = …'", Location("", 1), "or give --from columns")
    elif separator and lines and lines[0].startswith("sep="):  # Excel's note of the separator
        title_lines, rows = lines[:1], rows[1:]
    elif _starts_with_title(rows):
        hint = "remove it if it is a title, or put a row such as word,tag below it"
        raise error("the first row has only one value", Location("", 1), hint, lines[0])
    is_tabbed = not lines or "\t" in lines[-1]
    if not (is_tabbed or separator):
        rows = list(map(_with_whole_label, rows))
    titles = list(given or titles)
    is_conll_2012 = source.format == "conll2012" and not given
    ragged_width = min([len(_CONLL_2012), *map(len, rows)]) if is_conll_2012 else is_tabbed and _ragged_width(rows)
    width = len(titles) or ragged_width or _usual_width(rows)
    if width > MAX_COLUMNS:
        raise error(f"there are more than {MAX_COLUMNS} columns", Location("", 1), "for plain text, give --from text")
    is_ragged = width == ragged_width or source.format == "conll2012"
    rows = [row[:width] for row in rows if len(row) == width or (is_ragged and len(row) > width)]
    rows = [row for row in rows if not NO_WORD_ID.fullmatch(row[0]) and row[0] != "#"] or rows
    columns = [[row[column] for row in rows] for column in range(width)]
    if source.read_options.labels:  # the last column of such numbers holds the tags
        names = {str(number): label for number, label in enumerate(source.read_options.labels)}
        for at in [at for at in range(1, width) if names.keys() >= set(columns[at])][-1:]:
            columns[at] = [names[number] for number in columns[at]]
    if given:
        roles = column_roles.given(given)
    elif is_conll_2012 and "form" in _CONLL_2012[:width]:
        roles = list(_CONLL_2012[:width])
    else:
        roles = column_roles.named(titles, columns, bool(declared)) if titles else column_roles.inferred(columns)
    if not given:
        _check_forms(columns[roles.index("form")], roles.index("form"))
    prefixed = [
        role != NER or tags.style_of(column).scheme != "io" for role, column in zip(roles, columns, strict=True)
    ]
    layout = ColumnLayout(
        tuple(roles),
        tuple(titles or map(str, range(1, width + 1))),
        tuple(prefixed),
        () if titles or is_conll_2012 else _blank_columns(roles, columns),
        separator or ("\t" if is_tabbed or width == 1 else " "),
        header,
        frozenset(() if prefixed[-1] else columns[-1]) - tags.NO_TAG,
        tuple(line.strip(" \t") for line in title_lines),
        is_csv=bool(separator),
        quotes_all=bool(separator and lines) and all(line.endswith('"') for line in lines),
        may_start_empty=is_tabbed and roles[0] != "form" and "" in (*columns[0], *titles[:1]),
        is_ragged=is_ragged,
        ignores_blank_lines=any(plain_title(title) in SENTENCE_TITLES for title in titles),
        labels=source.read_options.labels or (),
        has_language_prefix=_has_language_prefix(columns[roles.index("form")]),
        dashed=tuple(at for at in range(width) if roles[at] == NER and "-" in columns[at] and "O" not in columns[at]),
    )
    described = [column for role in ("upos", "xpos", "feats") for column in layout.holding(role)]
    sample = [[[tag for column in described for tag in row[column].split("|")]] for row in rows[:300]]
    return layout, source._replace(column_titles=layout.titles, tagset=choose_tagset(source.read_options, sample))


def _rows(lines: list[str], csv_separator: str) -> list[list[str]]:
    """Split the lines. Tabs at a line's ends mark empty fields if more lines then agree in their width."""
    if csv_separator:
        cells = (csv_rows(line, csv_separator, 1) or [[""]] for line in lines)
        return [[cell.strip(" ") for cell in row] for (row,) in cells]
    trimmed = [fields_of(line.strip("\t ")) for line in lines]
    if not any(line.startswith("\t") or line.endswith("\t") for line in lines):
        return trimmed
    whole = list(map(fields_of, lines))
    agreeing = [max(Counter(map(len, rows)).values()) for rows in (trimmed, whole)]
    return whole if agreeing[1] > agreeing[0] else trimmed


def _header_row(rows: list[list[str]]) -> int | None:
    """Return the row that names the columns. A few may stand above it, if they hold no tags."""
    for at, row in enumerate(rows[: _MAX_TITLE_LINES + 1]):
        if column_roles.is_header(row, rows[at + 1 :]):
            return at
        if any(cell and tags.is_tag(cell) for cell in row):
            break
    return None


def _starts_with_title(rows: list[list[str]]) -> bool:
    return len(rows) > 2 and len(rows[0]) > 1 and not any(rows[0][1:]) and all(any(row[1:]) for row in rows[1:] if row)


def _with_whole_label(row: list[str]) -> list[str]:
    """Join the words of a last field such as `B-First Name`."""
    for at in range(1, len(row) - 1):
        if row[at][1:2] == "-" and is_spaced_tag(tag := " ".join(row[at:])) and row[at + 1] != row[0]:
            return [*row[:at], tag]
    return row


def is_spaced_tag(value: str) -> bool:
    """Tell a tag whose label has several words from one that other fields follow."""
    return SPACED_TAG.fullmatch(value) is not None and not tags.are_chunks(value.split()[:1])


def _ragged_width(rows: list[list[str]]) -> int:
    """Return the least width if some lines have more fields after their tag, as in MultiNERD; and else 0."""
    rows = [row for row in rows if not row[0].startswith("#")]
    width = min(map(len, rows), default=0)
    longer = [row for row in rows if len(row) > width]
    if width < 2 or not longer or not all(_is_tag(row[width - 1]) for row in longer):
        return 0
    return width if 2 * sum(any(map(_is_tag, row[width:])) for row in longer) < len(longer) else 0


def _is_tag(value: str) -> bool:
    return value == "O" or (tags.is_prefixed(value) and " " not in value)


def _check_forms(forms: list[str], column: int) -> None:
    """Refuse a column that was taken for the tokens, if it cannot be theirs."""
    has_tags = forms.count("O") > (0 if any(map(tags.is_prefixed, forms)) else 2)
    are_tags = has_tags and 10 * sum(map(tags.is_tag, forms)) > 9 * len(forms)
    if are_tags or 2 * forms.count("") > len(forms):
        message = f"column {column + 1} should contain the tokens, but {'has tags' if are_tags else 'is mostly empty'}"
        raise error(message, Location("", 1), "name the columns with --fields, as in --fields _,form,ner")


def _has_language_prefix(forms: list[str]) -> bool:
    prefixed = sum(map(bool, map(re.compile(r"[a-z]{2,6}(?:-[a-z-]{1,9})?:(?!//.).").match, forms)))
    return len(forms) > 1 and 20 * prefixed > 19 * len(forms)


def _blank_columns(roles: list[str], columns: list[list[str]]) -> tuple[int, ...]:
    blank = [at for at, role in enumerate(roles) if role in (NER, UNUSED) and tags.NO_TAG.issuperset(columns[at])]
    if any(role == NER and at not in blank for at, role in enumerate(roles)):
        return ()
    return tuple(at for at in blank if at == len(roles) - 1 or "O" in columns[at])


def _usual_width(rows: list[list[str]]) -> int:
    """Return the commonest number of fields. Of equals the lowest wins, as a token with a space adds one."""
    counts = Counter(map(len, rows))
    return max(sorted(counts), key=counts.__getitem__, default=2)
