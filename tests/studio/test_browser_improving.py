"""From reviewed sentences back to a better grammar."""

import pytest

pytest.importorskip("selenium")

from selenium.webdriver import Keys

from rulenerc.cli import main
from rulenerc.workbench.names import list_names

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")

WEIGHTS = """phase candidates
    rule any: [capitalized] -> NAME
phase learned over @candidates: best
    labels reject, LOC
    reject += 1
    if before(1)[form = "in"]: LOC += 5
    score by after(1).form:
        "fell": LOC +1.1
        "said": reject +3
"""
TOWNS = "Abaltz Berriz Deba Elgeta Forua Getaria Hernani Irun Lezo Mungia Olaberri Pasaia Segura Tolosa Urnieta Zumaia"


def test_a_selected_name_goes_into_a_lexicon(open_page, project):
    page = open_page()
    page.click("Edinburgh")
    page.press("l")
    page.shows("dialog[open]", "Add to a lexicon")
    page.find("#lexicon").send_keys("places", Keys.ENTER)
    page.shows("#scores", "recall 79.17")
    assert (project / "places.txt").read_text().endswith("\nWarsaw\nEdinburgh\n")


def test_a_sentence_becomes_an_example_of_the_rule_that_found_its_name(open_page, project):
    page = open_page()
    page.click("Henslow", "#sentences")
    page.press("x")
    page.shows("dialog[open]", "Add an example")
    page.press(Keys.ENTER)
    page.shows(
        ".cm-activeLine", 'example "Professor [Henslow]PER found him a place on a voyage to [South America]LOC ."'
    )
    page.control("s")
    assert "found him" in (project / "names.grammar").read_text().splitlines()[17]
    assert main.run(["test", "names.grammar"]) == 0


@pytest.fixture
def weighed(open_page, project):
    (project / "g.grammar").write_text(WEIGHTS)
    (project / "a.txt").write_text("it rained\nshe lives in Orio\nthen Ana said so\nthen Deba fell\nhe was in Irun\n")
    return open_page("a.txt", "a.conllu", "g.grammar", format="lines")


def test_the_closest_decisions_are_offered_first(weighed):
    weighed.choose("#kind", "unsure")
    assert weighed.sentences() == ["4", "2", "3", "5", "1"] and weighed.text(".hit") == "Deba"
    weighed.press(Keys.ESCAPE, Keys.DOWN, "aa")
    weighed.settle()
    assert weighed.sentences() == ["4", "2", "3", "5", "1"] and weighed.chosen("#kind").endswith("(3)")


def test_without_weights_the_rule_with_most_errors_is_offered_first(open_page, project):
    lines = ["Marie Curie left", "he saw Paris", "Charles Darwin left", "it rained", "she saw London"]
    (project / "a.txt").write_text("\n".join(lines))
    page = open_page("a.txt", "a.conllu", format="lines")
    page.press("eae0")
    page.choose("#kind", "unsure")
    assert page.sentences() == ["5", "3", "4"]


def test_weights_and_table_rows_have_counts_and_cases(weighed):
    weighed.press("ea")
    weighed.click("Decisions")
    weighed.shows("#panel", "reject += 1 4, 100% right of 1 reviewed")
    weighed.shows("#panel", 'if before(1)[form = "in"]: LOC += 5 2, 100% right of 1 reviewed')
    weighed.shows("#panel", "score by after(1).form: 2 rows 2 g.grammar:7")
    weighed.shows("#panel", "said: reject +3 1 g.grammar:9")
    weighed.click("2", "#panel")
    weighed.until(lambda: weighed.sentences() == ["3", "4"])


def test_the_names_panel_is_the_index_of_names(open_page):
    page, names = open_page(), list_names("sample.conllu", "names.grammar")
    page.click("Names")
    page.shows("#panel", f"{len(names)} names")
    assert page.run("return [...document.querySelectorAll('#panel th button')].map(e => e.innerText)") == [
        name.name for name in names
    ]
    page.find("#find-name").send_keys("royal s")
    page.shows("#panel", "1 name ")
    page.click("Royal Society", "#panel")
    page.until(lambda: page.sentences() == ["6"])


def test_what_is_learned_is_a_difference_to_drop_or_accept(open_page, project):
    rows = (
        f"we\tO\nvisited\tO\n{town}\tB-LOC\n\nthe\tO\n{town[::-1].title()}\tO\nrose\tO\n\n" for town in TOWNS.split()
    )
    (project / "a.iob2").write_text("".join(rows) + "we\tO\nvisited\tO\nBakio\tO\n")
    page, output = open_page("a.iob2"), project / "names-learned.grammar"
    page.click("›")
    page.click("Bakio")
    page.press("r")
    page.click("Learn")
    for choice in ("Discard it", "Accept it"):
        page.click("Learn from what I have reviewed")
        page.shows("#changes", "Compared with yours: ▲ 16 fixed 17 gained")
        page.shows("#panel", "F1 on held-out parts")
        assert not output.exists()
        page.click(choice, "#notices")
        page.until(lambda: not page.text("#changes"))
    page.shows("#files [aria-selected=true]", "names-learned")
    page.shows("#scores", "F1 100.00")
    page.save_labels()
    learned = output.read_text()
    assert main.run(["learn", "a.iob2", "-o", output.name, "--on-top-of", "names.grammar", "--no-corrections"]) == 0
    assert output.read_text().split("\n\n", 1)[1] == learned.split("\n\n", 1)[1]
