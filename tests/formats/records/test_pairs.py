"""spaCy's training examples, and spans that a change to the text or to other spans affects."""

import json

import pytest

from rulenerc.formats import chunks

PAIRS = [["Ada é {left}.", {"entities": [[0, 3, "PER"]], "cats": {"x": 1}}], ["in Oslo", {"entities": []}]]
SPELLINGS = {
    "array": json.dumps(PAIRS, indent=1),
    "lines": "".join(json.dumps(pair, ensure_ascii=False) + "\r\n" for pair in PAIRS),
    "annotator": json.dumps({"classes": ["PER"], "annotations": [None, *PAIRS, None]}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_pairs_are_read_and_retagged(spelling, read, cli, write):
    content = SPELLINGS[spelling]
    assert (read(content).format, read(content).entities) == ("spacy-pairs", [("Ada", "PER")])
    write("keep.grammar", "phase p\n    keep all @input\n")
    assert cli("apply", "keep.grammar", write("in.json", content)) == content
    tagged = cli("apply", "names.grammar", "in.json")
    assert read(tagged).entities == [("Ada", "NE"), ("Oslo", "NE")]
    assert '{"entities": [[0, 3, "NE"]], "cats": {"x": 1}}' in tagged


def test_a_long_array_of_pairs_is_cut_between_them(cli, write, monkeypatch):
    whole = cli("apply", "names.grammar", write("in.json", json.dumps(PAIRS * 30, ensure_ascii=False)))
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 800)
    assert cli("apply", "names.grammar", "in.json") == whole and len(json.loads(whole)) == 60


@pytest.mark.parametrize(
    ("rest", "cause"),
    [("", "the array is not closed"), (',["a", {"b": }]]', "this is not valid JSON"), (",7]", "this is not a pair")],
)
def test_a_malformed_pair_is_located(rest, cause, cli, write):
    content = '[["a", {}],\n["b", {}]' + rest
    assert f"in.json:2: error: {cause}" in cli("convert", write("in.json", content), "--to", "iob2", status=1)


@pytest.mark.parametrize("start", [0, 1])
def test_spans_in_csv_may_or_may_not_count_a_space_before_the_text(start, read, cli, write):
    content = f'id,text,label\n1, Ann Lee left.,"[[{start}, {start + 7}, ""PER""]]"\n'
    assert read(content).entities == [("Ann Lee", "PER")] and read(content).block.annotation().trims is None
    assert cli("apply", "names.grammar", write("in.csv", content)) == content.replace("PER", "NE")


def test_spaces_before_a_script_without_spaces_are_counted(read):
    corpus = read(json.dumps({"text": " 我在北京啊。", "label": [[3, 5, "LOC"]]}))
    starts, ends = corpus.block.annotation().character_offsets(*corpus.block.content.text()[1:3])
    assert corpus.text[starts[0] : ends[0]] == "北京"


def test_prodigys_relations_go_with_their_spans(cli, write):
    ann, oslo, rain = ({"start": at, "end": at + 4, "label": "NE"} for at in (0, 8, 13))
    relations = [{"head": 0, "child": 2, "head_span": ann, "child_span": child} for child in (oslo, rain)]
    task = {"text": "Anna in Oslo rain", "spans": [ann, oslo, rain], "relations": relations, "answer": "accept"}
    tagged = json.loads(cli("apply", "names.grammar", write("in.jsonl", json.dumps(task))))
    assert (tagged["spans"], tagged["relations"]) == ([ann, oslo], relations[:1])
