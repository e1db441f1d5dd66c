"""The server as a process, through pygls's own client."""

import asyncio
import sys
import unicodedata
from contextlib import asynccontextmanager

import pytest

from rulenerc.workbench.editor.assist import Assistant

types = pytest.importorskip("lsprotocol.types")
from pygls.exceptions import JsonRpcException  # noqa: E402
from pygls.lsp.client import LanguageClient  # noqa: E402

MAIN = 'use "common"\nphase found\n    rule r: "😀é" name+ -> PER\nphase last over found\n    if span in @found: same\n'


@asynccontextmanager
async def editing(folder, text):
    (folder / "common.grammar").write_text("let name = [upos = PROPN]\n")
    (folder / "other.grammar").write_text('use "common"\nlet two = name name\n')
    client, published = LanguageClient("test", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params.diagnostics))
    await client.start_io(sys.executable, "-m", "rulenerc", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=folder.as_uri()))
    client.initialized(types.InitializedParams())
    uri = (folder / "main.grammar").as_uri()
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "rulenerc", 1, text)))
    try:
        yield client, types.TextDocumentIdentifier(uri), lambda: asyncio.wait_for(published.get(), 60)
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


def test_diagnostics_follow_edits_and_count_utf16_units(tmp_path):
    async def session():
        broken = unicodedata.normalize("NFD", MAIN.replace("name+", "nme+"))
        async with editing(tmp_path, broken) as (client, document, diagnostics):
            (problem,) = await diagnostics()
            assert problem.message == "undefined name 'nme'; did you mean 'name'?"
            assert problem.range == types.Range(types.Position(2, 19), types.Position(2, 22))
            change = types.TextDocumentContentChangePartial(problem.range, "name")
            versioned = types.VersionedTextDocumentIdentifier(2, document.uri)
            client.text_document_did_change(types.DidChangeTextDocumentParams(versioned, [change]))
            assert list(await diagnostics()) == []

    asyncio.run(session())


def test_navigation_renaming_and_formatting(tmp_path):
    async def session():
        async with editing(tmp_path, MAIN) as (client, document, _):
            name = types.Position(2, 19)
            hover = await client.text_document_hover_async(types.HoverParams(document, name))
            assert hover.contents.value.strip() == "let name = [upos = PROPN]"
            place = await client.text_document_definition_async(types.DefinitionParams(document, name))
            assert (place.uri, place.range.start) == ((tmp_path / "common.grammar").as_uri(), types.Position(0, 4))

            async def renamed(position, new):
                edit = await client.text_document_rename_async(types.RenameParams(document, position, new))
                return {
                    uri.rpartition("/")[2]: [(one.range.start.line, one.range.start.character) for one in edits]
                    for uri, edits in edit.changes.items()
                }

            assert await renamed(name, "proper") == {
                "common.grammar": [(0, 4)],
                "main.grammar": [(2, 18)],
                "other.grammar": [(1, 10), (1, 15)],
            }
            assert await renamed(types.Position(1, 7), "seen") == {"main.grammar": [(1, 6), (3, 16), (4, 16)]}
            with pytest.raises(JsonRpcException, match="'two' is already defined"):
                await renamed(name, "two")
            options = types.DocumentFormattingParams(document, types.FormattingOptions(4, True))
            (edit,) = await client.text_document_formatting_async(options)
            assert edit.new_text == MAIN.replace("\nphase", "\n\nphase")

    asyncio.run(session())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("[ca", "capitalized"), ("[upos in {NOUN, ", "PROPN"), ("[Case = ", "Gen"), ("na", "name"), ("@", "@found")],
)
def test_completion_in_a_half_typed_rule(tmp_path, typed, offered):
    async def session():
        line = f"    rule s: {typed}"
        async with editing(tmp_path, f"{MAIN}phase more\n{line}") as (client, document, _):
            position = types.CompletionParams(document, types.Position(6, len(line)))
            assert offered in [item.label for item in await client.text_document_completion_async(position)]

    asyncio.run(session())


def test_every_prefix_of_a_grammar_gets_answers(tmp_path):
    path, text = str(tmp_path / "a.grammar"), MAIN.replace('use "common"', 'let name = [upos in {A, "b"}]')
    for size in range(len(text)):
        lines = text[:size].split("\n")
        assistant, cursor = Assistant(path, {path: text[:size]}), (len(lines), len(lines[-1]) + 1)
        assistant.hover(*cursor)
        assistant.definition(*cursor)
        offered = [choice.text for choice in assistant.completions(*cursor)]
        assert "name" in offered or not lines[-1].endswith("rule r: ")
