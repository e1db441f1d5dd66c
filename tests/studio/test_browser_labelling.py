"""Reviewing and correcting labels in the page."""

import json

import pytest

pytest.importorskip("selenium")

from selenium.webdriver import ActionChains, Keys
from studio.page import AFTER_IN, Page

from rulenerc.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")


def evaluated(capsys, corpus, grammar="names.grammar"):
    capsys.readouterr()
    assert main.run(["eval", corpus, grammar, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def f1_of(capsys, corpus):
    return f"F1 {100 * evaluated(capsys, corpus)['entities']['f1']:.2f}"


def write_days(project, count, labelled=0):
    """Write sentences of which every second has a name. The first `labelled` have its tag."""
    words = ("Warsaw\t" + ("B-LOC" if n < labelled else "O") if n % 2 == 0 else "it\tO" for n in range(count))
    (project / "days.iob2").write_text("".join(f"day{n}\tO\nsaw\tO\n{word}\n\n" for n, word in enumerate(words)))


@pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
def test_a_corpus_is_built_by_keyboard_and_scored_as_eval_does(open_page, project, capsys):
    (project / "news.txt").write_text("Marie Curie left Warsaw. Charles Darwin lived in Rome. He saw Paris.\n")
    page = open_page("news.txt", "news.conllu")
    page.shows("#scores", "entities 4")
    page.press("ee")
    page.shows("#panel", "[Warsaw]LOC by place")
    page.press("a", Keys.RIGHT * 4, "1a")
    page.shows("#progress", "2 of 3 reviewed")
    page.shows("#scores", "F1 85.71")
    page.press(Keys.RIGHT, holding=Keys.SHIFT)
    page.shows("#selection", "He saw")
    page.press("g")
    page.append(AFTER_IN)
    page.shows("#scores", "F1 100.00 ▲ +14.29")
    page.control("s")
    page.save_labels()
    assert f1_of(capsys, "news.conllu") == "F1 100.00"
    page = open_page("news.conllu")
    assert page.sentences(".reviewed") == ["1", "2"] and "Rome LOC" in page.text("#sentences").replace("LOC", " LOC")


def test_review_outlasts_a_restart_and_a_removed_name_stays_removed(open_page, project):
    write_days(project, 24)
    page = open_page("days.iob2")
    page.press("e0", "a" * 20)
    page.save_labels()
    page = open_page("days.iob2")
    assert page.sentences(".unread") == ["21", "22", "23", "24"]
    page.click("Corpus")
    page.click("Accept all 4 unread")
    page.save_labels()
    saved = (project / "days.iob2").read_text()
    assert saved.startswith("day0\tO\nsaw\tO\nWarsaw\tO\n") and saved.count("B-LOC") == 11


def test_review_is_asked_for_and_not_guessed_from_where_the_labels_stop(open_page, project, capsys):
    write_days(project, 20, labelled=6)
    page = open_page("days.iob2")
    page.shows("#scores", f1_of(capsys, "days.iob2"))
    page.click("day18")
    page.press("t")
    page.click("Only the 4 with entities", "#notices")
    page.save_labels()
    page = open_page("days.iob2")
    assert page.sentences(".reviewed") == ["1", "3", "5", "19"] and not page.text("#notices")
    assert "F1 100.00" == f1_of(capsys, "days.iob2") in page.text("#scores")


def test_a_correction_starts_from_the_grammar_and_accepting_keeps_it(open_page, project):
    (project / "news.txt").write_text("Marie Curie left Warsaw.\n")
    page = open_page("news.txt", "news.iob2")
    page.click("Warsaw")
    page.click("ORG", "#labelling")
    page.click("Accept sentence")
    page.click("Save labels (1)")
    page.settle()
    assert (project / "news.iob2").read_text().split()[-10:][1::2] == ["B-PER", "I-PER", "O", "B-ORG", "O"]


@pytest.mark.parametrize("scheme", ["NER=O", "S-"])
def test_retyping_a_name_changes_only_its_lines(open_page, project, scheme):
    path = project / "sample.conllu"
    if scheme == "S-":
        path = project / "sample.bioes"
        assert main.run(["convert", "sample.conllu", "-o", path.name]) == 0
    else:
        path.write_text(path.read_text().replace("\t_\n", "\tNER=O\n"))
    before, page = path.read_text().splitlines(), open_page(path.name)
    page.press("e2")
    page.save_labels()
    changed = [new for old, new in zip(before, path.read_text().splitlines(), strict=True) if old != new]
    assert len(changed) == 2 and all(line.endswith("-ORG") for line in changed)


def test_keys_act_only_on_what_is_shown(open_page, project):
    write_days(project, 70)
    page = open_page("days.iob2")
    page.press("e", Keys.PAGE_DOWN, "a1")
    page.shows("#range", "31–60")
    page.press("a1e")
    page.run("document.querySelector('#sentences').scrollTop = 9999")
    page.press("1")
    page.settle()
    assert page.text("#progress") == "0 of 70 reviewed"
    page.press("1n")
    page.shows("#range", "61–70")
    page.shows("#progress", "1 of 70")
    page.press("u")
    page.shows(".sentence.selected.unread", "day30")


def test_the_arrows_turn_the_page(open_page, project):
    write_days(project, 40)
    page = open_page("days.iob2")
    page.press(Keys.DOWN * 31)
    page.shows(".sentence.selected", "day30")
    page.press(Keys.UP)
    page.shows(".sentence.selected", "day29")


def test_saving_twice_in_the_sentences_saves_only_labels(open_page, project):
    before, page = (project / "names.grammar").read_text(), open_page()
    page.append(AFTER_IN)
    page.press(Keys.ESCAPE * 2, "e2")
    page.control("s", "s")
    assert "Marie\tPROPN\t_\t_\t_\t_\t_\tNER=B-ORG" in (project / "sample.conllu").read_text()
    assert (project / "names.grammar").read_text() == before and not (project / "sample.conllu.review").exists()


def test_labels_that_could_not_be_saved_are_refused_at_the_start(open_page, capsys):
    for output, cause in (("labels.csv", "in a report"), ("missing/a.conllu", "its folder does not exist")):
        assert main.run(["studio", "names.grammar", "sample.conllu", "--no-browser", "-o", output]) != 0
        assert cause in capsys.readouterr().err
    page = open_page("sample.txt")
    page.shows("#labelling", "Labelling is off. sample.txt: labels cannot be saved in plain text")
    page.press("e1")
    page.shows("#toast", "-o FILE.conllu")
    assert not page.find("#accept").is_displayed() and page.text("#progress").startswith("0 of")


def test_unsaved_labels_and_edits_outlast_the_tab_and_the_server(open_page, project):
    before, page = (project / "sample.conllu").read_text(), open_page()
    page.press("e2")
    page.append(AFTER_IN)
    page = open_page()
    page.shows("#toast", "restored: names.grammar, the labels of 1 sentence")
    page.shows("#sentences", "gold ORG")
    page.shows(".cm-content", "rule after_in")
    assert (project / "sample.conllu").read_text() == before
    page.save_labels()
    page.click("Save")
    page.settle()
    assert not list(project.glob(".*.unsaved"))


def test_counts_are_those_of_eval_and_follow_every_filter(open_page, capsys):
    page = open_page()
    page.choose("#kind", "missed")
    assert (
        page.chosen("#kind") == f"{evaluated(capsys, 'sample.conllu')['kinds']['gold']['missed']} missed in 5 sentences"
    )
    page.choose("#label", "LOC")
    assert page.chosen("#kind") == "3 missed in 2 sentences"
    page.find("#pattern").send_keys('"Cairo"')
    page.until(lambda: page.chosen("#kind") == "2 missed in 1 sentence" and page.sentences() == ["8"])


def test_an_invalid_search_lists_nothing(open_page):
    page = open_page()
    page.press("/", "[upos")
    page.shows("#search-problem", "never closed")
    assert page.sentences() == []


def test_nested_gold_is_scored_as_eval_does(open_page, project, capsys):
    text = '<ENAMEX TYPE="PER">Marie Curie</ENAMEX> saw '
    text += '<ENAMEX TYPE="ORG">University of <ENAMEX TYPE="LOC">Paris</ENAMEX></ENAMEX>.'
    (project / "nested.sgml").write_text(text)
    page = open_page("nested.sgml")
    assert "F1 80.00" == f1_of(capsys, "nested.sgml") in page.text("#scores")
    page.press("c")
    page.shows(".entity .entity", "Paris")


def test_why_and_why_not_by_mouse(open_page):
    page = open_page()
    page.click("Henslow", "#sentences")
    page.shows("#panel", "[Henslow]PER by titled, as in the corpus")
    page.click("names.grammar:16", "#panel")
    page.shows(".cm-activeLine", "rule titled")
    first, last = page.element("Nobel"), page.element("Prize")
    ActionChains(page.browser).click_and_hold(first).move_to_element(last).release().perform()
    page.shows("#panel", "“Nobel Prize” is not an entity")
    page.shows("#panel", "rule organization stops after “Nobel Prize”")


def test_why_gives_the_deciding_line_first(open_page, project):
    (project / "g.grammar").write_text('use "en"\n')
    (project / "a.txt").write_text("He left on Monday.\n")
    page = open_page("a.txt", grammar="g.grammar")
    page.click("Monday", "#sentences")
    page.shows("#panel", "“Monday” is rejected")
    rows = page.run("return [...document.querySelectorAll('#panel .row')].map(row => row.innerText)")
    assert "is not an entity" in rows[0] and "is rejected" in rows[2] and len(rows) < 12


def test_a_label_stays_by_its_name_in_right_to_left_text(open_page, project):
    (project / "a.iob2").write_text("Warsaw\tB-LOC\nمدينة\tO\nفي\tO\nبولندا\tB-LOC\nالجميلة\tO\n")
    page = open_page("a.iob2")
    page.press("c")
    page.shows("#sentences", "بولنداLOC")
    lefts = page.run("return [...document.querySelectorAll('.word, .tag')].map(e => e.getBoundingClientRect().left)")
    warsaw, its_label, city, within, poland, second_label, last = lefts
    assert its_label > warsaw > city > within > poland > second_label > last
    assert main.run(["convert", "a.iob2", "-o", "a.html"]) == 0
    page.browser.get((project / "a.html").as_uri())
    marks = page.run("return [...document.querySelectorAll('main mark')].map(e => [...e.getClientRects()])")
    assert [len(boxes) for boxes in marks] == [1, 1] and marks[0][0]["left"] > marks[1][0]["right"]


def test_digits_keep_their_labels_between_runs(open_page, project):
    page = open_page()
    page.click("Nobel")
    page.find("#new-label").send_keys("AWARD", Keys.ENTER)
    page.save_labels()
    assert page.text("#label-buttons").replace(" ", "") == "LOC1ORG2PER3AWARD4none0"
    with open(project / "names.grammar", "a") as grammar:
        grammar.write('    rule year: "1864" -> DATE\n')
    assert open_page().text("#label-buttons").replace(" ", "") == "LOC1ORG2PER3AWARD4DATE5none0"


def test_keys_work_on_other_layouts_and_with_the_command_key(open_page, project):
    page = open_page()
    for event in ({"key": "у", "code": "KeyE"}, {"key": "é", "code": "Digit2"}, {"key": "s", "metaKey": True}):
        script = "document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {...arguments[0], bubbles: true}))"
        page.run(script, event)
    page.settle()
    assert "Marie\tPROPN\t_\t_\t_\t_\t_\tNER=B-ORG" in (project / "sample.conllu").read_text()


def test_a_second_tab_shows_the_same_labels_and_text(open_page, browser):
    page, first = open_page(), browser.current_window_handle
    browser.switch_to.new_window("tab")
    second = Page(browser, page.address)
    second.press("e2")
    second.append("# from the second tab")
    browser.close()
    browser.switch_to.window(first)
    page.shows("#sentences", "gold ORG")
    page.shows(".cm-content", "# from the second tab")


def test_markup_shows_as_text(open_page, project):
    words = ["<script>document.title='run'</script>", "<img/src=x/onerror=document.title='run'>"]
    rows = "".join(f"{n}\t{word}\t<b>\t_\t_\t_\t_\t_\t_\tNER=B-<i>\n" for n, word in enumerate(words, 1))
    (project / "odd.conllu").write_text(f"# sent_id = <u>\n{rows}\n")
    page = open_page("odd.conllu")
    page.press("e")
    page.shows("#panel", f"[{words[0]}]<i> is missed")
    page.shows("#sentences", words[1])
    page.click("Scores")
    page.shows("#panel", "<i>")
    assert not page.browser.find_elements("css selector", "main :is(script, img, i, u)")
    assert "odd.conllu" in page.browser.title
