"""Prints an index of names as text, CSV, JSON or a page. The page has no script and loads nothing."""

from __future__ import annotations

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from rulenerc.formats.reports.table import inert_cell
from rulenerc.workbench.names import Name

TITLES = ("name", "type", "mentions", "documents", "variants")
_MAX_PADDED_WIDTH = 40
_HUE_STEP = 137  # the golden angle, which keeps any number of hues apart
_OPENING = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Index of names</title>
<style>
:root { color-scheme: light dark; --faint: color-mix(in srgb, CanvasText 62%, Canvas); }
body { max-width: 56rem; margin: 0 auto; padding: 0 1rem 4rem; font: 1rem/1.5 system-ui, sans-serif; }
h1 { margin: 2rem 0 0; font: 600 1.9rem/1.2 Georgia, serif; }
header p { margin: .3rem 0 0; color: var(--faint); }
nav { position: sticky; top: 0; z-index: 1; padding: .8rem 0; background: Canvas; border-bottom: 1px solid #8886; }
nav label { margin-right: 1rem; white-space: nowrap; cursor: pointer; }
details { border-bottom: 1px solid #8883; content-visibility: auto; contain-intrinsic-size: auto 2.5rem; }
summary { display: flex; gap: .6rem; align-items: baseline; padding: .45rem .3rem; cursor: pointer; }
summary::before { content: "▸"; color: var(--faint); }
[open] > summary::before { content: "▾"; }
summary:hover { background: #8881; }
summary b { font-weight: 600; overflow-wrap: anywhere; }
summary i { flex: 1; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--faint); }
small { color: var(--faint); white-space: nowrap; font-variant-numeric: tabular-nums; }
.type, mark { padding: .05em .3em; border-radius: .25em; color: inherit; background: hsl(var(--hue) 85% 55% / .28); }
.type { font-size: .7rem; font-weight: 700; }
details p { margin: .2rem 0 .5rem 1.5rem; color: var(--faint); font-size: .9rem; }
ol { margin: 0 0 1rem 1.5rem; padding: 0; list-style: none; }
li { padding: .3rem .7rem; border-left: 2px solid hsl(var(--hue) 70% 55% / .6); overflow-wrap: anywhere; }
li small { display: block; white-space: normal; font-size: .75rem; }
"""


def as_text(names: Sequence[Name]) -> Iterator[str]:
    """Yield a header line, and a line for each name with its other variants."""
    name_width = min(max((len(name.name) for name in names), default=0), _MAX_PADDED_WIDTH)
    label_width = max(len("label"), max((len(name.type) for name in names), default=0))
    yield f"mentions  documents  {'label':{label_width}}  {'name':{name_width}}  variants\n"
    for name in names:
        variants = _variants(name) if name.variants.keys() != {name.name} else ""
        line = f"{name.mentions:8}  {name.documents:9}  {name.type:{label_width}}  {name.name:{name_width}}  {variants}"
        yield f"{line.rstrip()}\n"


def as_csv(names: Sequence[Name], separator: str = ",") -> Iterator[str]:
    """Yield a table in which a spreadsheet runs no cell as a formula."""
    out = io.StringIO()
    table = csv.writer(out, delimiter=separator, lineterminator="\n")
    table.writerow(TITLES)
    table.writerows(
        (inert_cell(name.name), inert_cell(name.type), name.mentions, name.documents, inert_cell(_variants(name)))
        for name in names
    )
    yield out.getvalue()


def as_json(names: Sequence[Name]) -> Iterator[str]:
    """Yield an array with a name on each line."""
    yield "["
    for number, name in enumerate(names):
        yield f"{',' if number else ''}\n{json.dumps(dict(zip(TITLES, name, strict=False)), ensure_ascii=False)}"
    yield "\n]\n"


def as_page(names: Sequence[Name]) -> Iterator[str]:
    """Yield a page on which each name opens its mentions in context, and each label can be hidden."""
    counts = Counter(name.type for name in names)
    classes = {label: f"t{number}" for number, (label, _) in enumerate(counts.most_common())}
    yield _OPENING
    for number, own in enumerate(classes.values()):
        yield f".{own} {{ --hue: {(25 + _HUE_STEP * number) % 360}; }}\n"
        yield f"body:has(#{own}:not(:checked)) main .{own} {{ display: none; }}\n"
    totals = f"{_counted(len(names), 'name')}, {_counted(sum(name.mentions for name in names), 'mention')}"
    yield f"</style>\n</head>\n<body>\n<header><h1>Index of names</h1><p>{totals}</p></header>\n<nav>"
    for label, own in classes.items():
        yield f'<label class="{own}"><input type="checkbox" id="{own}" checked>'
        yield f" {_badge(label)} {counts[label]:,}</label>\n"
    yield "</nav>\n<main>\n"
    for name in names:
        others = escape(", ".join(text for text in name.variants if text != name.name))
        yield f'<details class="{classes[name.type]}"><summary><b dir="auto">{escape(name.name)}</b>'
        yield f" {_badge(name.type)}"
        yield f" <i>{others}</i> <small>{name.mentions:,} in {_counted(name.documents, 'document')}</small></summary>\n"
        yield f"<p>{escape(_variants(name))}</p>\n<ol>\n" if others else "<ol>\n"
        for context in name.contexts:
            document, sentence, before, text, after = map(escape, context)
            yield f'<li dir="auto">{before}<mark>{text}</mark>{after}'
            yield f"<small>{document}, sentence {sentence}</small></li>\n"
        yield "</ol></details>\n"
    yield "</main>\n</body>\n</html>\n"


def _variants(name: Name) -> str:
    return "; ".join(f"{text} ({count})" for text, count in name.variants.items())


def _badge(label: str) -> str:
    return f'<span class="type">{escape(label)}</span>'


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
