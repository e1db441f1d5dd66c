"""Finds which elements of a file of inline markup are entities, and prints new ones in the same style.

In `<doc><item>Take <DRUG>aspirin</DRUG> daily.</item></doc>`, `DRUG` is an entity, since it has text beside it.
The file's head decides this once for each name, so that the answer does not depend on where the file is cut.
"""

from __future__ import annotations

import html
import re
from collections.abc import Mapping

from rulenerc.formats.text.markup import as_name, attributes_of

_ABOUT = ("DOCNO", "DOCID", "DOCTYPE", "DATE_TIME", "STORYID", "DD")  # elements whose content is no text
# Finds the same as `MARKUP`, which also takes a tag apart, in less time.
WHOLE_TAG = re.compile(
    r"(<(?:" + "".join(rf"(?i:{name}\b[^<>]*>[^<]*</{name}>)|" for name in _ABOUT)
    + r"(?:/?[^\W\d_]|[!?])[^<>]*>)|&#?\w{1,30};)"
)  # fmt: skip
MARKUP = re.compile(
    rf"<(?P<about>{'|'.join(_ABOUT)})\b[^<>]*>(?P<value>[^<]*)</(?P=about)>"
    r"|<(?P<closes>/|e_(?=(?:ena|ti|nu)mex))?(?:b_(?=(?:ena|ti|nu)mex))?"
    r"(?P<name>[^\W\d_][\w:.-]*+)(?P<attributes>[^<>]*)>|<[!?][^<>]*>|(?P<sign>&#?\w{1,30};)",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""\s(?P<name>[\w:.-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S+))""")
TYPED = ("ENAMEX", "TIMEX", "NUMEX")
WITHIN_SENTENCES = frozenset("A B I U EM STRONG SPAN HI SUB SUP FONT SMALL BIG CODE CITE ABBR MARK COREF W".split())  # noqa: SIM905
_USUAL = ("PER", "PERSON", "LOC", "LOCATION", "ORG", "ORGANIZATION", "MISC")
_MUC_ATTRIBUTES = ("STATUS", "ALT", "ID", "S_OFF", "E_OFF")
_STRUCTURE = WITHIN_SENTENCES | frozenset(
    """DOC DOCUMENT CORPUS TEXT TXT BODY HEAD HEADER HEADLINE HL DATELINE SLUG PREAMBLE TRAILER TURN ANNOTATION SECTION
    P S SENT SENTENCE PARAGRAPH DIV BR HR IMG H1 H2 H3 H4 H5 H6 UL OL LI TABLE TR TD TH HTML NOTE""".split()  # noqa: SIM905
)
_ELEMENT_OF = dict.fromkeys(("DATE", "TIME", "DURATION"), "TIMEX") | dict.fromkeys(
    ("MONEY", "PERCENT", "CARDINAL", "MEASURE"), "NUMEX"
)


class InlineStyle:
    """How a file marks its entities. An empty head gives MUC's style."""

    def __init__(self, head: str = "") -> None:
        self._is_ieer = bool(re.search("(?i)<b_(?:ena|ti|nu)mex|<IEER", head))
        self._is_muc = self._is_ieer or bool(re.search(r"(?i)<(?:ena|ti|nu)mex\s", head))
        self._verdicts, first = _survey(head, self._is_muc)
        self._is_muc |= first is None
        self._typed = first["name"] if first and attribute(first, "type") else ""  # as in <ne type="PER">

    def is_entity(self, name: str) -> bool:
        """Tell whether elements of this name, in capitals, are entities."""
        return name in TYPED or name in _USUAL or self._verdicts.get(name, not self._is_muc and name not in _STRUCTURE)

    def tags(self, label: str, fields: Mapping[str, str] = {}) -> tuple[str, str]:
        """Return the opening and the closing tag of a new entity."""
        name, value, rest = _ELEMENT_OF.get(label, "ENAMEX"), html.escape(label), attributes_for(fields)
        if self._is_ieer:
            return f'<b_{name.lower()} type="{value}"{rest}>', f"<e_{name.lower()}>"
        if self._typed and not self._is_muc:
            return f'<{self._typed} type="{value}"{rest}>', f"</{self._typed}>"
        tag = MARKUP.fullmatch(f"<{label}>")
        if not self._is_muc and tag and tag["name"] and label_of(tag) == label and self.is_entity(label.upper()):
            return f"<{label}{rest}>", f"</{label}>"
        return f'<{name} TYPE="{value}"{rest}>', f"</{name}>"

    def relabelled(self, opening: re.Match[str], closing: re.Match[str], label: str) -> list[tuple[int, int, str]]:
        """Return the edits that change an entity's label. Its other attributes stay."""
        found, name = find_attribute(opening, "type"), opening["name"].upper()
        if found is None or name in _USUAL:
            new_opening, new_closing = self.tags(label)
            rest = opening["attributes"] if found is None else ""
            return [(*opening.span(), f"{new_opening[:-1]}{rest}>"), (*closing.span(), new_closing)]
        value, element = html.escape(label), _ELEMENT_OF.get(label, "ENAMEX")
        needs_quotes = found[4] is not None and not label.isalnum()
        edits = [(*found.span(found.lastindex or 0), f'"{value}"' if needs_quotes else value)]
        if name in TYPED and element != name:
            edits += [
                (*tag.span("name"), element.lower() if tag["name"].islower() else element) for tag in (opening, closing)
            ]
        return edits


def label_of(tag: re.Match[str]) -> str:
    """Return the label that an entity's opening tag gives, or an empty string."""
    name = tag["name"].upper()
    return name if name in _USUAL else attribute(tag, "type") or ("" if name in TYPED else tag["name"])


def fields_of(tag: re.Match[str]) -> dict[str, str]:
    """Return an entity's fields, which are its attributes apart from the type and MUC's own."""
    found = ((each["name"], _value(each)) for each in _ATTRIBUTE.finditer(tag["attributes"]))
    return {name: value for name, value in found if value and name.lower() != "type" and name not in _MUC_ATTRIBUTES}


def attributes_for(fields: Mapping[str, str]) -> str:
    """Return the attributes that hold these fields."""
    return attributes_of({as_name(name): value for name, value in fields.items()}) if fields else ""


def find_attribute(tag: re.Match[str], name: str) -> re.Match[str] | None:
    """Find an attribute in any letter case. The match's offsets are those of the tag's own text."""
    found = _ATTRIBUTE.finditer(tag.string, *tag.span("attributes"))
    return next((each for each in found if each["name"].lower() == name.lower()), None)


def attribute(tag: re.Match[str], name: str) -> str:
    """Return an attribute's value, or an empty string."""
    return _value(found).strip() if tag["attributes"] and (found := find_attribute(tag, name)) else ""


def _value(found: re.Match[str]) -> str:
    return html.unescape(found[2] or found[3] or found[4] or "")


def _survey(head: str, is_muc: bool) -> tuple[dict[str, bool], re.Match[str] | None]:
    """Tell for each unknown name whether it is an entity's, and return the first opening tag of any entity."""
    verdicts, openings, firsts = dict[str, bool](), dict[str, re.Match[str]](), dict[str, re.Match[str]]()
    is_bare = not is_muc and not re.match(r"\s*<(?:[?!]|[^<>]*>\s*<)", head)  # nothing encloses the text
    for tag in MARKUP.finditer(head):
        name = (tag["name"] or "").upper()
        if not name or name in _STRUCTURE or name in TYPED or verdicts.get(name) or tag[0].endswith("/>"):
            continue
        if not tag["closes"]:
            openings[name] = tag
            firsts.setdefault(name, tag)
            verdicts[name] = name in _USUAL
        elif opening := openings.pop(name, None):
            is_leaf = is_bare and not re.search(r"<|\n\s*\n", head[opening.end() : tag.start()])
            verdicts[name] = is_leaf or _is_within_text(head, opening.start(), tag.end())
    # Without its closing tag, a name in capitals is a mistake to report, and any other is some other markup.
    verdicts |= {name: True for name, tag in openings.items() if is_bare and tag["name"].isupper()}
    return verdicts, next((tag for name, tag in firsts.items() if verdicts[name]), None)


def _is_within_text(head: str, start: int, end: int) -> bool:
    """Tell whether text on the same line touches this stretch, apart from spaces."""
    before, after = head[max(0, start - 20) : start].rstrip(" \t")[-1:], head[end : end + 20].lstrip(" \t")[:1]
    return before not in ">\r\n" or after not in "<\r\n"
