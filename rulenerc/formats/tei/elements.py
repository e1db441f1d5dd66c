"""What TEI's elements mean for the running text, and which of them are entities."""

from __future__ import annotations

from collections.abc import Mapping

from rulenerc.formats.text.markup import as_name, attributes_of

FIELD_NAMESPACE = "urn:rulenerc:fields"  # TEI allows further attributes only in another namespace

# An element's role. Words run through an INLINE one, which is the default.
INLINE, BLOCK, RECORD, ASIDE, VARIANT, IGNORED, ALTERNATIVES, LINE_BREAK, PAGE_BREAK, SPACE, WORD, PHRASE = range(12)

_NAMES_BY_ROLE = {
    BLOCK: """TEI TEI.2 teiCorpus text group front body back div div0 div1 div2 div3 div4 div5 div6 div7 p ab s l lg
        head item label headItem headLabel row cell table list sp spGrp speaker u annotationBlock opener closer salute
        signed dateline byline trailer postscript argument epigraph address addrLine titlePage docTitle titlePart
        docEdition docImprint imprimatur castList castGroup castItem set prologue epilogue performance caption desc
        figDesc entry entryFree sense form def etym floatingText post""",
    RECORD: """listPerson listPlace listOrg listBibl listEvent listWit listObject listNym listRelation person personGrp
        persona place org event object nym location biblStruct biblFull analytic monogr imprint series""",
    ASIDE: "note noteGrp stage figure witDetail",
    VARIANT: "del surplus fw index metamark wit",
    IGNORED: "teiHeader binaryObject formula fs interpGrp linkGrp spanGrp timeline certainty precision respons",
    ALTERNATIVES: "choice app rdgGrp subst",
    LINE_BREAK: "lb",
    PAGE_BREAK: "pb cb gb milestone",
    SPACE: "space gap pause vocal kinesic incident",
    WORD: "w tok",
    PHRASE: """persName placeName orgName name rs forename surname roleName addName genName nameLink settlement region
        country district geogName title author editor pubPlace publisher date seg""",
}
ROLES = {name: role for role, names in _NAMES_BY_ROLE.items() for name in names.split()}

SOURCE_READINGS = frozenset(("abbr", "am", "sic", "orig"))  # in a choice, the editor's reading is preferred to these
NO_NAMES_INSIDE = frozenset(("w", "tok", "m", "c", "g", "pc", "ex", *_NAMES_BY_ROLE[ALTERNATIVES].split()))

_LABELS = {"persName": "PER", "placeName": "LOC", "orgName": "ORG"}
_TYPES = {
    "persName": ("per", "pers", "person", "persname"),
    "placeName": ("loc", "location", "place", "placename"),
    "orgName": ("org", "organisation", "organization", "orgname"),
}
_LABEL_OF_TYPE = {type: _LABELS[name] for name, types in _TYPES.items() for type in types}
_ELEMENT_OF_LABEL = {type: name for name, types in _TYPES.items() for type in types} | {"gpe": "placeName"}
NAME_ELEMENTS = frozenset((*_LABELS, "name", "rs"))
DOCUMENT_ELEMENTS = ("TEI", "TEI.2", "text", "div")  # those that can start one


def label_of(name: str, attributes: Mapping[str, str]) -> str:
    """Return the label of one of the `NAME_ELEMENTS`, or an empty string if it has none."""
    if name in _LABELS:
        spelling = attributes.get("n")
        return spelling if spelling and _ELEMENT_OF_LABEL.get(spelling.lower()) == name else _LABELS[name]
    type = attributes.get("type", "").strip()
    return _LABEL_OF_TYPE.get(type.lower(), type)


def fields_of(attributes: Mapping[str, str]) -> dict[str, str]:
    """Return an entity's fields. expat names an attribute of another namespace as `URI NAME PREFIX`."""
    fields = {name.split(" ")[1]: value for name, value in attributes.items() if name.startswith(FIELD_NAMESPACE)}
    if identifier := attributes.get("ref") or attributes.get("key"):
        fields["id"] = identifier
    return fields


def starts_document(name: str, parent: str, type: str) -> bool:
    """Tell whether an element is one of several documents in a file."""
    return (name.startswith("TEI") and bool(parent)) or (name, parent) == ("text", "group") or (
        (name, type) == ("div", "document")
    )  # fmt: skip


def tags_for(label: str, fields: Mapping[str, str], prefix: str = "", links: Mapping[str, str] = {}) -> tuple[str, str]:
    """Return the start tag and the end tag of an entity, such that its label and its fields are read back."""
    name = _ELEMENT_OF_LABEL.get(label.lower(), "name")
    values = {"type": label} if name == "name" else {} if label == _LABELS[name] else {"n": label}
    if identifier := fields.get("id"):
        values["ref" if identifier.startswith("#") or "://" in identifier else "key"] = identifier
    if others := {f"field:{as_name(field)}": value for field, value in fields.items() if field != "id"}:
        values |= {"xmlns:field": FIELD_NAMESPACE, **others}
    return f"<{prefix}{name}{attributes_of({**values, **links})}>", f"</{prefix}{name}>"
