"""Works out which column of a file holds what: from `--fields`, from a header, or else from the values in its head."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.formats import tags
from rulenerc.formats.detect import PLUS_HEADER, fields_of, token_lines
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.preprocess.tagset import FEATURE, UPOS, choose_tagset
from rulenerc.formats.reader import CorpusFile

NER, UNUSED = "ner", "_"
MAX_COLUMNS = 100
NO_WORD_ID = re.compile(r"\d+[-.][1-9]\d*")  # a multiword token's or an empty node's
_WHOLE_NUMBER = re.compile(r"\d{1,8}(?:[.,]0+)?|\d(?:[.,]\d+)?[Ee]\+?0*[0-7]")  # also as spreadsheets restyle it
_SURVEYED_LINES = 5000
_ROLES = {name: name for name in (*CONLLU_FIELDS, NER, UNUSED)} | {
    "word": "form", "words": "form", "token": "form", "tokens": "form", "pos": "xpos",
    "ne": NER, "tag": NER, "tags": NER, "label": NER, "labels": NER, "entity": NER, "ner_tags": NER,
}  # fmt: skip


class ColumnLayout(NamedTuple):
    """The columns of a file. For CoNLL-2003 the roles are form, xpos, _ and ner, and the titles 1 to 4."""

    roles: tuple[str, ...]  # CoNLL-U's names, `ner` or `_`
    titles: tuple[str, ...]  # by which `--key` finds a column: its name, or else its number
    prefixed: tuple[bool, ...]  # whether the head shows no bare labels in the column
    blank: tuple[int, ...]  # the columns that may hold tags, though the head shows no entity in any
    separator: str
    header: str  # the line that names the columns, if any
    bare_labels: frozenset[str]  # those seen in a last column whose tags have no B- or I-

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
    lines = token_lines(head, _SURVEYED_LINES)
    rows, header, titles = list(map(fields_of, lines)), "", list[str]()
    if declared := re.search(PLUS_HEADER, head):
        header, titles = declared[0].strip(), declared[1].split()
    elif rows and _is_header(rows[0]):
        header, titles = lines[0], rows.pop(0)
    elif source.format == "conllup":
        raise error("CoNLL-U Plus starts with '# global.columns = …'", Location("", 1), "or give --from columns")
    titles = list(source.read_options.fields or titles)
    width = len(titles) or _usual_width(rows)
    if width > MAX_COLUMNS:
        raise error(f"there are more than {MAX_COLUMNS} columns", Location("", 1), "for raw text, give --from text")
    rows = [row for row in rows if len(row) == width]
    if width > 1 and len(rows) > 1 and all(re.fullmatch('".+"', row[-1]) for row in rows):
        raise error("the fields stand in quotes", Location("", 1), "save the file with tabs and without quoting")
    rows = [row for row in rows if not NO_WORD_ID.fullmatch(row[0])] or rows
    columns = [[row[column] for row in rows] for column in range(width)]
    roles = _named(titles, columns, source) if titles else _inferred(columns)
    prefixed = [
        role != NER or tags.style_of(column).scheme != "io" for role, column in zip(roles, columns, strict=True)
    ]
    layout = ColumnLayout(
        tuple(roles),
        tuple(titles or map(str, range(1, width + 1))),
        tuple(prefixed),
        () if titles else _blank_columns(roles, columns),
        " " if width > 1 and lines and "\t" not in lines[-1] else "\t",
        header,
        frozenset(() if prefixed[-1] else columns[-1]) - tags.NO_TAG,
    )
    described = [column for role in ("upos", "xpos", "feats") for column in layout.holding(role)]
    sample = [[[tag for column in described for tag in row[column].split("|")]] for row in rows[:300]]
    return layout, source._replace(column_titles=layout.titles, tagset=choose_tagset(source.read_options, sample))


def _blank_columns(roles: list[str], columns: list[list[str]]) -> tuple[int, ...]:
    blank = [at for at, role in enumerate(roles) if role in (NER, UNUSED) and tags.NO_TAG.issuperset(columns[at])]
    if any(role == NER and at not in blank for at, role in enumerate(roles)):
        return ()
    return tuple(at for at in blank if at == len(roles) - 1 or "O" in columns[at])


def _is_header(row: list[str]) -> bool:
    roles = [_ROLES.get(title.lower(), UNUSED) for title in row]
    return "form" in roles and len(set(roles) - {UNUSED}) > 1 and not any(map(tags.is_tag, row))


def _usual_width(rows: list[list[str]]) -> int:
    """Return the commonest number of fields. Of equals the lowest wins, as a token with a space adds one."""
    counts = Counter(map(len, rows))
    return max(sorted(counts), key=counts.__getitem__, default=2)


def _named(titles: list[str], columns: list[list[str]], source: CorpusFile) -> list[str]:
    """Return the roles of columns that have titles."""
    roles = [_ROLES.get(title.lower().rpartition(":")[2], UNUSED) for title in titles]
    if source.read_options.fields and (unknown := [title for title in titles if title.lower() not in _ROLES]):
        hint = did_you_mean(
            unknown[0], _ROLES, f"the names are {', '.join((*CONLLU_FIELDS, NER))}, and _ for any other"
        )
        raise error(f"--fields has no name '{unknown[0]}'", hint=hint)
    if "form" not in roles:
        raise error("no column is named FORM", Location("", 1), "name them with --fields, as in --fields form,ner")
    if source.read_options.fields:
        return roles
    for column, title in enumerate(titles):
        values = columns[column]
        if ":" in title and roles[column] != NER:  # another project's, such as EMMORPH:LEMMA
            roles[column] = UNUSED
        if roles[column] == UNUSED and _holds_tags(values) and not tags.are_chunks(values):
            roles[column] = NER
        elif title.lower() in ("tag", "tags", "label", "labels") and values and not _holds_tags(values):
            roles[column] = "xpos"
        if roles[column] == "xpos" and "upos" not in roles and values and UPOS.issuperset(values):
            roles[column] = "upos"
    return roles


def _share(values: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(count for value, count in Counter(values).items() if test(value)) / max(1, len(values))


def _holds_tags(values: list[str]) -> bool:
    if _share(values, lambda value: value == "O" or tags.is_prefixed(value)) > 0.8:
        return True
    if not any(value in ("O", "o") or tags.PREFIXED.fullmatch(value) for value in set(values)):
        return False
    if any(map(tags.PREFIXED.fullmatch, set(values))):  # a few strays must not hide a short column
        values = ["O" if value == "0" else value for value in values]
        if "O" in values and _share(values, tags.is_tag) > 0.5:
            return True
    return _share(values, tags.is_tag) > 0.8 or (_share(values, "O".__eq__) > 0.3 and _share(values, str.isupper) > 0.5)


def _inferred(columns: list[list[str]]) -> list[str]:
    """Return the roles of columns without titles, judging by their values."""
    if not columns[0]:
        return ["form", *[UNUSED] * (len(columns) - 2), NER][: len(columns)]
    whole = {value: float(value.replace(",", ".")) for value in filter(_WHOLE_NUMBER.fullmatch, set(columns[0]))}
    numbers = [whole.get(value, -2) for value in columns[0]]
    counting = sum(number in (before + 1, 0, 1) for before, number in zip([-5, *numbers], numbers, strict=False))
    numbered = len(columns) > 1 and counting > 0.8 * len(numbers) and (len(columns) > 2 or not _holds_tags(columns[1]))
    roles = ["id", "form"] if numbered else ["form"]
    forms = columns[len(roles) - 1]
    for values in columns[len(roles) :]:
        role = _role_of(values, forms)
        roles.append(role if role == NER or role not in roles else UNUSED)
    if numbered and len(columns) > 10 and NER not in roles[:10]:  # CoNLL-U, with more columns after it
        roles[:10] = CONLLU_FIELDS
    tagged = [column for column, role in enumerate(roles) if role == NER]
    entities = [column for column in tagged if not tags.are_chunks(columns[column])] or tagged[-1:]
    filled = [column for column in entities if not tags.NO_TAG.issuperset(columns[column])] or entities[-1:]
    return [UNUSED if role == NER and column not in filled else role for column, role in enumerate(roles)]


def _role_of(values: list[str], forms: list[str]) -> str:
    if _holds_tags(values):
        return NER
    pairs = [(value, form) for value, form in zip(values, forms, strict=True) if value not in ("_", "-")]
    filled = [value for value, _ in pairs]
    if not filled or _share(filled, str.isdecimal) > 0.9:
        return UNUSED
    if _share(filled, UPOS.__contains__) > 0.9:
        return "upos"
    if _share(filled, lambda value: re.match("Spaces?(After|Before)=|TokenRange=", value)) > 0.5:
        return "misc"
    if _share(filled, lambda value: all(map(FEATURE.fullmatch, value.split("|")))) > 0.9:
        return "misc" if tags.keys_with_tags(map(tags.parsed_items, set(filled))) else "feats"
    alike = [value[:2].lower() == form[:2].lower() for value, form in pairs if any(map(str.isalpha, form))]
    return "lemma" if 2 * sum(alike) > len(alike) else "xpos" if 2 * len(filled) > len(values) else UNUSED
