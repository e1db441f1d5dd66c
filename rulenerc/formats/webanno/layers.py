"""The header of WebAnno TSV, which declares each layer and so the columns, and the escapes of its values.

    #T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value

declares a layer of spans with two features. Each feature has a column, after a token's ID, offsets and text.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from rulenerc.diagnostics import Location, error, warn

FIRST_LAYER_COLUMN = 3
_API = "de.tudarmstadt.ukp.dkpro.core.api"
NAMED_ENTITY, POS, LEMMA = (
    f"{_API}.ner.type.NamedEntity",
    f"{_API}.lexmorph.type.pos.POS",
    f"{_API}.segmentation.type.Lemma",
)
TOKEN_FEATURES = {"lemma": ("Lemma", "value"), "xpos": ("POS", "PosValue"), "upos": ("POS", "coarseValue")}
_TOKEN_LAYERS = ("POS", "Lemma", "Stem", "MorphologicalFeatures", "SurfaceForm", "TokenForm", "Token", "Sentence")
_LABEL_FEATURES = ("value", "label", "type", "tag", "category", "class")
_ID_FEATURES = ("identifier", "id", "entity_id")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_ESCAPES = {control: f"\\{letter}" for letter, control in _CONTROLS.items()}


class Layer(NamedTuple):
    """A layer of spans (`SP`), chains (`CH`) or relations (`RL`), and the first of its columns."""

    kind: str
    type: str
    features: tuple[str, ...]
    column: int
    line: int
    label: int = -1  # the feature that has the labels of entities, once it is chosen

    @property
    def name(self) -> str:
        """The type without its package."""
        return self.type.rpartition(".")[2]

    @property
    def width(self) -> int:
        """The number of columns. A layer without features has one too."""
        return max(1, len(self.features))

    @property
    def field_names(self) -> dict[int, str]:
        """The field that each plain feature other than the label stands for. A slot has two columns, and is none."""
        plain = [n for n, name in enumerate(self.features) if not re.search(r"^ROLE_|\.", name) and n != self.label]
        identifier = next((number for number in plain if self.features[number].lower() in _ID_FEATURES), -1)
        return {number: "id" if number == identifier else self.features[number] for number in plain}


def read_layers(header: list[str]) -> list[Layer]:
    """Return the layers that the file's first lines declare."""
    layers, column = list[Layer](), FIRST_LAYER_COLUMN
    for number, line in enumerate(header):
        if found := re.fullmatch(r"#T_(SP|CH|RL)=(.+)", line.strip()):
            type, *features = found[2].split("|")
            layers.append(Layer(found[1], type, tuple(filter(None, features)), column, number))
            column += layers[-1].width
    return layers


def entity_layer(layers: list[Layer], name: str | None, path: str, option: str) -> Layer | None:
    """Return the layer of the entities: the one named as `LAYER` or `LAYER:FEATURE`, or else the evident one."""
    spans = [layer for layer in layers if layer.kind == "SP"]
    wanted, _, feature = (name or "").lower().partition(":")
    if name:
        found = [layer for layer in spans if wanted in (layer.name.lower(), layer.type.lower())]
        return _with_label(found[0], feature, path, option) if found else None
    candidates = [layer for layer in spans if layer.name not in _TOKEN_LAYERS]
    standard = [layer for layer in candidates if layer.type == NAMED_ENTITY]
    if not candidates:
        return None
    message, hint = f"the span layers are {listed(layers)}", f"choose one with {option} LAYER"
    if len(candidates) > 1 and not standard:
        raise error(f"it is unclear which layer has the entities: {message}", Location(path, spans[0].line + 1), hint)
    chosen = (standard or candidates)[0]
    if len(candidates) > 1 or (len(spans) > 1 and not standard):
        warn(
            f"{message}; the entities are those of {chosen.name}",
            hint="choose the layer to read with --gold-key, and the layer to write with --key",
        )
    return _with_label(chosen, "", path, option)


def listed(layers: list[Layer]) -> str:
    """Return the names of the span layers, for a message."""
    return ", ".join(layer.name for layer in layers if layer.kind == "SP") or "none"


def _with_label(layer: Layer, feature: str, path: str, option: str) -> Layer:
    names = [name.lower() for name in layer.features]
    plain = [names[number] for number, field in layer.field_names.items() if field != "id"]
    fitting = [feature] if feature else [name for name in _LABEL_FEATURES if name in plain][:1] or plain
    if not fitting:
        return layer
    if len(fitting) > 1 or fitting[0] not in names:
        message = f"it is unclear which feature of {layer.name} has the labels: {', '.join(layer.features)}"
        raise error(message, Location(path, layer.line + 1), f"choose one with {option} {layer.name}:FEATURE")
    return layer._replace(label=names.index(fitting[0]))


def escaped(value: str) -> str:
    """Return a token or a feature's value as it is written."""
    return re.sub(r"[\\\[\]|_;*\t\n\r]|->", lambda found: _ESCAPES.get(found[0], f"\\{found[0]}"), value)


def escaped_text(line: str) -> str:
    """Return a line of a sentence as it is written after `#Text=`."""
    return re.sub(r"[\\\t\r\f\x08]", lambda found: _ESCAPES.get(found[0], "\\\\"), line)


def unescaped(value: str) -> str:
    """Undo either of those."""
    if "\\" not in value:
        return value
    return re.sub(r"\\([\\\[\]|_;*tnrfb\0-\x1f]|->)", lambda found: _CONTROLS.get(found[1], found[1]), value)


def stacked(cell: str) -> list[str]:
    """Return the items of a cell, each still escaped and with its `[7]`."""
    if cell in ("_", ""):
        return []
    return re.findall(r"(?:\\.?|[^\\|])+", cell) if "\\" in cell else cell.split("|")


def split_item(item: str) -> tuple[str, int]:
    """Return an item's value, which is empty for `*`, and the number that joins the tokens of its span, or 0."""
    value, number = item, 0
    if item.endswith("]") and (found := re.fullmatch(r"(.*)\[(\d{1,9})\]", item)):
        value, number = found[1], int(found[2])
    return "" if value in ("*", "_") else unescaped(value), number


def new_item(layer: Layer, label: str, fields: dict[str, str], number: int) -> list[str]:
    """Return what each of the layer's columns has for a span."""
    values = {column: fields.get(name, "") for column, name in layer.field_names.items()} | {layer.label: label}
    suffix = f"[{number}]" if number else ""
    return [(escaped(values[column]) if values.get(column) else "*") + suffix for column in range(layer.width)]
