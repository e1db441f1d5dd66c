import mimetypes
import random
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest

pytest.importorskip("flask")

from rulenerc.files import SHIPPED
from rulenerc.studio.server import SECRET_HEADER, listen, make_app

AFTER_IN = '    rule after_in: "in" < word+ -> LOC\n'
TREE = """
phase typed over names
    if span.size = 1:
        if before(1)[form = "in"]: LOC
        else: PER
    else: same
"""


class Page:
    def __init__(self, session):
        self.client = make_app(session, "secret").test_client()
        self.file = self.ask("sync", filters={})["files"][0]

    def post(self, question, **content):
        return self.client.post(f"/api/{question}", json=content, headers={SECRET_HEADER: "secret"})

    def ask(self, question, **content):
        response = self.post(question, **content)
        assert response.status_code == 200, response.json
        return response.json

    def edited(self, more="", **filters):
        return self.typed(self.file["text"] + more, **filters)

    def typed(self, text, path=None, **filters):
        path = path or self.file["path"]
        return self.ask("sync", filters=filters, texts={path: text}, revisions={path: 0})

    def shown(self, more="", **filters):
        return [sentence["id"] for sentence in self.edited(more, **filters)["page"]["sentences"]]


@pytest.fixture
def page(open_session):
    return Page(open_session())


def test_an_edit_is_scored_and_compared_with_the_saved_grammar(page):
    summary = page.edited(AFTER_IN)["summary"]
    assert [(summary[name]["correct"], summary[name]["predicted"]) for name in ("before", "scores")] == [
        (18, 18),
        (21, 22),
    ]
    assert (summary["changes"]["gained"], summary["effects"]["fixed"], summary["effects"]["broken"]) == (4, 3, 1)


def test_scripts_are_served_as_scripts_whatever_the_system_says(open_session, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")  # as in many a Windows registry
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    with Page(open_session()).client.get("/main.js") as response:
        assert response.mimetype == "text/javascript"


def test_filters(page):
    assert page.shown(kind="missed") == ["3", "4", "6", "8", "9"]
    assert page.shown(kind="missed", label="LOC") == ["4", "8"]
    assert page.shown(kind="missed", label="LOC", kept=[0]) == ["1", "4", "8"]
    assert page.shown(AFTER_IN, kind="fixed") == ["4", "8"]
    assert page.shown(AFTER_IN, kind="broken") == page.shown(AFTER_IN, kind="spurious") == ["9"]
    assert page.shown(pattern="@names.ORG [form = gave]") == ["6"]
    assert page.shown(anchor=page.ask("anchor", path=page.file["path"], line=16, cases=False)) == ["5"]
    assert page.shown(kind="wrong label", first=90) == []


def test_a_tree_counts_its_cases_and_lists_them(page):
    page.edited(TREE)
    single, longer = page.ask("tree", phase=1)["children"]
    rows = [(node["code"], node["cases"], node["right"]) for node in (single, *single["children"], longer)]
    assert rows[1:] == [('if before(1)[form = "in"]: LOC', 2, 2), ("else: PER", 5, 1), ("else: same", 11, 11)]
    assert rows[0][1:] == (7, 3)
    anchor = page.ask("anchor", path=page.file["path"], line=single["children"][0]["line"], cases=True)
    moved = TREE.replace("    if span.size", "    if span.size = 9: PER\n    if span.size")
    assert page.shown(moved, anchor=anchor) == ["7", "9"]
    assert "no longer has this" in page.edited(anchor=anchor)["page"]["problem"]


def test_no_half_typed_grammar_breaks_it(page):
    whole, chance = page.file["text"] + TREE, random.Random(0)
    cuts = sorted(chance.sample(range(len(whole)), 60))
    for text in [*(whole[:cut] for cut in cuts), *(whole[:cut] + whole[cut + 7 :] for cut in cuts), "\ud800", "\0"]:
        assert page.typed(text, kind="unsure")["summary"]["scores"]["gold"] == 24
        assert "choices" in page.ask("complete", text=text, path=page.file["path"], line=text.count("\n") + 1, column=1)
        assert page.ask("why", edition=0, sentence=0, start=0, end=2)["reasons"]


def test_a_grammar_that_is_broken_on_disk_opens_without_scores(open_session, project):
    (project / "broken.grammar").write_text("phase p\n    rule r: [upos = \n")
    state = Page(open_session(grammar="broken.grammar")).edited()
    assert (state["problems"][0]["line"], state["page"]["total"], state["page"]["counts"]["missed"]) == (2, 12, [0, 0])
    assert "scores" not in state["summary"]


def test_warnings_include_failing_examples(page):
    page.edited('    rule odd: "Zzz" -> LOC\n        example "[Yyy]LOC"\n')
    messages = [problem["message"] for problem in page.ask("check")["problems"]]
    assert messages == ["the rule 'odd' never finds anything in the corpus", "the example fails in phase 'names'"]


def test_an_unchanged_state_is_not_sent_again(page, project):
    version = page.ask("sync", filters={})["version"]
    assert page.ask("sync", filters={}, known=version) == {}
    with open(project / "places.txt", "a") as places:
        places.write("Cairo\n")
    assert page.ask("sync", filters={}, known=version)["summary"]["scores"]["correct"] == 19


def test_saving_keeps_line_ends_and_the_mark(open_session, project):
    path = project / "names.grammar"
    before = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(before)
    page = Page(open_session())
    page.edited(AFTER_IN)
    page.ask("save", path=str(path))
    assert path.read_bytes() == before + AFTER_IN.encode().replace(b"\n", b"\r\n")
    assert page.ask("sync", filters={})["summary"]["before"]["correct"] == 21


@pytest.mark.parametrize("typed_first", [True, False])
def test_a_change_on_disk_is_never_overwritten(page, project, typed_first):
    if typed_first:
        page.typed("# mine\n")
    (project / "names.grammar").write_text("# theirs\n")
    if not typed_first:
        page.typed("# mine\n")
    assert page.post("save", path=page.file["path"]).status_code == 409
    assert (project / "names.grammar").read_text() == "# theirs\n" and not list(project.glob(".*.partial"))


def test_only_given_files_are_written(open_session, project):
    (project / "all.grammar").write_text('use "names.grammar"\n')
    page = Page(open_session(grammar="all.grammar"))
    own, used = page.ask("sync", filters={})["files"]
    assert (own["writable"], used["title"], used["writable"]) == (True, "names.grammar", False)
    assert page.typed(used["text"] + AFTER_IN, used["path"])["summary"]["found"] == 22
    for path in (used["path"], str(project / "new.grammar")):
        assert page.post("save", path=path).status_code == 422
    assert (project / "names.grammar").read_text() == used["text"] and not (project / "new.grammar").exists()
    places = {"name": "places", "file": str(project / "places.txt"), "words": "Rome", "label": ""}
    assert page.post("add_entry", **places).status_code == 422


def test_only_lists_in_the_grammars_folder_are_added_to(open_session, project):
    (project / "inner").mkdir()
    (project / "inner" / "notes.md").write_text("Rome\n")
    shipped = min((SHIPPED / "lexicons" / "world").glob("*.txt")).name
    lexicons = f'lexicon a = "../places.txt", "notes.md", "world/{shipped}"\nlexicon b = {{"x"}}\n'
    (project / "inner" / "g.grammar").write_text(lexicons + "phase p\n    rule r: a | b -> X\n")
    found = Page(open_session(grammar="inner/g.grammar")).ask("targets", edition=0, sentence=0, start=0, end=1)
    assert [(own["name"], own["file"]) for own in found["lexicons"]] == [("b", "")]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.txt", b"Paris\ttype=LOC\r\nOrio", b"\r\nRome, Italy\ttype=LOC\r\n"),
        ("a.csv", b"name,id,Type\nParis,Q90,LOC\n", b'"Rome, Italy",,LOC\n'),
        ("a.csv", b"\xef\xbb\xbfsep=;\nname;type\nParis;LOC\n", b"Rome, Italy;LOC\n"),
    ],
)
def test_an_entry_is_added_once_in_the_style_of_its_list(page, project, name, old, new):
    (project / name).write_bytes(old)
    page.edited(f'lexicon more = "{name}"\nlexicon inline = {{"Orio"}}\n')
    entry = {"name": "more", "file": str(project / name), "words": " Rome,  Italy", "label": "LOC"}
    assert [page.post("add_entry", **entry).status_code for _ in range(2)] == [200, 422]
    assert (project / name).read_bytes() == old + new
    page.ask("add_entry", name="inline", file="", words='"Rome"', label="")
    assert page.ask("sync", filters={})["files"][0]["text"].endswith('inline = {"\\"Rome\\"", "Orio"}\n')


def test_an_example_has_analyses_if_its_rule_needs_them(page):
    page.edited('    rule after_verb: [lemma = "give"] < [upos = PROPN]\n        -> PER\n\n# the end\n')
    page.ask("add_example", grammar=page.file["path"], phase="names", name="after_verb", edition=0, sentence=5)
    text = page.ask("sync", filters={})["files"][0]["text"]
    assert '-> PER\n        example "The/DET/lemma=the [Royal/PROPN Society/PROPN]ORG gave/VERB/lemma=give [' in text
    assert page.ask("check")["problems"] == []


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {SECRET_HEADER: "guess"},
        {SECRET_HEADER: "secret", "Origin": "http://other.test"},
        {SECRET_HEADER: "secret", "Origin": "http://localhost:1"},
        {SECRET_HEADER: "secret", "Origin": "null"},
        {SECRET_HEADER: "secret", "Host": "other.test"},
    ],
)
def test_strangers_are_refused(page, headers):
    response = page.client.post("/api/sync", json={}, headers=headers)  # in process: no connection is made
    assert response.status_code in (400, 403) and list(response.json) == ["error"]


def test_only_questions_can_be_asked(page):
    assert [page.post(name).status_code for name in ("_relabelled", "nothing")] == [404, 404]
    assert page.post("why", edition=0, sentence=0, start=0, end=99).status_code == 422
    assert page.post("label", edition=1, sentence=0, start=0, end=1, label="X").status_code == 422


def test_it_listens_on_loopback_only(open_session):
    server, address = listen(open_session(), 0)
    with server.socket:
        assert server.socket.getsockname()[0] == "127.0.0.1" and address.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_unsaved_labels_outlast_the_command(project, open_session, ending):
    command = [sys.executable, "-m", "rulenerc", "studio", "names.grammar", "sample.conllu", "--no-browser"]

    def interruptible():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project, preexec_fn=interruptible, **pipes) as studio:
        try:
            host, secret = re.search(r"http://(.*)/#(.*)", studio.stdout.readline()).groups()
            connection = HTTPConnection(host)
            body = '{"edition": 0, "sentence": 0, "start": 0, "end": 1, "label": "X"}'
            connection.request("POST", "/api/label", body, {"Content-Type": "application/json", SECRET_HEADER: secret})
            assert connection.getresponse().status == 200
            connection.close()
            studio.send_signal(ending)
            assert ("Some changes are not saved" in studio.communicate(timeout=30)[1]) == (ending == signal.SIGINT)
        finally:
            studio.kill()
    assert open_session().corpus.gold.spans.triples()[0] == (0, 1, "X")
