import json
from pathlib import Path

import pytest

from rulenerc.corpus.annotation import Annotation
from rulenerc.corpus.spans import Spans
from rulenerc.formats import chunks, sources
from rulenerc.formats.output.saving import save_annotation
from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus

KEEP = "phase p\n    keep all @input\n"
TEXT = "Ada Quill left Oslo."


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def result(start, end, label, text=TEXT):
    value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
    return {"id": f"x{start}", "from_name": "ner", "to_name": "body", "type": "labels", "value": value}


def task(*annotations, text=TEXT, **keys):
    return {
        "data": {"source": "a source that is longer than the text", "story": text},
        "annotations": annotations,
        **keys,
    }


def found(cli, path, *options):
    rows = map(json.loads, cli("convert", path, "--to", "entities-jsonl", *options).splitlines())
    return [(row["text"], row["type"]) for row in rows]


FILES = {
    "doccano": lines({"id": 1, "text": TEXT, "label": [[0, 9, "PER"], [15, 19, "LOC"]], "Comments": []}),
    "doccano labels": lines({"text": TEXT, "labels": [[15, 19, "LOC"], [0, 9, "PER"]], "meta": {}}),
    "doccano data": lines({"data": TEXT, "label": [[0, 9, "PER"], [15, 19, "LOC"]]}),
    "doccano entities": lines({"text": TEXT, "relations": [], "entities": [
        {"id": 5, "label": "PER", "start_offset": 0, "end_offset": 9},
        {"id": 6, "label": "LOC", "start_offset": 15, "end_offset": 19}]}),
    "prodigy": lines({"text": TEXT, "answer": "accept", "spans": [
        {"start": 0, "end": 9, "label": "PER"}, {"start": 15, "end": 19, "label": "LOC"},
        {"start": 10, "end": 14, "label": "LOC", "answer": "reject"}]}),
    "label-studio": json.dumps([task({"result": [result(0, 9, "PER"), result(15, 19, "LOC"),
                                                 {"type": "choices", "value": {"choices": ["news"]}}]})], indent=2),
    "spans minimal export": json.dumps([{"text": TEXT, "label": [
        result(0, 9, "PER")["value"], result(15, 19, "LOC")["value"]]}]),
    "spans by type": lines({"content": TEXT, "mentions": [
        {"begin": 0, "end": 10, "type": "PER"}, {"begin": 15, "end": 19, "type": "LOC"}]}),
    "spans in columns": lines({"text": TEXT, "entities": {
        "start": [0, 15], "end": [9, 19], "label": ["PER", "LOC"]}}),
    "spans with tokens": lines({"text": TEXT, "tokens": TEXT.split(),
                                "entities": [[0, 9, "PER"], [15, 19, "LOC"]]}),
    "dataturks": lines({"content": TEXT, "extras": None, "annotation": [
        {"label": ["LOC"], "points": [{"start": 15, "end": 18, "text": "Oslo"}]},
        {"label": [], "points": [{"start": 10, "end": 13, "text": "left"}]},
        {"label": "PER", "points": [{"start": 0, "end": 9, "text": "Ada Quill "}]}]}),
    "pubtator": "7|t|Ada Quill left\r\n7|a|Oslo.\r\n7\t0\t9\tAda Quill\tPER\tQ1\r\n"
                "7\t15\t19\tOslo\tLOC\r\n7\tCID\tQ1\tQ2\r\n",
    "text-csv": f'\ufeffId;Text;entities\r\n"1";{TEXT};[(0, 9, \'PER\'), (15, 19, \'LOC\')]\r\n',
}  # fmt: skip


@pytest.mark.parametrize("name", FILES)
def test_each_dialect_is_read_kept_and_retagged(cli, write, name):
    write("in", FILES[name])
    assert read_corpus("in").source.format == name.split()[0]
    assert found(cli, "in") == [("Ada Quill", "PER"), ("Oslo", "LOC")]
    assert cli("apply", write("keep.grammar", KEEP), "in") == cli("convert", "in") == FILES[name]
    cli("apply", "names.grammar", "in", "-o", "out")
    assert read_corpus("out").source.format == name.split()[0]
    predictions = ("--gold-key", "predictions") * (name == "label-studio")
    assert found(cli, "out", *predictions) == [("Ada Quill", "NE"), ("Oslo", "NE")]
    by_files, by_grammar = (json.loads(cli("eval", "in", other, "--json")) for other in ("out", "names.grammar"))
    assert by_files["entities"] == by_grammar["entities"]


@pytest.mark.parametrize("name", FILES)
def test_a_persons_edit_reads_back(cli, write, name):
    corpus = read_corpus(write("in", FILES[name]))
    save_annotation(corpus, corpus.annotation().replaced(0, 2, "ORG").replaced(3, 4, "").replaced(2, 3, "X"), "in")
    assert found(cli, "in") == [("Ada Quill", "ORG"), ("left", "X")]


@pytest.mark.parametrize("to", ["spans", "doccano", "prodigy", "label-studio"])
@pytest.mark.parametrize("name", FILES)
def test_each_dialect_becomes_each_other(cli, write, name, to):
    cli("convert", write("in", FILES[name]), "--to", to, "-o", "out")
    assert found(cli, "out") == [("Ada Quill", "PER"), ("Oslo", "LOC")]


def test_dataturks_points_include_their_end_and_null_is_unannotated(cli, write):
    points = [{"start": 0, "end": 2, "text": "Ada"}, {"start": 8, "end": 10, "text": "Eva"}]
    labelled = {"content": "Ada and Eva", "annotation": [{"label": ["PER"], "points": points}]}
    write("in", lines({"content": "to Oslo", "annotation": None}, labelled))
    assert found(cli, "in") == [("Ada", "PER"), ("Eva", "PER")]
    with pytest.warns(UserWarning, match="nobody has annotated"):
        assert read_corpus("in", ReadOptions(role="reference")).annotated().tolist() == [False, True]
    first, second = map(json.loads, cli("apply", "names.grammar", "in", "--key", "found").splitlines())
    assert first["found"] == [{"label": ["NE"], "points": [{"start": 3, "end": 6, "text": "Oslo"}]}]
    assert second["annotation"] == labelled["annotation"]
    corpus = read_corpus("in")
    save_annotation(corpus, corpus.annotation().replaced(2, 3, ""), "in")
    assert found(cli, "in") == [("Eva", "PER")]
    write("in", lines(labelled, {"content": "Ada", "annotation": [{"label": ["PER"], "points": [{"start": 0}]}]}))
    assert "in:2: error: item 1 under 'annotation' is not a span" in cli("convert", "in", "--to", "iob2", status=1)


def test_other_keys_pass_through_a_conversion(cli, write):
    write("in", lines({"id": 4, "text": " Ada left ", "label": "news", "meta": {"a": [1]}}))
    assert json.loads(cli("apply", "names.grammar", "in", "--to", "doccano")) == {
        "text": " Ada left ", "label": [[1, 4, "NE"]], "id": 4, "original_label": "news", "meta": {"a": [1]},
    }  # fmt: skip
    cli("convert", "in", "--to", "iob2")
    assert "1 value of 'label', 1 value of 'meta'" in cli.notices


def test_tokenized_sentences_become_a_task_each_unless_they_are_in_a_document(cli, write):
    written = cli("convert", write("in", "a O\n\nBo B-X\n\n-DOCSTART- O\n\nc O\n\nDi B-X\n"), "--to", "prodigy")
    tasks = list(map(json.loads, written.splitlines()))
    assert [one["text"] for one in tasks] == ["a", "Bo", "c\nDi"]
    assert tasks[2]["spans"] == [{"start": 2, "end": 4, "label": "X", "text": "Di", "token_start": 1, "token_end": 1}]


def test_nothing_runs_from_one_text_to_the_next(cli, write):
    write("in", lines({"id": "a", "text": "to New"}, {"text": None}, {"text": " "}, {"id": "b", "text": " York"}))
    rows = map(json.loads, cli("apply", "names.grammar", "in", "--to", "entities-jsonl").splitlines())
    assert [(row["document"], row["text"], row["start"]) for row in rows] == [("a", "New", 3), ("b", "York", 1)]
    assert read_corpus("in").location(2).line == 4


@pytest.mark.parametrize(("start", "end"), [(11, 16), (13, 18)])
@pytest.mark.parametrize("key", ["label", "spans"])
def test_offsets_count_code_points_or_utf16_units(cli, write, key, start, end):
    record = {"text": "😊😊 we love Quito a lot", key: [[start, end, "LOC"]]}
    assert found(cli, write("in", lines(record))) == [("Quito", "LOC")]
    assert json.loads(cli("apply", "names.grammar", "in"))[key] == [[start, end, "NE"]]


def test_doccanos_relation_projects_get_spans_with_ids(cli, write):
    record = json.loads(
        cli("apply", "names.grammar", write("in.txt", "to Oslo"), "--to", "doccano", "--key", "entities")
    )
    assert record["entities"] == [{"id": 1, "start_offset": 3, "end_offset": 7, "label": "NE"}]
    assert record["relations"] == []


def test_spaces_that_an_editor_added_move_no_span(cli, write):
    assert found(cli, write("in.csv", 'id, text, label\n1, to Oslo, "[[3, 7, ""X""]]"\n')) == [("Oslo", "X")]
    assert cli("apply", "names.grammar", "in.csv") == 'id, text, label\n1, to Oslo,"[[3, 7, ""NE""]]"\n'
    assert found(cli, write("in", "1|t|A b  \n1|a|Oslo \n1\t4\t8\tOslo\tX \n")) == [("Oslo", "X")]


def test_each_tool_gets_its_own_unit(cli, write):
    write("in.txt", "😊 to Quito")
    assert json.loads(cli("apply", "names.grammar", "in.txt", "--to", "doccano"))["label"] == [[6, 11, "NE"]]
    assert json.loads(cli("apply", "names.grammar", "in.txt", "--to", "prodigy"))["spans"][0]["start"] == 5


def test_spans_fit_prodigys_own_tokens(cli, write):
    bounds = [(0, 3), (3, 4), (4, 9), (10, 11), (11, 14)]
    text = "New-style  Ada"
    tokens = [{"text": text[start:end], "start": start, "end": end, "id": n} for n, (start, end) in enumerate(bounds)]
    spans = json.loads(cli("apply", "names.grammar", write("in", lines({"text": text, "tokens": tokens}))))["spans"]
    assert [(span["text"], span["token_start"], span["token_end"]) for span in spans] == [("New", 0, 0), ("Ada", 4, 4)]


def prodigy_task(answer, spans=((0, 3, "NE"),)):
    return {
        "text": "Ada left",
        "spans": [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans],
    } | answer


NOT_GOLD = {
    "prodigy": lines(*[prodigy_task({"answer": "accept"})] * 5, prodigy_task({"answer": "reject"}, [(4, 8, "BAD")]),
                     prodigy_task({"answer": "ignore"}, ()), prodigy_task({}, [(4, 8, "BAD")])),
    "label-studio": json.dumps([
        *[task({"result": [result(0, 3, "NE")]}, {"result": [], "was_cancelled": True}, text="Ada left")] * 5,
        task({"result": [result(0, 3, "BAD")], "was_cancelled": True}), task(),
        task(predictions=[{"result": [result(0, 3, "BAD")]}])]),
}  # fmt: skip


@pytest.mark.parametrize("name", NOT_GOLD)
def test_only_what_a_person_accepted_is_gold(cli, write, name):
    from rulenerc.features.gold import read_gold

    write("in", NOT_GOLD[name])
    cli("apply", "names.grammar", "in", "-o", "tagged")
    cli("apply", "names.grammar", "in", "-o", "tagged.conllu")
    for predicted in ("names.grammar", "tagged", "tagged.conllu"):
        scores = json.loads(cli("eval", "in", predicted, "--json"))
        assert "are skipped" in cli.notices
        assert "BAD" not in str(scores)
        assert cli("eval", "in", predicted).splitlines()[1].split()[1:4] == ["100.00"] * 3, predicted
    with pytest.warns(UserWarning, match="are skipped"):
        assert read_gold("in", ReadOptions()).size == 10


def test_label_studio_reads_ground_truth_or_else_the_latest(cli, write):
    early, late = ({"result": [result(0, 3, label)], "updated_at": day} for label, day in (("A", "01"), ("B", "02")))
    assert found(cli, write("in", json.dumps([task(late, early), task(early | {"ground_truth": True}, late)]))) == [
        ("Ada", "B"), ("Ada", "A"),
    ]  # fmt: skip
    assert "several annotations that differ" in cli.notices


def test_a_grammar_only_adds_a_prediction_to_label_studios_tasks(cli, write):
    theirs = {"model_version": "other", "result": [result(0, 3, "X")]}
    tasks = json.loads(json.dumps([task({"result": [result(0, 9, "PER")]}, predictions=[theirs]), task()]))
    once = cli("apply", "names.grammar", write("in", json.dumps(tasks)))
    assert cli("apply", "names.grammar", write("in", once)) == once
    first, second = json.loads(once)
    assert (first["annotations"], first["predictions"][0]) == (tasks[0]["annotations"], theirs)
    assert [(one["from_name"], one["to_name"]) for one in second["predictions"][0]["result"]] == [("ner", "body")] * 2
    write("predicted", json.dumps([second]))
    assert "--gold-key predictions" in cli("eval", "predicted", "names.grammar", status=1)
    cli("eval", "predicted", "names.grammar", "--gold-key", "predictions")


def test_relations_go_with_their_entities(cli, write):
    record = json.loads(FILES["doccano entities"]) | {"relations": [{"from_id": 5, "to_id": 6, "type": "in"}]}
    grammar = 'phase p\n    rule r: "left" -> X\n    keep all @input\n'
    tagged = json.loads(cli("apply", write("g.grammar", grammar), write("in", lines(record))))
    assert ([one["id"] for one in tagged["entities"]], tagged["relations"]) == ([5, 7, 6], record["relations"])
    assert json.loads(cli("apply", "names.grammar", "in"))["relations"] == []
    assert "1 relation of entities that were removed" in cli.notices


@pytest.mark.parametrize("to", ["spans", "prodigy", "label-studio", "jsonl", "json", "parquet"])
def test_fields_are_written_and_read(cli, write, read, conllu, to):
    if to == "parquet":
        pytest.importorskip("pyarrow")
    fields = {0: {"id": "Q1", "label": 'a"b'}, 1: {"kind": "x"}}
    entities = Annotation(Spans.of([(0, 2, "ORG"), (1, 2, "LOC")]), fields=fields)
    cli("convert", write("in", read(conllu("1 Ann", "2 Rome")).retagged(entities)), "--to", to, "-o", "out")
    assert read_corpus("out").annotation().fields == fields
    cli("convert", write("bare", conllu("1 Ann", "2 Rome")), "--to", to, "-o", "out")
    save_annotation(read_corpus("out"), entities, "out")
    assert read_corpus("out").annotation().fields == fields


@pytest.mark.parametrize(
    ("content", "message"),
    [(lines({"text": "a"}, {"text": "Ada", "label": [[0, 4, "X"]]}), "in:2: error: the span from 0 to 4 is not within"),
     (lines({"text": "Ada Bo", "spans": [{"start": 0, "end": 3, "text": "Bo", "label": "X"}]}),
      "has 'Ada' from 0 to 3"),
     (lines({"text": "Ada", "label": [[0, 3, "X"], 7]}), "7 under 'label' is not a span"),
     (lines({"text": "Ada", "entities": [{"name": "Ada"}]}), "under 'entities' is not a span"),
     (lines({"text": "a"}, {"txt": "a"}), "in:2: error: this record has no text"),
     ('{"text": "a"}\n{"text": "\\ud83d"}\n', "in:2: error: the text has half of"),
     ("1|t|Ada\n1|a|Bo\n1\t0\t3\tAda\tX\n1\t4\t6\tCy\tX\n", "in:4: error: the text has 'Bo'"),
     ("1|t|Ada\n2\t0\t3\tAda\tX\n", "in:2: error: this line does not belong to the article"),
     ('id,text\n' + '1,a b\n' * 20 + '2,"c d\n', "in:22: error: a quotation mark in this row is never closed"),
     ('id,text\n' + '1,a b\n' * 20 + '2,c, d\n', "in:22: error: this row has 3 cells")],
)  # fmt: skip
def test_a_fault_has_its_line_and_cause(cli, write, content, message):
    assert message in cli("convert", write("in", content), "--to", "iob2", status=1)


def test_csv_gets_a_column_and_keeps_its_cells(cli, write):
    rows = 'id,Story\r\n"1","to ""Oslo"",\r\nwe go"\r\n\r\n2,none here'
    spans = '"[{""start"": 4, ""end"": 8, ""label"": ""NE"", ""text"": ""Oslo""}]"'
    expected = f'id,Story,spans\r\n"1","to ""Oslo"",\r\nwe go",{spans}\r\n\r\n2,none here,[]'
    assert cli("apply", "names.grammar", write("in", rows), "--text-key", "story") == expected
    assert cli("apply", write("keep.grammar", KEEP), "in", "--text-key", "story") == rows
    assert cli("apply", "names.grammar", "in", write("b", rows), "--text-key", "story").count("id,Story") == 1


@pytest.mark.parametrize(
    "content", ["Dear all,\ntext, as you know\nis hard, I fear\n", "text\nis here now\n", "text,tag\nAda,B-X\nis,O\n"]
)
def test_prose_and_rows_of_tokens_are_no_table_of_texts(read, content):
    assert read(content).format != "text-csv"


@pytest.mark.parametrize("kind", ["lines", "array", "pretty", "csv", "pubtator", "tokens"])
def test_blocks_add_up_to_the_whole_file(cli, write, monkeypatch, kind):
    records = [{"id": n, "text": f'in {{Town{n}}} \\ "é"' + " x" * (900 if n in (0, 70) else 0)} for n in range(300)]
    write("in", {
        "lines": lines(*records), "array": json.dumps(records), "pretty": json.dumps(records, indent=1),
        "csv": "id,text\n" + "".join(f'{n},"in\nTown{n}"\n' for n in range(300)),
        "pubtator": "".join(f"{n}|t|in Town{n}\n{n}|a|a|t|b\n\n" for n in range(300)),
        "tokens": json.dumps([{"document": n // 7, "tokens": ["in", f"Town{n}"]} for n in range(300)]),
    }[kind])  # fmt: skip
    whole, tagged = read_corpus("in"), cli("apply", "names.grammar", "in")
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(sources, "PIECE_BYTES", 500)
    for whole_documents in (False, True):
        blocks = [block for block, _ in map_blocks("in", lambda _: None, ReadOptions(), whole_documents)]
        assert len(blocks) > 3
        assert b"".join(block.chunk.data for block in blocks) == Path("in").read_bytes()
        assert blocks[-1].location(blocks[-1].tokens.size - 1) == whole.location(whole.tokens.size - 1)
    assert [name for block in blocks for name in block.document_ids()] == whole.document_ids()
    assert cli("apply", "names.grammar", "in") == tagged


def test_arrays_and_lines_are_joined_into_one_file(cli, write):
    write("a", json.dumps([{"text": "Ada"}], indent=1))
    write("b", '{"text": "Bo"}')
    assert [one["text"] for one in json.loads(cli("apply", "names.grammar", "a", "b", "a"))] == ["Ada", "Bo", "Ada"]
    assert [json.loads(line)["text"] for line in cli("convert", "b", "a", "b").splitlines()] == ["Bo", "Ada", "Bo"]
