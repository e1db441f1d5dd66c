"""Recognizes a file's format from its head.

Most formats are known by the magic bytes, the pair of files or the sign in their entry of the registry. Column files
have no sign, and are known by lines that agree in their fields and have entity tags. Prose comes last: it is what
remains after `foreign.py` has refused all that looks like markup, data or a table.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice, zip_longest
from pathlib import Path

from rulenerc.formats.detect import foreign
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.preprocess.tagset import UPOS, choose_tagset
from rulenerc.formats.registry import FORMATS, load
from rulenerc.formats.tags import BRACKETED, PREFIXED, SUFFIXED, is_prefixed

DOCSTART = r"(?:\d+[ \t]+)?(?:(?i:-+docstart-*|docstart-+)|DOCSTART)(?!\S)"
PLUS_HEADER = r"(?im)^[ \t]*#[ \t\xa0]*global\.columns[ \t\xa0]*=(.*)"
SECTION_MARK = r'"?</?[A-Z]{2,}>[",;\t]*'  # alone in a row, as FiNER's <HEADLINE> and <BODY> are
# The titles of columns, as `plain_title` gives them.
FORM_TITLES = ("form", "word", "words", "token", "tokens", "wordform")
TAG_TITLES = (
    "ner", "ne", "tag", "tags", "label", "labels", "entity", "entities", "nertag", "nertags", "nerlabel", "netag",
    "bio", "iob", "iob2", "biotag", "iobtag", "entitytag",
)  # fmt: skip
NUMBER_WORDS = ("", "id", "idx", "index", "no", "nr", "num", "number")
SENTENCE_TITLES = tuple(noun + word for noun in ("sentence", "sent") for word in NUMBER_WORDS)
_NOT_A_TOKEN = re.compile(rf"#(?!\S*\t|[,;|])|{DOCSTART}|</?(?:s|p|doc|text)\b[^\t]*>$|{SECTION_MARK}$")
_NUMBERED = re.compile(r"\d+(?:[-.]\d+)?[ \t]")
_SURVEYED_LINES = 300
_MIN_ROWS = 10  # fewer lines may be alike by chance
_MAX_TOKEN_LENGTH = 25  # of most tokens in a list; lines of Chinese or Thai prose have no spaces either
# Unlike `o`, `e-mail` and `U-turn`.
_UNMISTAKABLE_TAG = r"O|[BI][-_][^\W\d].*|[ESLUM][-_][A-Z][A-Z_.-]*|[A-Z]{2,}[-_][BI]|\([A-Z_]+\*"
# Unlike `O`, `B-vitamin` and `U-BOAT`, which are tags only among others.
_SELF_EVIDENT_TAG = r"[BIS][-_][A-Z].*|[A-Z]{2,}[-_][BI]|\([A-Z_]+\*"
_MAX_WORDS_IN_ROW = 3  # with lower-case letters, such as a form, a lemma and a relation
_WORD_WITH_PUNCTUATION = r'.*\w[,;:!?")]+\.?|.*\w{4}\.+|["(]\w.*|.+[。，、！？；।].*|.*[。！？].+|.{3,}[!?]'


def is_binary(data: bytes) -> bool:
    """Tell whether the data starts like a file in one of the binary formats."""
    return any(data.startswith(format.magic) for format in FORMATS.values())


def main_file(path: str) -> str:
    """Return the file that this one is the companion of, as `a.txt` is of brat's `a.ann`, or else the path itself."""
    for format in FORMATS.values():
        if format.companion and path.endswith(format.companion):
            main = path.removesuffix(format.companion) + format.suffix
            if Path(main).is_file():
                return main
    return path


def token_lines(head: str, limit: int = _SURVEYED_LINES, keep_tabs: bool = False) -> list[str]:
    """Return the first lines that are not blank, comments, document marks or markup, without the space around them."""
    lines = (line[0] for line in re.finditer(r".+", head))
    kept = (line for line in lines if (text := line.strip()) and not _NOT_A_TOKEN.match(text))
    return [line.strip(" \r") if keep_tabs else line.strip() for line in islice(kept, limit)]


def plain_title(title: str) -> str:
    """Return a column's title in lower case and without signs, so that `Sentence #` and `sentence` are one."""
    return re.sub(r"[\W_]+", "", title.lower())


def fields_of(line: str) -> list[str]:
    """Split a line at its tabs or, if it has none, at its spaces."""
    if " " not in line:
        return line.split("\t")
    if "\t" in line:
        return [field.strip(" ") for field in line.split("\t")]
    return re.split(" +", line) if "  " in line else line.split(" ")


def detect(data: bytes, head: str, path: str, read_options: ReadOptions = ReadOptions()) -> str:  # noqa: B008
    """Return the name of a file's format, or refuse the file.

    `data` is its first bytes, and `head` their whole lines as text.
    """
    fields = read_options.fields
    for format in FORMATS.values():
        if data.startswith(format.magic):
            return format.name
    for format in FORMATS.values():
        if format.companion and not fields and main_file(path).endswith(format.suffix):
            return format.name
    if fields:
        foreign.refuse_binary(data, path)
        return "token-csv" if _token_csv_separator(head, fields) else "columns"
    lines = token_lines(head)
    rows = list(map(fields_of, lines))
    width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    numbered = 2 * sum(bool(_NUMBERED.match(line)) for line in lines) > len(lines)
    tabbed = 2 * sum("\t" in line for line in lines) > len(lines)
    comments = head[: head.find(lines[0])] if lines else head
    if "global.columns" in comments.lower() and re.search(PLUS_HEADER, comments):
        return "conllup"
    has_ten_fields = numbered and width == 10 and (tabbed or 2 * sum("_" in row for row in rows) > len(rows))
    if has_ten_fields and "#format" not in comments.lower():  # asked first, which spares compiling the signs
        return "columns" if _have_tags([row[:-1] for row in rows]) else "conllu"
    if name := _by_sign(head, path, read_options, certain=True):
        return name
    foreign.refuse_binary(data, path)
    is_prose = not tabbed and len(rows) >= _MIN_ROWS and 3 * agreeing < len(rows)  # which spares a look at each word
    tagged = (not is_prose and _have_tags(rows) and (tabbed or not _may_be_prose(rows, agreeing))) or _start_with_tags(
        rows, tabbed
    )
    is_csv = _token_csv_separator(head, None)
    clearly_columns = is_csv or (tagged and (tabbed or agreeing == len(rows) > 2))
    if not clearly_columns and (name := _by_sign(head, path, read_options, certain=False)):
        return name
    if is_csv or tagged:
        return "token-csv" if is_csv else "columns"
    if tag_sign(head):
        return "tagged-text"
    foreign.refuse_unknown(head, path)
    if re.search(r"(?i)\.conll[ux](?:\.gz)?$", path) or (numbered and tabbed and (width > 7 or agreeing < len(rows))):
        return "conllu"  # a broken one, whose reader names the fault
    if not rows:
        if re.search(DOCSTART, head):
            return "columns"
        return "text" if re.match(r"\s*(?:#(?!(?: *[^\s=]++){1,2}+ *=| *newdoc)|<[A-Z])", head) else "conllu"
    is_regular = 10 * agreeing >= 9 * len(rows)
    is_vertical = is_regular and (_is_vertical(rows, width, tabbed) or (width > 1 and read_options.labels))
    if is_vertical or (tabbed and any(map(_names_token_columns, rows[:5]))):
        return "columns"
    foreign.refuse_as_prose(tabbed and is_regular and len(rows) > 1, path)
    return "text"


def _by_sign(head: str, path: str, read_options: ReadOptions, certain: bool) -> str:
    """Return the first format with a certain sign, or else with an uncertain one, that the head has."""
    for format in FORMATS.values():
        if format.sign_has and not any(character in head for character in format.sign_has):
            continue
        is_asked_for = format.name == "text-csv" and read_options.text_key  # which may name any column
        find = re.search if re.search(format.sign_needs, head) else re.match
        has_sign = format.sign and format.sign_is_certain == certain and (is_asked_for or find(format.sign, head))
        if has_sign and (not format.recognizer or load(format.recognizer)(head, path, read_options)):
            return format.name
    return ""


def csv_separator(head: str, fields: tuple[str, ...] | None) -> str:
    """Return what separates the cells in CSV with a token in each row."""
    return _token_csv_separator(head, fields) or max(",;\t", key=head.lstrip().partition("\n")[0].count)


def _token_csv_separator(head: str, fields: tuple[str, ...] | None) -> str:
    """Return the separator if the head is CSV with a token in each row, and else nothing."""
    lines = (
        [] if head.lstrip().startswith(("@", "%")) and "@data" in head.lower() else token_lines(head, keep_tabs=True)
    )
    for separator in "\t,;|":
        if 3 * sum(separator in line for line in lines) < max(1, 2 * len(lines)):
            continue
        if separator == "\t" and not _has_quoted_cells(head, lines):
            return ""
        rows = [[cell.strip() for cell in row] for line in lines for row in foreign.csv_rows(line, separator, 1)]
        width, agreeing = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
        if width < 2 or 3 * agreeing < 2 * len(rows):
            continue
        body = [row for row in rows if len(row) == width]
        is_spaced = 2 * sum(any(" " in cell and not cell.startswith("Sentence") for cell in row) for row in body[1:])
        if fields and width == len(fields):
            return separator
        if not fields and is_spaced < len(body) and _is_token_table(body):
            return separator
    return ""


def _has_quoted_cells(head: str, lines: list[str]) -> bool:
    """Tell tab-separated CSV, which doubles each quote in a cell, from columns in which a quote is just a character."""
    if len(lines) > 1 and all(re.fullmatch('".*"', line.rpartition("\t")[2]) for line in lines[1:]):
        return True
    if '""' not in head:
        return False
    cells = [cell for line in head.split("\n") if '"' in line for cell in line.rstrip().split("\t") if '"' in cell]
    return all(re.fullmatch(r'"(?:[^"]|"")+"', cell) for cell in cells)


def _is_token_table(rows: list[list[str]]) -> bool:
    if any(map(_names_token_columns, rows[:5])):
        return not any(cell.startswith("[") and cell.endswith("]") for cell in rows[-1])  # lists of a sentence's
    has_tag = any(re.fullmatch(_UNMISTAKABLE_TAG, cell) for row in rows for cell in row)
    return has_tag and len(rows) > 1 and (_have_tags(rows) or _start_with_tags(rows, True))


def _names_token_columns(row: list[str]) -> bool:
    titles = set(map(plain_title, row))
    return bool(titles.intersection(FORM_TITLES) and titles.intersection((*TAG_TITLES, *SENTENCE_TITLES, "pos")))


def tag_sign(head: str) -> str:
    """Return the `|` or `/` that joins nearly every word to an entity tag, as in `Ann|B-PER`; or else nothing."""
    signs = [sign for sign in "|/" if head.count(sign, 0, 5000) > 1]
    words = re.findall(r"[^\0- ]+", head[:5000])[:_SURVEYED_LINES] if signs else []
    for sign in signs:
        found = [word.rpartition(sign)[2] for word in words if sign in word[1:]]
        tagged = sum(bool(re.fullmatch(_UNMISTAKABLE_TAG, tag)) for tag in found)
        if 10 * len(found) >= 8 * len(words) and len(found) > 1 and 3 * tagged > len(found):
            return sign
    return ""


def _is_like_tag(field: str) -> bool:
    if field[:1] == "(":
        return BRACKETED.fullmatch(field) is not None
    if field in ("O", "o") or is_prefixed(field) or PREFIXED.fullmatch(field):
        return True
    return field[-2:-1] in ("-", "_") and SUFFIXED.fullmatch(field) is not None


def _count_tags(values: Counter[str]) -> int:
    """Count the tags in a column. `B`, `*` and `-` count only beside the tags of a scheme that has them."""
    found = set(filter(_is_like_tag, values))
    if "O" in found:
        found.update("BIES")
    elif any(tag.startswith("(") for tag in found):
        found.update(("*", "*)"))
    elif any(tag.endswith(("_B", "-B")) for tag in found):
        found.add("-")
    return sum(values[tag] for tag in found)


def _have_tags(rows: list[list[str]]) -> bool:
    """Tell whether most rows have an entity tag in one place, counted from their end or, if that fails, their start."""
    from_end = zip_longest(*(row[:0:-1] for row in rows), fillvalue="")
    count = max((_count_tags(Counter(column)) for column in from_end), default=0)
    if 2 * count > len(rows) or (count > 0 and all(row[-1].isupper() and len(row) == 2 for row in rows)):
        return True
    if len(set(map(len, rows))) == 1:  # bare labels, in a text that is full of names
        return 3 * sum(row[-1] == "O" for row in rows) > len(rows) >= _MIN_ROWS and len(rows[0]) > 1
    from_start = zip(*(row[1:] for row in rows), strict=False)
    return any(10 * _count_tags(Counter(column)) > 9 * len(rows) for column in from_start)


def _start_with_tags(rows: list[list[str]], tabbed: bool) -> bool:
    """Tell whether each row is a tag and a word, as in the MIT corpora. A poem may start each line with `O`, too."""
    firsts = [row[0] for row in rows if len(row) == 2 and _is_like_tag(row[0])]
    evidence = _UNMISTAKABLE_TAG if tabbed or "O" in firsts else _SELF_EVIDENT_TAG
    has_entity = any(tag != "O" and re.fullmatch(evidence, tag) for tag in firsts)
    return 3 * len(firsts) > 2 * len(rows) and (has_entity or (tabbed and "O" in firsts))


def _may_be_prose(rows: list[list[str]], agreeing: int) -> bool:
    """Tell whether lines split at spaces, of which `agreeing` are equally wide, have words like tags by chance."""
    fields = {field for row in rows for field in row[1:]}
    is_evident = any(re.fullmatch(_SELF_EVIDENT_TAG, field) for field in fields)
    is_table = agreeing == len(rows) > 1 and is_evident if len(rows) < _MIN_ROWS else 2 * agreeing > len(rows)
    if not is_table and 2 * sum(_count_words(row) > _MAX_WORDS_IN_ROW for row in rows) >= len(rows):
        return True
    if len(rows) < 3 and any(len(row) > 2 and not _is_tagged_token(row) for row in rows):
        return True
    if len(rows) < _MIN_ROWS and (2 * agreeing < len(rows) or (agreeing < len(rows) and "O" not in fields)):
        return True
    in_lower_case = "o" in fields and (len(rows) >= _MIN_ROWS or any(tag[:2] in ("b-", "i-") for tag in fields))
    tags = {field for field in fields if re.fullmatch(_UNMISTAKABLE_TAG, field)}
    if in_lower_case or is_evident or len(rows) >= _MIN_ROWS:
        return not (in_lower_case or tags)
    if "O" not in tags:
        return not any(tag[0] == "I" and f"B{tag[1:]}" in tags for tag in tags)
    return len(tags) == 1 and not _have_bare_tags(rows)


def _count_words(row: list[str]) -> int:
    return sum(field != field.upper() and not _is_like_tag(field) for field in row)


def _have_bare_tags(rows: list[list[str]]) -> bool:
    """Tell whether a few rows, in which no tag has a type, are tagged. `Plan B` above `Plan O` is not."""
    lasts = [row[-1] for row in rows]
    if len(rows) < 3:
        return set(lasts) == {"O"} and all(len(row) == 2 or _count_words(row) < 3 for row in rows)
    if "O" in lasts and not set(lasts) <= set("BIESO"):  # bare labels
        return all(len(row) == 2 or row[-1].isupper() for row in rows)
    columns = zip(*(row[:0:-1] for row in rows), strict=False)
    return any(re.fullmatch("(?:O|S|BI*E?)+", "".join(column)) for column in columns)


def _is_tagged_token(row: list[str]) -> bool:
    """Tell `Ann NNP O` and `New York B-LOC` from `Take vitamin O`."""
    clear = [field for field in row[1:] if re.fullmatch(_UNMISTAKABLE_TAG, field) and field != "O"]
    return bool(clear) or sum(not any(map(str.islower, field)) for field in row[1:]) > 1


def _are_parts_of_speech(column: tuple[str, ...]) -> bool:
    codes = set(column)
    if not "".join(codes).isupper() or len(codes) < 2:
        return False
    repeated = len(column) >= _MIN_ROWS and 2 * len(codes) <= len(column)
    return repeated or codes <= UPOS or choose_tagset(ReadOptions(), [[[code]] for code in column]) is not None


def _is_vertical(rows: list[list[str]], width: int, tabbed: bool) -> bool:
    """Tell whether lines of equal width without entity tags hold a token each."""
    if tabbed:
        return 2 * sum(" " not in "".join(row[:2]) for row in rows) > len(rows)
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))[1:]
    if width == 1:  # in a list of tokens, punctuation has lines of its own
        attached = sum(bool(re.fullmatch(_WORD_WITH_PUNCTUATION, row[0])) for row in rows)
        is_short = 2 * sum(len(row[0]) <= _MAX_TOKEN_LENGTH for row in rows) > len(rows)
        return len(rows) > 2 and is_short and attached <= sum(row[0] in tuple(".,;:!?。，") for row in rows)
    return len(rows) > 2 and any(map(_are_parts_of_speech, columns))
