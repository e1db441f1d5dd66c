import random
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

import pytest

pytest.importorskip("flask")

from rulenerc.studio.server import SECRET_HEADER, listen, make_app

VIEW = {"kind": "all", "first": 0, "allLabelled": True}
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
        self.file = self.ask("project")["files"][0]

    def post(self, question, **content):
        return self.client.post(f"/api/{question}", json=content, headers={SECRET_HEADER: "secret"})

    def ask(self, question, **content):
        response = self.post(question, **content)
        assert response.status_code == 200, response.json
        return response.json

    def texts(self, more):
        return {self.file["path"]: self.file["text"] + more}

    def shown(self, more="", **view):
        page = self.ask("view", texts=self.texts(more), view=VIEW | view)["page"]
        return [sentence["id"] for sentence in page["sentences"]]


@pytest.fixture
def page(open_session):
    return Page(open_session())


def test_an_edit_is_scored_and_compared_with_the_saved_grammar(page):
    summary = page.ask("edit", texts=page.texts(AFTER_IN), view=VIEW)["view"]["summary"]
    assert [(summary[name]["correct"], summary[name]["predicted"]) for name in ("saved", "scores")] == [
        (18, 18),
        (21, 22),
    ]
    assert (summary["changes"]["gained"], summary["effects"]["fixed"], summary["effects"]["broken"]) == (4, 3, 1)


def test_filters(page):
    assert page.shown(kind="missed") == ["3", "4", "6", "8", "9"]
    assert page.shown(kind="missed", label="LOC") == ["4", "8"]
    assert page.shown(kind="missed", label="LOC", pinned=0) == ["1", "4", "8"]
    assert page.shown(AFTER_IN, kind="fixed") == ["4", "8"]
    assert page.shown(AFTER_IN, kind="broken") == page.shown(AFTER_IN, kind="spurious") == ["9"]
    assert page.shown(pattern="@names.ORG [form = gave]") == ["6"]
    assert page.shown(lines={"name": "titled", "first": 16}) == ["5"]
    assert page.shown(kind="wrong type", first=90) == []


def test_a_tree_counts_its_cases_and_lists_them(page):
    single, longer = page.ask("tree", texts=page.texts(TREE), phase=1)["children"]
    rows = [(node["code"], node["cases"], node["right"]) for node in (single, *single["children"], longer)]
    assert rows[1:] == [('if before(1)[form = "in"]: LOC', 2, 2), ("else: PER", 5, 1), ("else: same", 11, 11)]
    assert rows[0][1:] == (7, 3)
    line = single["children"][0]["line"]
    assert page.shown(TREE, lines={"phase": 1, "first": line, "last": line}) == ["7", "9"]


def test_no_half_typed_grammar_breaks_it(page):
    whole, chance = page.file["text"] + TREE, random.Random(0)
    cuts = sorted(chance.sample(range(len(whole)), 60))
    for text in [*(whole[:cut] for cut in cuts), *(whole[:cut] + whole[cut + 7 :] for cut in cuts), "\ud800", "\0"]:
        texts = {page.file["path"]: text}
        answer = page.ask("edit", texts=texts, view=VIEW)
        assert bool(answer["problems"]) != ("view" in answer)
        assert "choices" in page.ask(
            "complete", texts=texts, path=page.file["path"], line=text.count("\n") + 1, column=1
        )
        if "view" in answer:
            assert page.ask("why", texts=texts, sentence=0, start=0, end=2, judged=True)["reasons"]


def test_a_grammar_that_is_broken_on_disk_opens(open_session, project):
    (project / "broken.grammar").write_text("phase p\n    rule r: [upos = \n")
    page = Page(open_session(grammar="broken.grammar"))
    assert page.ask("edit", texts={}, view=VIEW)["problems"][0]["line"] == 2
    assert page.ask("view", texts=None, view=VIEW)["page"]["total"] == 12


def test_warnings_include_failing_examples(page):
    more = '    rule odd: "Zzz" -> LOC\n        example "[Yyy]LOC"\n'
    messages = [problem["message"] for problem in page.ask("check", texts=page.texts(more))["problems"]]
    assert messages == ["the rule 'odd' never fires in the corpus", "the example fails in phase 'names'"]


def test_a_lexicon_that_changes_on_disk_is_noticed(page, project):
    state = page.ask("project")["state"]
    assert page.ask("project", known=state) == {"state": state}
    with open(project / "places.txt", "a") as places:
        places.write("Cairo\n")
    assert page.ask("project", known=state)["state"] != state
    assert page.ask("view", texts={}, view=VIEW)["summary"]["scores"]["correct"] == 19


def test_saving_keeps_line_ends_and_the_mark(open_session, project):
    path = project / "names.grammar"
    before = b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n")
    path.write_bytes(before)
    page = Page(open_session())
    page.ask("save", path=str(path), text=page.file["text"] + AFTER_IN, version=page.file["version"])
    assert path.read_bytes() == before + AFTER_IN.encode().replace(b"\n", b"\r\n")
    assert page.ask("view", texts={}, view=VIEW)["summary"]["saved"]["correct"] == 21


def test_a_change_on_disk_is_never_overwritten(page, project):
    before = sorted(project.iterdir())
    (project / "names.grammar").write_text("# theirs\n")
    assert page.post("save", path=page.file["path"], text="# mine\n", version=page.file["version"]).status_code == 409
    assert (project / "names.grammar").read_text() == "# theirs\n" and sorted(project.iterdir()) == before


def test_only_given_files_are_written(open_session, project):
    (project / "all.grammar").write_text('use "names.grammar"\n')
    page = Page(open_session(grammar="all.grammar"))
    own, used = page.ask("project")["files"]
    assert (own["writable"], used["name"], used["writable"]) == (True, "names.grammar", False)
    assert page.ask("edit", texts={used["path"]: used["text"] + AFTER_IN}, view=VIEW)["view"]["summary"]["found"] == 22
    for path in (used["path"], str(project / "new.grammar")):
        assert page.post("save", path=path, text="", version=used["version"]).status_code == 422
    assert (project / "names.grammar").read_text() == used["text"] and not (project / "new.grammar").exists()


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
    response = page.client.post("/api/project", json={}, headers=headers)  # in process: no connection is made
    assert response.status_code in (400, 403) and list(response.json) == ["error"]


def test_only_questions_can_be_asked(page):
    assert [page.post(name).status_code for name in ("_relabelled", "nothing")] == [404, 404]
    assert page.post("why", texts={}, sentence=0, start=0, end=99, judged=True).status_code == 422


def test_it_listens_on_loopback_only(open_session):
    server, address = listen(open_session(), 0)
    with server.socket:
        assert server.socket.getsockname()[0] == "127.0.0.1" and address.startswith("http://127.0.0.1:")


def test_the_command_does_not_stop_at_once_with_unsaved_labels(project):
    command = [sys.executable, "-m", "rulenerc", "studio", "names.grammar", "sample.conllu", "--no-browser"]

    def interruptible():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=project, preexec_fn=interruptible, **pipes) as studio:
        try:
            host, secret = re.search(r"http://(.*)/#(.*)", studio.stdout.readline()).groups()
            connection = HTTPConnection(host)
            body = '{"sentence": 0, "start": 0, "end": 1, "label": "X"}'
            connection.request("POST", "/api/label", body, {"Content-Type": "application/json", SECRET_HEADER: secret})
            assert connection.getresponse().status == 200
            connection.close()
            studio.send_signal(signal.SIGINT)
            assert "Some labels are not saved" in studio.stderr.readline() + studio.stderr.readline()
            studio.send_signal(signal.SIGINT)
            assert studio.wait(30) == 130
        finally:
            studio.kill()
