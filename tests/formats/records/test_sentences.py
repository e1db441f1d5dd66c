import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulenerc.corpus.vocabulary import Vocabularies
from rulenerc.diagnostics import RulenercError
from rulenerc.formats.chunks import Chunk
from rulenerc.formats.records.json_file import JsonTable
from rulenerc.formats.records.labels import parse_labels

NAMES = ("O", "B-PER", "I-PER", "B-NE")
LABELS = ("--labels", ",".join(NAMES))
TOKENS = ["Ada", "Quill", "left"]
FEATURES = {
    "pos": {"feature": {"names": ["NN", "VB"]}},
    "ner_tags": {"feature": {"names": NAMES, "_type": "ClassLabel"}},
}
IOB2 = "Ada\tB-PER\nQuill\tI-PER\nleft\tO\n\n"


@pytest.mark.parametrize(
    "record",
    [{"tokens": TOKENS, "pos_tags": [9, 9, 7], "chunk_tags": [1, 2, 3], "ner_tags": [1, 2, -100]},
     {"tokens": TOKENS, "ner_tags": [1, "I-PER", 0.0]},
     {"words": TOKENS, "labels": ["1", "2", "0"]},
     {"tokens": TOKENS, "ner_tags": [7, 8, 9], "labels": ["B-PER", "I-PER", "O"]},
     {"tokens": TOKENS, "ner_tags": [1, 2, 0], "spans": ["PER: Ada Quill"], "langs": ["en"] * 3},
     {"text": "Ada Quill left", "labels": "B-PER I-PER O"},
     {"sentence": TOKENS, "tags": ["B-PER", "I-PER", "O"]},
     {"tokens": TOKENS, "entities": [{"type": "PER", "start": 0, "end": 2}]},
     {"tokens": TOKENS, "spans": [{"label": "PER", "token_start": 0, "token_end": 1}]},
     {"tokenized_text": TOKENS, "ner": [[0, 1, "PER"]]}],
)  # fmt: skip
@pytest.mark.parametrize("is_array", [False, True])
def test_the_ways_to_give_entities(cli, write, record, is_array):
    content = json.dumps([record], indent=2) if is_array else json.dumps(record)
    assert cli("convert", write("in", content), "--to", "iob2", *LABELS) == IOB2
    assert cli("apply", write("keep.grammar", "phase p\n    keep all @input\n"), "in", *LABELS) == content
    write("out", cli("apply", "names.grammar", "in", *LABELS))
    assert cli("convert", "out", "--to", "iob2", "--labels", ",".join((*NAMES, "I-NE"))) == IOB2.replace("PER", "NE")


@pytest.mark.parametrize("cell", ["['Ada', 'Quill', 'left']", "['Ada' 'Quill'\n 'left']", "Ada Quill left"])
def test_lists_in_csv_cells(cli, write, cell):
    assert cli("convert", write("in.csv", f'tokens,ner_tags\n"{cell}",[1 2 0]\n'), "--to", "iob2", *LABELS).endswith(
        IOB2
    )


def test_numbers_need_names(cli, write):
    write("in", '{"tokens": ["a"], "ner_tags": [0]}\n{"tokens": ["Bo"], "ner_tags": [4]}\n')
    assert "--labels O,B-PER" in cli("eval", "in", "names.grammar", status=1)
    assert "in:2: error: 4 under 'ner_tags' has no name" in cli("eval", "in", "names.grammar", *LABELS, status=1)
    assert cli("apply", "names.grammar", "in").endswith('"ner_tags": [4], "tags": ["B-NE"]}\n')
    write("dataset_info.json", json.dumps({"features": {"ner_tags": {"feature": {"names": [*NAMES, "B-X"]}}}}))
    assert cli("convert", "in", "--to", "iob2").endswith("Bo\tB-X\n\n")


def test_a_new_tag_gets_the_next_number(cli, write):
    tagged = cli("apply", "names.grammar", write("in", json.dumps({"tokens": TOKENS, "ner_tags": [1, 2, 0]})), *LABELS)
    assert json.loads(tagged)["ner_tags"] == [3, 4, 0]
    assert "get the next free ones: I-NE" in cli.notices


def test_numbers_beside_names_stay_in_step(cli, write):
    records = [{"tokens": ["a", "Bo"], "tags": ["B-NE", "O"], "ner_tags": [5, 0], "ids": [1, 1]}]
    assert json.loads(cli("apply", "names.grammar", write("in", json.dumps(records)))) == [
        {"tokens": ["a", "Bo"], "tags": ["O", "B-NE"], "ner_tags": [0, 5], "ids": [1, 1]}
    ]


README = "---\ndataset_info:\n  features:\n  - name: ner_tags\n    sequence:\n      class_label:\n        names:\n"


@pytest.mark.parametrize(
    "content",
    ["\ufeff" + "\r\n".join(NAMES) + "\r\n\r\n", json.dumps(NAMES), str(list(NAMES)),
     json.dumps({"features": FEATURES}),
     json.dumps({name: number for number, name in reversed(list(enumerate(NAMES)))}, indent="\t"),
     json.dumps({"id2label": dict(enumerate(NAMES))}), json.dumps({"default": {"features": FEATURES}}),
     README + "".join(f"          '{number}': {name}\n" for number, name in enumerate(NAMES)) + "---\n# A: b: c\n"],
)  # fmt: skip
def test_the_files_that_name_tags(tmp_path, content):
    (tmp_path / "names").write_text(content)
    assert parse_labels(str(tmp_path / "names")) == NAMES


def test_relations_follow_the_positions_of_their_spans(cli, write):
    spans = [{"type": "A", "start": 1, "end": 2}, {"type": "B", "start": 2, "end": 3}]
    write("in", json.dumps({"tokens": TOKENS, "entities": spans, "relations": [{"type": "r", "head": 0, "tail": 1}]}))
    tagged = cli("apply", write("g.grammar", 'phase p\n    rule r: "Ada" -> X\n    keep all @input\n'), "in")
    assert json.loads(tagged)["relations"] == [{"type": "r", "head": 1, "tail": 2}]


ONE = '{"tokens": ["a"]}'


@pytest.mark.parametrize(
    ("content", "message"),
    [(f"[{ONE},\n{ONE}\n{ONE}]", "in:3: error: a comma or a bracket is missing"),
     (f"[{ONE},\n{ONE}\n", "in:2: error: the array is not closed"),
     (f"[{ONE},\n7,\n{ONE}]", "in:2: error: this is not a JSON object"),
     (f"[{ONE},\n]", "in:2: error: this is not valid JSON"),
     (f'{ONE}\n{{"tokens": ["a"]\n{ONE}\n', "in:2: error: this is not valid JSON"),
     (f'{ONE}\n{{"tokens": ["a\n{ONE}\n', "in:2: error: this is not valid JSON"),
     (f'{ONE}\n{{"tokens": ["a"],\n"x": tru}}\n', "in:3: error: this is not valid JSON"),
     (f'{ONE}\n{{"tokens": ["a", 1]}}\n', "in:2: error: this record has no list of strings")],
)  # fmt: skip
def test_broken_json_has_its_line(cli, write, content, message):
    assert message in cli("apply", "names.grammar", write("in", content), status=1)


TEXTS = st.text('{}[]",:\\ é\n', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=150)
@given(st.lists(st.dictionaries(TEXTS, VALUES, max_size=3), max_size=3), st.sampled_from([None, 1]), st.integers(0, 99))
def test_a_table_agrees_with_the_json_module(records, indent, place):
    data = json.dumps(records, indent=indent).encode()
    table = JsonTable(Chunk(data, Vocabularies()), is_array=True)
    table.check()
    assert table.other_values(()) == records
    changes = {":": {row: [row] for row, record in enumerate(records) if record}}
    assert json.loads(table.edited(changes, {})) == [one and one | {":": [row]} for row, one in enumerate(records)]
    damaged = data[: place % len(data)] + data[place % len(data) + 1 :]
    try:
        json.loads(damaged)
    except ValueError:
        with pytest.raises(RulenercError):
            JsonTable(Chunk(damaged, Vocabularies()), is_array=True).check()


@pytest.fixture
def parquet():
    return pytest.importorskip("pyarrow.parquet")


def data_set(parquet, path, size=1):
    import pyarrow as arrow

    columns = {
        "tokens": [TOKENS] * size, "pos": [[0, 0, 1]] * size, "raw": [b"\xff"] * size,
        "ner_tags": arrow.array([[1, 2, 0]] * size, arrow.list_(arrow.int32())),
    }  # fmt: skip
    table = arrow.table(columns, metadata={"huggingface": json.dumps({"info": {"features": FEATURES}})})
    parquet.write_table(table, path, compression="gzip")
    return table


def test_parquet_is_named_by_its_metadata(cli, write, parquet):
    table = data_set(parquet, "in")
    assert cli("convert", "in", "--to", "iob2") == IOB2
    assert json.loads(cli("convert", "in", "--to", "jsonl", "--tagset", "none"))["xpos"] == ["NN", "NN", "VB"]
    cli("apply", write("keep.grammar", "phase p\n    keep all @input\n"), "in", "-o", "kept")
    assert Path("kept").read_bytes() == Path("in").read_bytes()
    cli("apply", "names.grammar", "in", "-o", "out")
    out = parquet.read_table("out")
    assert (out.to_pylist(), out.schema.types) == ([table.to_pylist()[0] | {"ner_tags": [3, 4, 0]}], table.schema.types)
    assert cli("convert", "out", "--to", "iob2") == IOB2.replace("PER", "NE")
    assert "not a complete Parquet file" in cli("convert", write("cut", Path("in").read_bytes()[:-9]), status=1)


def test_parquet_is_read_in_blocks_of_whole_documents(cli, parquet, monkeypatch):
    from rulenerc.formats.stream import ReadOptions, map_blocks, read_corpus

    data_set(parquet, "in", 3500)
    monkeypatch.setattr("rulenerc.formats.chunks.BLOCK_BYTES", 3000)
    blocks = [block for block, _ in map_blocks("in", lambda _: None, ReadOptions(), True)]
    assert [block.tokens.size for block in blocks] == [3000, 3000, 4500]
    cli("apply", "names.grammar", "in", "in", "--key", "PRED", "-o", "out.parquet")
    assert read_corpus("out.parquet", ReadOptions(gold_key="PRED")).annotation().spans.size == 7000


def test_parquet_with_texts(cli, parquet):
    import pyarrow as arrow

    parquet.write_table(arrow.table({"text": ["no one", None, "to Oslo"], "n": [1, 2, 3]}), "in")
    cli("apply", "names.grammar", "in", "-o", "out")
    spans = [{"start": 3, "end": 7, "label": "NE", "text": "Oslo"}]
    assert parquet.read_table("out").to_pydict()["spans"] == [[], None, spans]
    assert json.loads(cli("convert", "out", "--to", "spans").splitlines()[1]) == {
        "text": "to Oslo",
        "spans": spans,
        "n": 3,
    }
