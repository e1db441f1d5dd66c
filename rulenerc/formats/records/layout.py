"""Finds out from a file's first records what they hold, and under which keys."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rulenerc.formats import tags
from rulenerc.formats.options import ReadOptions
from rulenerc.formats.records.labels import USUAL_TAG_KEYS
from rulenerc.formats.records.spans import RELATIONS, dataturks, first_span, label_studio, prodigy, shape_of, span_keys
from rulenerc.formats.records.table import Table, as_list

# The keys that may hold each column of a sentence; the first is the one that is written.
COLUMN_KEYS = {
    "form": ("tokens", "words", "forms"),
    "lemma": ("lemmas", "lemma"),
    "upos": ("upos", "upos_tags"),
    "xpos": ("xpos", "xpos_tags", "pos", "pos_tags"),
    "feats": ("feats", "morph"),
}
COMMENT_KEYS = {
    "sent_id": ("id", "sent_id", "idx"),
    "text": ("text",),
    "newdoc": ("document", "doc_id", "document_id"),
}
TEXT_KEYS = (
    "text", "data", "content", "sentence", "body", "full_text", "source_text", "raw_text", "tweet", "abstract",
    "paragraph", "review", "message", "comment", "description",
)  # fmt: skip
_FORMATS_OF_TEXTS = ("spans", "doccano", "prodigy", "label-studio", "dataturks")
_TOKEN_KEYS = (*COLUMN_KEYS["form"], "tokenized_text", "token", "word")


class Layout(NamedTuple):
    """What the records of a file hold. `kind` is `sentences`, or else the name of a format of texts."""

    kind: str = "sentences"
    key: str = "tokens"  # of the tokens or the text
    names: Mapping[str, Sequence[str]] = {}  # what the numbers under some keys stand for
    tag_keys: Sequence[str] = ()
    number_keys: Sequence[str] = ()  # of lists that repeat the tags as numbers
    uses_tags_key: bool = False  # whether the key `tags` is taken
    has_token_spans: bool = False  # whether sentences have a list of spans in place of tags
    includes_end: bool = False  # whether such a span's end is its last token


def layout_of(table: Table, read_options: ReadOptions) -> Layout:
    """Return the kind of these records and the key of their words."""
    layout = _found_layout(table, read_options.text_key)
    if read_options.format not in _FORMATS_OF_TEXTS or read_options.format == layout.kind:
        return layout
    return Layout(read_options.format, read_options.text_key or ("text" if layout.kind == "sentences" else layout.key))


def _found_layout(table: Table, named: str | None) -> Layout:
    if label_studio.is_label_studio(table) and named not in table.keys:
        return Layout("label-studio", named or label_studio.text_key_of(table, TEXT_KEYS))
    candidates = (table.present([named]) or [named]) if named else table.present((*_TOKEN_KEYS, *TEXT_KEYS))
    tokens = next((key for key in candidates if _holds_tokens(table, key)), None)
    texts = [key for key in candidates if (named or key.lower() in TEXT_KEYS) and not _holds_tokens(table, key)]
    text = next((key for key in texts if isinstance(table.sample(key), str)), None)
    if tokens and not (text and _counts_characters(table, tokens, text)):
        return Layout(key=tokens)
    if text or (texts and not table.present(COLUMN_KEYS["form"])):
        return Layout(_tool_of(table), text or texts[0])
    return Layout()


def _holds_tokens(table: Table, key: str) -> bool:
    """Tell whether a key has a list of tokens, or a string of them with a tag for each."""
    sample = table.sample(key)
    words = as_list(sample)
    if not words or not all(isinstance(word, str) for word in words):
        return False
    if not isinstance(sample, str) or key.lower() in _TOKEN_KEYS[:4] or words != sample.split():
        return True
    for tag_key in table.present(USUAL_TAG_KEYS):
        pairs = zip(table.values(key)[:20], table.values(tag_key), strict=False)
        lists = [(as_list(text), as_list(listed)) for text, listed in pairs]
        values = [value for _, listed in lists for value in listed]
        are_tags = all(isinstance(value, int) or (isinstance(value, str) and tags.is_tag(value)) for value in values)
        if are_tags and len(values) > len(lists) and 2 * sum(len(one) == len(two) for one, two in lists) > len(lists):
            return True
    return False


def _counts_characters(table: Table, tokens_key: str, text_key: str) -> bool:
    """Tell whether the spans of records with both tokens and a text count characters, and no tags go with them."""
    keys = span_keys(table)
    if not keys or any(key not in keys and table.sample(key) for key in table.present(USUAL_TAG_KEYS)):
        return False
    for tokens, text, items in zip(*map(table.values, (tokens_key, text_key, keys[0])), strict=True):
        for item in as_list(items):
            if (shape := shape_of(item)) and isinstance(start := item[shape.start], int):
                end = item[shape.end]
                if isinstance(end, int) and end > len(as_list(tokens)):
                    return True
                if shape.text and isinstance(text, str) and isinstance(end, int) and end - start > 1:
                    return bool(text[start:end] == item[shape.text])
    return False


def _tool_of(table: Table) -> str:
    """Return the name of the format that records with a text are in."""
    if dataturks.is_dataturks(table):
        return "dataturks"
    for key in table.present(("label", "labels", "entities", "annotations")):
        item = first_span(table, key)
        is_doccanos_key = key in ("label", "labels") or (key == "entities" and table.present((RELATIONS, "cats")))
        is_empty = [] in table.values(key) and not table.sample(key)
        if (isinstance(item, dict) and "start_offset" in item) or (
            is_doccanos_key and (is_empty or type(item) is list)
        ):
            return "doccano"
    return "prodigy" if prodigy.is_prodigy(table) else "spans"
