"""The list of formats. A new format is one module, and one entry in `FORMATS`.

An entry says all that must be known of a format without importing it: how it is recognized, which suffix it has, and
what it can hold. Its reader and writer are named as `module:Class`, and imported only when a file needs them.
"""

from importlib import import_module
from typing import Any

from rulenerc.formats.options import CONLLU_FIELDS, TAGGER_COLUMNS
from rulenerc.tuples import NamedTuple

ANY_FIELD = ("*",)  # for `Holds.fields`


class Holds(NamedTuple):
    """What a format has a place for, besides tokens. A notice counts whatever else a conversion leaves out."""

    entities: bool = True
    fields: tuple[str, ...] = ()  # of entities: their names, or `ANY_FIELD`
    columns: tuple[str, ...] = ()  # by CoNLL-U's names
    documents: bool = True  # marks that start them
    readings: bool = False  # several for a token
    multiwords: bool = False  # multiword tokens and empty nodes
    text: bool = False  # what lies between tokens
    other_keys: bool = False  # those of `Content.records`


class Format(NamedTuple):
    """One format. One without a reader is a report, which is not expected to hold the whole corpus."""

    name: str
    reader: str = ""  # a subclass of `reader.Reader`, which surveys, splits, parses and retags
    writer: str = ""  # a subclass of `writer.Writer`
    suffix: str = ""
    holds: Holds = Holds()
    magic: tuple[bytes, ...] = ()  # how the files of a binary format start
    sign: str = ""  # a regular expression that is found in the head of a file in this format
    sign_needs: str = ""  # a quick regular expression without which the sign can only be at the start
    sign_has: str = ""  # characters of which every match has one; without them, the sign is not even compiled
    sign_is_certain: bool = False  # whether it counts even in a file that looks like columns of tags
    recognizer: str = ""  # a function of the head, the path and the options, which must confirm the sign
    suffix_is_certain: bool = True  # whether an output with this suffix gets this format
    companion: str = ""  # the suffix of a second file that belongs to each
    is_text: bool = False  # whether it holds untokenized text, so that a file without marks is one document
    same_layout_as: str = ""  # another format, whose files become this one in place, as `columns` becomes `iob2`
    needs_documents: bool = False  # whether its writer must get whole documents
    file_separator: int | None = 2  # line ends between two files in one output; None if only the writer can join them
    packer: str = ""  # a subclass of `writer.Packer`, if the bytes of blocks cannot simply follow one another


_CONLLU = Holds(fields=ANY_FIELD, columns=CONLLU_FIELDS[2:], multiwords=True, text=True)
_STREAM = Holds(fields=ANY_FIELD, columns=TAGGER_COLUMNS, readings=True)
_REPORT = Holds(fields=ANY_FIELD, documents=False)
_PLAIN = Holds(entities=False, documents=False, text=True)
_MARKUP = Holds(fields=ANY_FIELD, text=True)
_HTML = "abbr|big|cite|code|del|div|font|ins|kbd|mark|pre|ref|samp|small|span|strong|sub|summary|sup|title|var"
_ANY_TYPE = rf"<(?!(?:{_HTML})\b)([a-z][\w.-]{{{{2,}}}}+|ne\b)[^<>]*+>[^<>\n]++</\{{}}>"  # an element, as group {}
_CONLLU_READER, _CONLLU_WRITER = "tabular.conllu:ConlluReader", "tabular.writers:ConlluWriter"
_COLUMN_READER, _COLUMN_WRITER = "tabular.columns:ColumnReader", "tabular.writers:ColumnWriter"
_SENTENCE_RECORDS = Holds(fields=ANY_FIELD, columns=TAGGER_COLUMNS, other_keys=True)
_TEXT_RECORDS = Holds(fields=ANY_FIELD, text=True, other_keys=True)
_JSON_READER, _JSON_PACKER = "records.json_file:JsonReader", "records.json_file:JsonPacker"
_TEXT_RECORD_WRITER = "records.writers:TextWriter"
_TEXT_COLUMN = (  # a title among the first lines; the recognizer looks closer
    r"(?i)\A\s*(?:.*\n){0,5}?(?:.{0,2000}[,;\t])? *\"?"
    r"(?:\w*text|data|content|sentence|body|tweet|abstract|paragraph|review|message|comment|description|tokens)"
    r"\"? *[,;\t\r\n]"
)
# What precedes the first pair: nothing, the bracket of an array, or also the object that NER Annotator puts around it.
PAIRS_OPENING = r'\s*+(?:\{\s*+"classes"\s*:\s*\[[^\]]*\]\s*,\s*"annotations"\s*:\s*\[|\[(?=\s*+\[))?'
_TABLE_WRITER = "reports.table:TableWriter"

# Signs are tried in this order.
FORMATS = {format.name: format for format in (
    Format("conllu", _CONLLU_READER, _CONLLU_WRITER, ".conllu", _CONLLU, same_layout_as="conllx"),
    Format("conllx", _CONLLU_READER, _CONLLU_WRITER, ".conll", _CONLLU,
           suffix_is_certain=False, same_layout_as="conllu"),
    Format("conllup", _COLUMN_READER, "tabular.writers:ConlluPlusWriter", ".conllup", _CONLLU),
    Format("columns", _COLUMN_READER, _COLUMN_WRITER, ".conll", suffix_is_certain=False),
    Format("conll2012", _COLUMN_READER, "", ".conll", suffix_is_certain=False, sign_is_certain=True,
           sign=r"\A\s*(?:#begin document.*\s+\S+[ \t]+\d+[ \t]+0[ \t]|\S+[ \t]+\d+[ \t]+0(?:[ \t]+\S+){7}[ \t]+[*(])",
           sign_has="#*("),
    Format("hipe", _COLUMN_READER, "", ".tsv", suffix_is_certain=False, sign_is_certain=True,
           sign=r"(?i)\A(?:.*\n){0,4}?\s*TOKEN[ \t]+NE-COARSE-LIT\b", sign_has="-"),
    Format("token-csv", _COLUMN_READER, "", ".csv", Holds(documents=False), suffix_is_certain=False),
    Format("tagged-text", "tabular.tagged_text:TaggedTextReader", "tabular.tagged_text:TaggedTextWriter", ".iob",
           Holds(documents=False), suffix_is_certain=False, file_separator=1),
    Format("iob1", "", _COLUMN_WRITER, ".iob1", same_layout_as="columns"),
    Format("iob2", "", _COLUMN_WRITER, ".iob2", same_layout_as="columns"),
    Format("bioes", "", _COLUMN_WRITER, ".bioes", same_layout_as="columns"),
    Format("tei", "tei.reader:TeiReader", "tei.writer:TeiWriter", ".xml", _MARKUP, is_text=True, file_separator=None,
           sign=r"(?s)\A(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?(?:TEI|teiCorpus)\b"
           r"|\A.{0,3}<\0.*?<\0(?:T\0E\0I|t\0e\0i\0C)", sign_has="<", sign_is_certain=True),  # the second is UTF-16
    Format("webanno", "webanno.reader:WebAnnoReader", "webanno.writer:WebAnnoWriter", ".tsv",
           Holds(fields=ANY_FIELD, columns=("lemma", "upos", "xpos"), documents=False, text=True),
           sign=r"(?i)\A\s*#FORMAT=WebAnno", sign_is_certain=True, suffix_is_certain=False, is_text=True,
           sign_has="#", file_separator=None),
    Format("spacy-pairs", "records.pairs:PairReader", "", ".json", _TEXT_RECORDS._replace(fields=()), is_text=True,
           sign=rf'\A{PAIRS_OPENING}(?:[\s,]|null)*+\[\s*+"(?:\\.|[^"\\])*+"\s*,\s*\{{\s*["}}]', sign_is_certain=True,
           sign_has="[", suffix_is_certain=False, file_separator=None),
    Format("jsonl", _JSON_READER, "records.writers:SentenceWriter", ".jsonl", _SENTENCE_RECORDS,
           sign=r'\A\s*(?:\[\s*)?\{\s*"|(?m:^)\{[^\n]{0,2000}"tokens" ?:|\A\s*\[\s*\]\s*\Z', sign_is_certain=True,
           sign_needs=r"\n\{", sign_has="{[", file_separator=0, packer=_JSON_PACKER),
    Format("json", _JSON_READER, "records.writers:SentenceWriter", ".json", _SENTENCE_RECORDS,
           file_separator=0, packer=_JSON_PACKER),
    # The sign of `jsonl` stands for these too: the reader tells them apart by their keys.
    *(Format(name, _JSON_READER, _TEXT_RECORD_WRITER, suffix, _TEXT_RECORDS, suffix_is_certain=False, is_text=True,
             needs_documents=True, file_separator=0, packer=_JSON_PACKER)
      for name, suffix in (("spans", ".jsonl"), ("doccano", ".jsonl"), ("prodigy", ".jsonl"),
                           ("label-studio", ".json"))),
    Format("dataturks", _JSON_READER, "", ".jsonl", _TEXT_RECORDS._replace(fields=()), suffix_is_certain=False,
           is_text=True, file_separator=0, packer=_JSON_PACKER),
    Format("parquet", "records.parquet:ParquetReader", "records.parquet:ParquetWriter", ".parquet", _SENTENCE_RECORDS,
           magic=(b"PAR1\x15",), file_separator=0, packer="records.parquet:ParquetPacker"),
    Format("pubtator", "records.pubtator:PubtatorReader", "", ".txt", Holds(fields=("id",), text=True), is_text=True,
           suffix_is_certain=False, sign=r"\A\s*[^\s|]+\|[tT]\|", sign_has="|", sign_is_certain=True),
    Format("text-csv", "records.csv_file:CsvReader", "", ".csv", _TEXT_RECORDS, suffix_is_certain=False, is_text=True,
           file_separator=1, packer="records.csv_file:CsvPacker", sign_is_certain=True,
           sign=_TEXT_COLUMN, recognizer="records.csv_file:has_texts"),
    Format("cg3", "cohorts.cg3:Cg3Reader", "cohorts.cg3:Cg3Writer", ".cg", _STREAM, sign_needs='"<',
           sign=r'(?m)^"<(?>.*>").*+\s*?^[ \t]+"|\A\s*"<.*>"[ \t\r]*$', sign_has="<"),
    Format("apertium", "cohorts.apertium:ApertiumReader", "cohorts.apertium:ApertiumWriter", ".apertium", _STREAM,
           sign=r"\A(?:# [^\n^]*\n|\[(?:\\.|[^\]\\])*+\]|\\.|[^\w^\[]|\d)*+\^(?:\\.|[^$^\n\\])++\$", sign_has="^"),
    Format("inline", "text.inline:InlineReader", "text.inline:InlineWriter", ".sgml", _MARKUP, is_text=True,
           sign_needs="<(?:/|(?i:b_|enamex|timex|numex))", sign_has="<",
           sign=r"(?i)<(?:b_)?(?:enamex|timex|numex)\s|\A\s*(?:<[^<>]*>\s*)*<DOC[\s>]|</(?-i:PER|LOC|ORG)[A-Z]*>"
           rf"|\A(?=(?s:.*)</)(?!\s*<(?:[?!]|html|head\b|body|div|table|ul\b))(?s:.*?)"
           rf"(?:[^>\s] ?{_ANY_TYPE.format(1)}|{_ANY_TYPE.format(2)} ?[^<\s])"),
    Format("brat", "text.brat:BratReader", "text.brat:BratWriter", ".ann", _MARKUP._replace(documents=False),
           companion=".txt", is_text=True, file_separator=None),
    Format("docbin", "docbin:DocBinReader", "docbin:DocBinWriter", ".spacy", Holds(True, ("id",), TAGGER_COLUMNS),
           magic=(b"\x78\x9c", b"\x78\xda", b"\x78\x01"), needs_documents=True, file_separator=None),  # zlib's headers
    Format("text", "text.raw:TextReader", "text.raw:TextWriter", ".txt", _PLAIN,
           suffix_is_certain=False, is_text=True, file_separator=None),
    Format("lines", "text.raw:TextReader", "", ".txt", _PLAIN, suffix_is_certain=False, is_text=True),
    Format("tsv", "", _TABLE_WRITER, ".tsv", _REPORT, file_separator=None),
    Format("csv", "", _TABLE_WRITER, ".csv", _REPORT, file_separator=None),
    Format("entities-jsonl", "", _TABLE_WRITER, ".jsonl", _REPORT, suffix_is_certain=False, file_separator=None),
    Format("html", "", "reports.page:PageWriter", ".html", _REPORT, file_separator=None),
)}  # fmt: skip


def is_report(format: Format) -> bool:
    """Tell whether files in this format are never read back."""
    return not (format.reader or format.same_layout_as)


def load(name: str) -> Any:
    """Import the class or function that an entry names as `module:Class`."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(f"rulenerc.formats.{module}"), attribute)
