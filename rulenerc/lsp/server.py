"""Translates between the Language Server Protocol and the workbench.

The protocol counts lines from 0 and characters in the client's code units. Our locations count both from 1, in
characters of the text's NFC form.
"""

from __future__ import annotations

import asyncio
import os
import sys
from itertools import count
from pathlib import Path
from unicodedata import normalize

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulenerc.diagnostics import Diagnostic, Location, RulenercError
from rulenerc.syntax.parser import parse_grammar
from rulenerc.syntax.printer import print_grammar
from rulenerc.workbench.check import check_grammar
from rulenerc.workbench.editor.assist import Assistant

_PAUSE_SECONDS = 0.15  # check only once typing pauses
_REQUEST_FAILED = -32803
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "attribute": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "name": types.CompletionItemKind.Variable,
}
_AtCursor = types.CompletionParams | types.HoverParams | types.DefinitionParams | types.RenameParams


def _path(uri: str) -> str:
    return os.path.realpath((uri.startswith("file:") and to_fs_path(uri)) or uri)


class _Server(LanguageServer):
    edits = 0
    was_shut_down = False

    def unsaved(self) -> dict[str, str]:
        """Return the texts of the open files by their real paths."""
        return {_path(uri): document.source for uri, document in self.workspace.text_documents.items()}

    def uri_of(self, path: str) -> str:
        """Return a file's URI, as the client wrote it if the file is open."""
        return next(
            (uri for uri in self.workspace.text_documents if _path(uri) == os.path.realpath(path)),
            Path(path).absolute().as_uri(),
        )

    def line(self, uri: str, number: int) -> str:
        """Return the text of a line, counting from 0, or an empty string past the end."""
        return (self.workspace.get_text_document(uri).source.split("\n")[number : number + 1] or [""])[0].rstrip("\r")

    def cursor(self, params: _AtCursor) -> tuple[Assistant, int, int]:
        """Return an assistant for the request's file, and the cursor's line and column as we count them."""
        uri, position = params.text_document.uri, params.position
        text = self.line(uri, position.line)
        units = self.workspace.position_codec.client_num_units
        size = next(size for size in count() if size == len(text) or units(text[:size]) >= position.character)
        line = min(position.line, self.workspace.get_text_document(uri).source.count("\n")) + 1
        return Assistant(_path(uri), self.unsaved()), line, _width(text[:size]) + 1

    def range_of(self, uri: str, at: Location) -> types.Range:
        """Convert a location to the protocol's range. Without a column, that is the whole line."""
        number = max(at.line - 1, 0)
        text = self.line(uri, number)

        def position(offset: int) -> types.Position:
            size = next(
                size for size in count(min(offset, len(text))) if size == len(text) or _width(text[: size + 1]) > offset
            )
            return types.Position(number, self.workspace.position_codec.client_num_units(text[:size]))

        first = at.column - 1 if at.column else len(text) - len(text.lstrip())
        return types.Range(position(first), position(first + at.width if at.column else len(text)))

    def diagnostic(self, uri: str, problem: Diagnostic) -> types.Diagnostic:
        """Convert a diagnostic. One about another file goes on the first line."""
        here = os.path.realpath(problem.at.path) == _path(uri)
        message = "; ".join(
            filter(None, (problem.message if here else f"{problem.at}: {problem.message}", problem.hint))
        )
        place = self.range_of(uri, problem.at if here else Location())
        return types.Diagnostic(place, message, _SEVERITIES.get(problem.severity), source="rulenerc")

    async def check_open_files(self) -> None:
        """Check all the open files, since one may use another, unless a newer edit arrives first."""
        self.edits = edit = self.edits + 1
        await asyncio.sleep(_PAUSE_SECONDS)
        for uri in list(self.workspace.text_documents):
            problems = (
                await asyncio.to_thread(check_grammar, Path(_path(uri)), unsaved=self.unsaved())
                if edit == self.edits
                else []
            )
            if edit == self.edits and uri in self.workspace.text_documents:
                found = [self.diagnostic(uri, problem) for problem in problems]
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found))


def _width(text: str) -> int:
    """Return a text's length in the characters that locations count."""
    return len(normalize("NFC", text.removeprefix("\ufeff")))


def serve() -> int:
    """Talk over standard input and output. The protocol wants the status 0 after `shutdown`, and 1 without it."""
    server = create_server()
    # pygls closes the stream that it writes to, so it gets one of its own.
    with open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
    return 0 if server.was_shut_down else 1


def create_server() -> _Server:
    """Return a language server with all its features registered."""
    server = _Server("rulenerc", "1")

    @server.feature(types.SHUTDOWN)
    def shut_down(*_: object) -> None:
        server.was_shut_down = True

    async def changed(ls: _Server, _: object) -> None:
        await ls.check_open_files()

    for event in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_SAVE):
        server.feature(event)(changed)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list("[@.={")))
    def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
        assistant, line, column = server.cursor(params)
        completions = assistant.completions(line, column)
        typed = assistant.typed_word(line, column)
        replaced = server.range_of(params.text_document.uri, Location("", line, column - len(typed), len(typed)))
        return [
            types.CompletionItem(
                text, kind=_KINDS[kind], detail=detail or None, text_edit=types.TextEdit(replaced, text)
            )
            for text, kind, detail in completions
        ]

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        text = Assistant.hover(*server.cursor(params))
        # An indented block, which no text inside can close.
        block = text and "".join(f"    {line}\n" for line in text.split("\n"))
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, block)) if block else None

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> types.Location | None:
        at = Assistant.definition(*server.cursor(params))
        return types.Location(server.uri_of(at.path), server.range_of(server.uri_of(at.path), at)) if at else None

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    def rename(params: types.RenameParams) -> types.WorkspaceEdit:
        root, name = server.workspace.root_path, params.new_name.removeprefix("@")
        project = [
            *Path(_path(params.text_document.uri)).parent.glob("*.grammar"),
            *(Path(root).rglob("*.grammar") if root else ()),
        ]
        try:
            places = Assistant.renaming(*server.cursor(params), name, [*project, *map(Path, server.unsaved())])
        except RulenercError as refused:
            raise JsonRpcException(refused.diagnostics[0].message, _REQUEST_FAILED) from None
        changes: dict[str, list[types.TextEdit]] = {}
        for at in places:
            uri = server.uri_of(at.path)
            changes.setdefault(uri, []).append(types.TextEdit(server.range_of(uri, at), name))
        return types.WorkspaceEdit(changes)

    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    def format_file(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        text = server.workspace.get_text_document(params.text_document.uri).source
        try:
            formatted = print_grammar(parse_grammar(text))
        except RulenercError:
            return None
        whole = types.Range(types.Position(0, 0), types.Position(text.count("\n") + 1, 0))
        return [] if formatted == text else [types.TextEdit(whole, formatted)]

    return server
