"""Other projects' tokenizers and taggers, behind one interface. Each is imported only when it is named."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

import numpy as np

from rulenerc.corpus.columns import COLUMNS, EMPTY
from rulenerc.diagnostics import Location, error
from rulenerc.extras import require
from rulenerc.files import read_bytes
from rulenerc.formats.options import tool_and_model
from rulenerc.formats.preprocess.offsets import word_places
from rulenerc.formats.preprocess.tokenizer import BLANK, LINE_END_HYPHEN, TokenizedText, without_line_breaks
from rulenerc.formats.preprocess.tokenizer.characters import HYPHENS, SOFT_CHARACTERS
from rulenerc.native.forking import cached_property
from rulenerc.native.interner import Ranges

Word = Sequence[str | None]  # form, lemma, UPOS, XPOS, features
WrittenToken = tuple[int, int, list[Word]]  # its characters, and the one or more words that it spells

_PIECE = rf"(?P<wrap>(?<=[^\W\d]){LINE_END_HYPHEN})|[{SOFT_CHARACTERS}]+|(?P<space>{BLANK}+)|(?P<letter>.)"


class Tagger:
    """A tool that can tokenize and tag text, or tag tokens."""

    def analyse(self, text: str, paragraphs: Sequence[int]) -> TokenizedText:
        """Tokenize and tag text. The tool sees plain paragraphs, but forms and offsets are those of `text`."""
        plain = [_plain(text, start, end) for start, end in pairwise((*paragraphs, len(text)))]
        plain = [(paragraph, origins) for paragraph, origins in plain if paragraph]
        places, words, sentences = list[tuple[int, int]](), list[Word](), [0]
        for (_, origins), found in zip(plain, self._analysed([paragraph for paragraph, _ in plain]), strict=True):
            for sentence in filter(None, found):
                for start, end, parts in sentence:
                    token = text[origins[start] : origins[end]]
                    form = without_line_breaks(token) if "\n" in token else token
                    parts = [(form, *parts[0][1:])] if len(parts) == 1 else parts
                    places += word_places(token, origins[start], [part[0] or "" for part in parts])
                    words += parts
                sentences.append(len(words))
        starts, ends = np.array(places, np.int64).reshape(-1, 2).T.copy()
        columns = {name: Ranges.of_texts(values) for name, values in _columns(words).items()}
        return TokenizedText(starts, ends, np.array(sentences), columns)

    def tag(self, sentences: list[list[str]]) -> dict[str, list[str]]:
        """Tag text that is tokenized already, and return its columns."""
        return _columns(list(self._tagged(sentences)) if sentences else [])

    def parse(self, sentences: list[list[str]]) -> Iterator[tuple[int, str]]:
        """Yield each word's head, counted from 1 in its sentence, and its relation. Without a parser, yield none."""
        raise NotImplementedError

    def _analysed(self, paragraphs: list[str]) -> Iterator[list[list[WrittenToken]]]:
        raise NotImplementedError

    def _tagged(self, sentences: list[list[str]]) -> Iterator[Word]:
        raise NotImplementedError


def _plain(text: str, start: int, end: int) -> tuple[str, list[int]]:
    """Return a paragraph as tools were trained to read it, and the offset in `text` of each of its characters.

    It is in NFC, with single spaces and plain hyphens, and has no soft hyphens and no words broken at a line's end.
    """
    clusters = list[tuple[int, str]]()
    for piece in re.compile(_PIECE).finditer(text, start, end):
        if (letter := piece["letter"]) and clusters and category(letter).startswith("M"):
            clusters[-1] = clusters[-1][0], clusters[-1][1] + letter
        elif mark := letter or (piece["wrap"] and without_line_breaks(text[piece.start() : piece.end() + 1])[0]):
            if mark not in SOFT_CHARACTERS:
                clusters.append((piece.start(), "-" if mark in HYPHENS else mark))
        elif piece["space"] and clusters:
            clusters.append((piece.start(), " "))
    pieces = [normalize("NFC", cluster) for _, cluster in clusters]
    origins = [offset for (offset, _), piece in zip(clusters, pieces, strict=True) for _ in piece]
    return "".join(pieces).rstrip(" "), [*origins, end]


def _columns(words: list[Word]) -> dict[str, list[str]]:
    return {name: [word[number] or EMPTY for word in words] for number, name in enumerate(COLUMNS)}


class _UDPipe(Tagger):
    def __init__(self, path: str) -> None:
        self._udpipe, self._at = require("ufal.udpipe", "udpipe"), Location(path)
        file = Path(path).expanduser()
        # UDPipe aborts the process on some files that are no models.
        is_model = file.is_file() and read_bytes(file).startswith(b"\x12morphodita_parsito")
        self._model: Any = self._udpipe.Model.load(str(file)) if is_model else None
        if self._model is None:
            cause = "this is not a UDPipe 1 model" if file.exists() else "there is no such file"
            raise error(cause, self._at, "models are at https://ufal.mff.cuni.cz/udpipe/1/models")

    def _analysed(self, paragraphs: list[str]) -> Iterator[list[list[WrittenToken]]]:
        for paragraph in paragraphs:
            if (tokenizer := self._model.newTokenizer("ranges")) is None:  # a new one counts characters from 0
                raise error("the model has no tokenizer", self._at)
            tokenizer.setText(paragraph)
            sentences = []
            while tokenizer.nextSentence(sentence := self._udpipe.Sentence()):
                sentences.append(self._tokens(sentence))
            yield sentences

    def _tokens(self, sentence: Any) -> list[WrittenToken]:
        words, tokens, first = self._words(sentence), list[WrittenToken](), 1
        multiwords = {token.idFirst: token for token in sentence.multiwordTokens}
        while first <= len(words):
            token = multiwords.get(first) or sentence.words[first]
            last = token.idLast if first in multiwords else first
            tokens.append((token.getTokenRangeStart(), token.getTokenRangeEnd(), words[first - 1 : last]))
            first = last + 1
        return tokens

    def _tagged(self, sentences: list[list[str]]) -> Iterator[Word]:
        for forms in sentences:
            sentence = self._udpipe.Sentence()
            for form in forms:
                sentence.addWord(form)
            yield from self._words(sentence)

    def parse(self, sentences: list[list[str]]) -> Iterator[tuple[int, str]]:
        for forms in sentences:
            sentence = self._udpipe.Sentence()
            for form in forms:
                sentence.addWord(form)
            if not (self._model.tag(sentence, "") and self._model.parse(sentence, "")):
                return
            yield from [(word.head, word.deprel) for word in list(sentence.words)[1:]]

    def _words(self, sentence: Any) -> list[Word]:
        if not self._model.tag(sentence, ""):
            raise error("the model has no tagger", self._at)
        return [(word.form, word.lemma, word.upostag, word.xpostag, word.feats) for word in list(sentence.words)[1:]]


class _Spacy(Tagger):
    def __init__(self, name: str) -> None:
        spacy = require("spacy", "spacy")
        try:
            self._nlp = spacy.load(name, exclude=["ner"])
        except (OSError, ImportError, ValueError) as failure:
            raise error(f"spaCy cannot load '{name}': {failure}", hint=f"python -m spacy download {name}") from None
        if not {"parser", "senter", "sentencizer"} & set(self._nlp.pipe_names):
            self._nlp.add_pipe("sentencizer")

    def _analysed(self, paragraphs: list[str]) -> Iterator[list[list[WrittenToken]]]:
        if max(map(len, paragraphs), default=0) > self._nlp.max_length:
            raise error(
                f"spaCy accepts at most {self._nlp.max_length:,} characters per paragraph",
                hint="separate the paragraphs with blank lines",
            )
        for doc in self._nlp.pipe(paragraphs):
            yield [[(word.idx, word.idx + len(word), [spacy_word(word)]) for word in part] for part in doc.sents]

    def _tagged(self, sentences: list[list[str]]) -> Iterator[Word]:
        from spacy.tokens import Doc

        for doc in self._nlp.pipe(Doc(self._nlp.vocab, [form or EMPTY for form in forms]) for forms in sentences):
            yield from map(spacy_word, doc)

    def parse(self, sentences: list[list[str]]) -> Iterator[tuple[int, str]]:
        from spacy.tokens import Doc

        docs = (
            Doc(self._nlp.vocab, [form or EMPTY for form in forms], sent_starts=[True, *[False] * (len(forms) - 1)])
            for forms in sentences
        )
        for doc in self._nlp.pipe(docs):
            if not doc.has_annotation("DEP"):
                return
            yield from ((0, "root") if word.head == word else (word.head.i + 1, word.dep_) for word in doc)


def spacy_word(word: Any) -> Word:
    """Return the columns of a spaCy token."""
    return word.text, word.lemma_, word.pos_, word.tag_, str(word.morph)


class _Stanza(Tagger):
    def __init__(self, language: str) -> None:
        self._stanza, self._language = require("stanza", "stanza"), language

    def _pipeline(self, processors: str = "tokenize,pos,lemma", **options: bool) -> Any:
        try:
            return self._stanza.Pipeline(
                self._language, processors=processors, download_method=None, verbose=False, **options
            )
        except (OSError, ValueError) as failure:
            hint = f"python -c \"import stanza; stanza.download('{self._language}')\""
            raise error(f"Stanza cannot load '{self._language}': {failure}", hint=hint) from None

    @cached_property
    def _of_text(self) -> Any:
        return self._pipeline()

    @cached_property
    def _of_tokens(self) -> Any:
        return self._pipeline(tokenize_pretokenized=True)

    def _analysed(self, paragraphs: list[str]) -> Iterator[list[list[WrittenToken]]]:
        for doc in self._of_text.bulk_process(paragraphs) if paragraphs else ():
            yield [
                [(token.start_char, token.end_char, list(map(_stanza_word, token.words))) for token in sentence.tokens]
                for sentence in doc.sentences
            ]

    def _tagged(self, sentences: list[list[str]]) -> Iterator[Word]:
        for token in self._of_tokens(sentences).iter_tokens():
            yield _stanza_word(token.words[0])

    @cached_property
    def _parser(self) -> Any:
        return self._pipeline("tokenize,pos,lemma,depparse", tokenize_pretokenized=True)

    def parse(self, sentences: list[list[str]]) -> Iterator[tuple[int, str]]:
        for sentence in self._parser(sentences).sentences:
            # A multiword token counts as its first word, and a head within it as the token.
            numbers = {word.id: number for number, token in enumerate(sentence.tokens, 1) for word in token.words}
            yield from ((numbers.get(token.words[0].head, 0), token.words[0].deprel) for token in sentence.tokens)


def _stanza_word(word: Any) -> Word:
    return word.text, word.lemma, word.upos, word.xpos, word.feats


_TOOLS = {"udpipe": _UDPipe, "spacy": _Spacy, "stanza": _Stanza}


@cache
def load_tagger(name: str) -> Tagger:
    """Load the tagger that `--tagger` names, such as `spacy:en_core_web_sm`."""
    tool, model = tool_and_model(name)
    if tool not in _TOOLS or not model:
        raise error(f"no tagger is named '{name}'", hint="expected udpipe:FILE, spacy:NAME, stanza:LANGUAGE or none")
    tagger: Tagger = _TOOLS[tool](model)
    return tagger
