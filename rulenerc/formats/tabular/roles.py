"""Works out which column of a file holds what: by its title, or else by its first values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

import numpy as np

from rulenerc.corpus.spans import from_tags
from rulenerc.diagnostics import Location, did_you_mean, error
from rulenerc.formats import tags
from rulenerc.formats.detect import FORM_TITLES, NUMBER_WORDS, SENTENCE_TITLES, TAG_TITLES, plain_title
from rulenerc.formats.options import CONLLU_FIELDS
from rulenerc.formats.preprocess.tagset import FEATURE, UPOS

# The roles besides CoNLL-U's columns. `NESTED` holds the entities within those of the column of tags before it.
NER, NESTED, SENTENCE, DOCUMENT, UNUSED = "ner", "nested", "sentence", "document", "_"
HIPE_FLAGS = "flags"  # such as NoSpaceAfter and EndOfSentence
_FIELD_NAMES = (*CONLLU_FIELDS, NER, NESTED, SENTENCE, DOCUMENT)
_ROLES = {
    **{name: name for name in (*_FIELD_NAMES, UNUSED)},
    **dict.fromkeys(FORM_TITLES, "form"),
    **dict.fromkeys(TAG_TITLES, NER),
    **dict.fromkeys(("pos", "postag", "postags"), "xpos"),
    **dict.fromkeys(SENTENCE_TITLES, SENTENCE),
    **dict.fromkeys((noun + end for noun in ("document", "doc") for end in NUMBER_WORDS), DOCUMENT),
}  # fmt: skip
_HIPE_ROLES = {"TOKEN": "form", "NE-COARSE-LIT": NER, "NE-NESTED": NESTED, "MISC": HIPE_FLAGS}
_MIN_ENTITIES = 8  # fewer nested ones may all have their holders' bounds by chance
_WHOLE_NUMBER = re.compile(r"\d{1,8}(?:[.,]0+)?|\d(?:[.,]\d+)?[Ee]\+?0*[0-7]")  # also as spreadsheets restyle it


def is_header(row: list[str], below: list[list[str]]) -> bool:
    """Tell whether a row names the columns: two known ones, or one of the tags in the rows `below`."""
    roles = list(map(_role_of_title, row))
    if any(cell not in ("", UNUSED) and tags.is_tag(cell) for cell in row):
        return False
    if NER in roles and len(row) > 1:
        values = [other[roles.index(NER)] for other in below if len(other) == len(row)]
        if any(map(tags.is_prefixed, values)):
            return True
    return _is_hipe(row) or len(set(roles) - {UNUSED}) > 1


def given(names: Sequence[str]) -> list[str]:
    """Return the roles that `--fields` names."""
    if unknown := [name for name in names if name != UNUSED and plain_title(name) not in _ROLES]:
        hint = did_you_mean(unknown[0], _ROLES, f"the names are {', '.join(_FIELD_NAMES)}, and _ for any other")
        raise error(f"--fields has no name '{unknown[0]}'", hint=hint)
    return _with_form(list(map(_role_of_title, names)))


def named(titles: list[str], columns: list[list[str]], is_conllu_plus: bool) -> list[str]:
    """Return the roles of columns that have titles."""
    if _is_hipe(titles):
        return [_HIPE_ROLES.get(title.upper(), UNUSED) for title in titles]
    roles = [_role_of_title(title.rpartition(":")[2]) for title in titles]
    for column, (title, values) in enumerate(zip(titles, columns, strict=True)):
        role = UNUSED if ":" in title and roles[column] != NER else roles[column]  # another project's: EMMORPH:LEMMA
        if role == UNUSED and holds_tags(values) and not tags.are_chunks(set(values)):
            role = NER
        elif title.lower() in ("tag", "tags", "label", "labels") and values and not _may_hold_tags(values):
            role = "xpos"
        elif role == "id" and not is_conllu_plus and values and _numbers_groups(values):
            role = SENTENCE if SENTENCE not in roles else UNUSED
        elif role == "id" and not is_conllu_plus and _share(values, _WHOLE_NUMBER.fullmatch) < 0.5:
            role = UNUSED
        if role == "xpos" and "upos" not in roles and values and UPOS.issuperset(values):
            role = "upos"
        roles[column] = role
    with_words = [at for at, role in enumerate(roles) if role == UNUSED and _share(columns[at], _has_letters) > 0.5]
    if "form" not in roles and not is_conllu_plus and len(with_words) == 1:
        roles[with_words[0]] = "form"
    may_nest = [bool(re.search(r"(?i)nest|inner|embed|level|\D\d$", title)) for title in titles]
    return _with_nesting(_with_form(roles), columns, may_nest)


def inferred(columns: list[list[str]]) -> list[str]:
    """Return the roles of columns without titles, judging by their values."""
    if not columns[0]:
        return ["form", *[UNUSED] * (len(columns) - 2), NER][: len(columns)]
    roles = _leading_roles(columns)
    forms = columns[len(roles) - 1]
    for values in columns[len(roles) :]:
        role = _role_of(values, forms)
        roles.append(role if role == NER or role not in roles else UNUSED)
    if roles[0] == "id" and len(columns) > 10 and NER not in roles[:10]:  # CoNLL-U, with more columns after it
        roles[:10] = CONLLU_FIELDS
    tagged = [column for column, role in enumerate(roles) if role == NER]
    entities = [column for column in tagged if not tags.are_chunks(set(columns[column]))] or tagged[-1:]
    roles = [UNUSED if role == NER and column not in entities else role for column, role in enumerate(roles)]
    roles = _with_nesting(roles, columns, [True] * len(roles))
    filled = [at for at in entities if not tags.NO_TAG.issuperset(columns[at])] or entities[-1:]
    return [UNUSED if role == NER and column not in filled else role for column, role in enumerate(roles)]


def holds_tags(values: list[str]) -> bool:
    """Tell whether a column's first values are entity tags, in any style."""
    distinct = set(values)
    if _share(values, lambda value: value == "O" or tags.is_prefixed(value)) > 0.8:
        return True
    if _share(values, tags.is_tag_in_any_style) > 0.9 and (
        _share(values, tags.SUFFIXED.fullmatch) > 0.5 * _share(values, lambda value: value not in tags.NO_TAG)
        or any(tags.BRACKETED.fullmatch(value) and "(" in value for value in distinct)
        or "B" in distinct <= {*"BIO"}
    ):
        return True
    if not any(value in ("O", "o") or tags.PREFIXED.fullmatch(value) for value in distinct):
        return False
    if any(map(tags.PREFIXED.fullmatch, distinct)):  # a few strays must not hide a short column
        values = ["O" if value == "0" else value for value in values]
        if "O" in values and _share(values, tags.is_tag) > 0.5:
            return True
    return _share(values, tags.is_tag_in_any_style) > 0.8 or _share(values, "O".__eq__) > 0.3


def _may_hold_tags(values: list[str]) -> bool:
    """Tell entity tags from parts of speech, in a column whose title fits both."""
    return holds_tags(values) or _share(values, lambda value: value in tags.NO_TAG or value.isdecimal()) > 0.6


def _role_of_title(title: str) -> str:
    return _ROLES.get(plain_title(title), UNUSED)


def _is_hipe(titles: list[str]) -> bool:
    return [title.upper() for title in titles[:2]] == ["TOKEN", "NE-COARSE-LIT"]


def _with_form(roles: list[str]) -> list[str]:
    if "form" not in roles:
        raise error("no column is named FORM", Location("", 1), "name them with --fields, as in --fields form,ner")
    return roles


def _share(values: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(count for value, count in Counter(values).items() if test(value)) / max(1, len(values))


def _has_letters(value: str) -> bool:
    return any(map(str.isalpha, value))


def _leading_roles(columns: list[list[str]]) -> list[str]:
    """Return the roles up to that of the forms, before which there may be tags or numbers."""
    if len(columns) > 1 and holds_tags(columns[0]) and not any(map(holds_tags, columns[1:])):
        return [NER, *(["id"] if len(columns) > 2 and _counts_tokens(columns[1]) else []), "form"]
    # The forms come before any tags, so the column before the tags is not one of numbers.
    room = next((at for at in range(1, len(columns)) if holds_tags(columns[at])), len(columns)) - 1
    roles, groups = list[str](), columns[0]
    while len(roles) < min(2, room) and _numbers_groups(groups) and len(set(columns[len(roles) + 1])) > 1:
        roles = [DOCUMENT, SENTENCE][-len(roles) - 1 :]
        has_numbers = all(value.isdecimal() for value in columns[1])
        groups = list(map(" ".join, zip(*columns[:2], strict=True))) if has_numbers else []
    may_count = len(roles) < room or (not roles and len(columns) > 2)
    return [*roles, "id", "form"] if may_count and _counts_tokens(columns[len(roles)]) else [*roles, "form"]


def _numbers_groups(values: list[str]) -> bool:
    """Tell whether each value is a number or a name with one, and stands for one run of several rows."""
    runs = [value for value, _ in groupby(filter(None, values))]
    has_digits = all(re.search(r"\d", value) for value in runs)
    return bool(runs and values[0]) and has_digits and len(set(runs)) == len(runs) <= 2 * len(values) / 3


def _counts_tokens(values: list[str]) -> bool:
    whole = {value: float(value.replace(",", ".")) for value in filter(_WHOLE_NUMBER.fullmatch, set(values))}
    numbers = [whole.get(value, -2) for value in values]
    return sum(number in (before + 1, 0, 1) for before, number in pairwise([-5, *numbers])) > 0.8 * len(numbers)


def _with_nesting(roles: list[str], columns: list[list[str]], may_nest: list[bool]) -> list[str]:
    """Find the columns of tags that go on from the one before them. An empty one counts if it `may_nest`."""
    if NER not in roles or tags.NO_TAG.issuperset(outer := columns[roles.index(NER)]):
        return roles
    for at in range(roles.index(NER) + 1, len(roles)):
        is_empty = tags.NO_TAG.issuperset(columns[at])
        if roles[at] != NER or not (may_nest[at] if is_empty else _is_next_level(columns[at], outer)):
            break
        roles[at] = NESTED
    return roles


def _is_next_level(later_tags: list[str], first_tags: list[str]) -> bool:
    """Tell whether a later column's entities lie within those of the first or, as in LitBank, around them."""
    later, first = _entities(later_tags), _entities(first_tags)
    ends = {start: end for start, end, _ in first}
    around = sum(
        any(ends.get(token, end + 1) <= end and (token, ends[token]) != (start, end) for token in range(start, end))
        for start, end, _ in later
    )
    return (10 * around >= 9 * len(later) and len(later) <= len(first)) or _lies_within(later, first)


def _lies_within(inner: list[tuple[int, int, str]], outer: list[tuple[int, int, str]]) -> bool:
    """Tell nested entities from a second opinion or finer types, which mostly have the same bounds as the first."""
    holders = {token: entity for entity in outer for token in range(entity[0], entity[1])}
    held = [(entity, holder) for entity in inner if (holder := holders.get(entity[0])) and entity[1] <= holder[1]]
    shorter = sum(entity[:2] != holder[:2] for entity, holder in held)
    equal = sum(entity == holder for entity, holder in held)
    same_bounds = len(held) - shorter
    if 2 * same_bounds > len(outer) + shorter or (len(inner) >= _MIN_ENTITIES and 5 * shorter < len(inner)):
        return False
    return 10 * len(held) >= 9 * len(inner) and 4 * equal <= len(inner)


def _entities(values: list[str]) -> list[tuple[int, int, str]]:
    style, codes = tags.style_of(values), np.arange(len(values), dtype=np.int32)
    usual = {value: style.usual(value) or "O" for value in set(values)}
    return from_tags(codes, [usual[value] for value in values], codes[:1]).triples()


def _role_of(values: list[str], forms: list[str]) -> str:
    if holds_tags(values):
        return NER
    pairs = [(value, form) for value, form in zip(values, forms, strict=True) if value not in ("_", "-", "")]
    filled = [value for value, _ in pairs]
    if not filled or _share(filled, str.isdecimal) > 0.9 or set(filled) == {"-X-"}:
        return UNUSED
    if _share(filled, UPOS.__contains__) > 0.9:
        return "upos"
    if _share(filled, lambda value: re.match("Spaces?(After|Before)=|TokenRange=", value)) > 0.5:
        return "misc"
    if _share(filled, lambda value: all(map(FEATURE.fullmatch, value.split("|")))) > 0.9:
        return "misc" if tags.keys_with_tags(map(tags.parsed_items, set(filled))) else "feats"
    alike = [value[:2].lower() == form[:2].lower() for value, form in pairs if _has_letters(form)]
    return "lemma" if 2 * sum(alike) > len(alike) else "xpos" if 2 * len(filled) > len(values) else UNUSED
