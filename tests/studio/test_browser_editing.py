"""Editing grammars in the page, while other programs change the files too."""

import re
from zipfile import ZipFile

import pytest

pytest.importorskip("selenium")

from selenium.webdriver import Keys
from studio.page import AFTER_IN

from rulenerc.compiler.load import find_grammar
from rulenerc.recognizer import Recognizer
from rulenerc.studio.editing.reruns import Reruns

pytestmark = pytest.mark.filterwarnings("ignore::rulenerc.RulenercWarning")


def add_to(path, text):
    path.write_text(path.read_text() + text)


@pytest.fixture
def two_files(open_page, project):
    (project / "all.grammar").write_text('use "names.grammar"\n')
    return open_page(grammar="all.grammar", edit=["names.grammar"])


def test_typing_updates_everything_and_saving_makes_it_the_baseline(open_page, project):
    page = open_page()
    page.append(AFTER_IN[:-7])
    page.shows("#problems", "a rule must end with '-> LABEL'")
    page.until(lambda: page.find(".cm-lint-marker-error"))
    page.press(AFTER_IN[-7:])
    page.shows("#scores", "F1 91.30 ▲ +5.59")
    page.click("▼ 1 broken", "#changes")
    page.until(lambda: page.sentences() == ["9"])
    page.shows("#sentences", "ChemistryLOC ✗▼ broken, new")
    page.click("Save")
    page.until(lambda: not page.text("#changes"))
    assert (project / "names.grammar").read_text().endswith(AFTER_IN)


def test_the_last_good_result_stays_when_a_typo_is_saved(open_page):
    page = open_page()
    page.append("]")
    page.control("s")
    page.browser.refresh()
    page.shows("#status", "showing the last grammar that worked")
    assert page.text("#scores").startswith("F1 85.71")


def test_the_last_good_result_stays_when_a_used_file_breaks(two_files, project):
    add_to(project / "names.grammar", "]")
    two_files.shows("#status", "showing the last grammar that worked")
    two_files.press("/", "places")
    two_files.settle()
    assert two_files.text("#scores").startswith("F1 85.71") and two_files.sentences()


def test_loading_a_background_file_opens_its_tab_and_undo_restores_it(two_files, project):
    page = two_files
    page.click("names", "#files")
    page.append("# mine")
    page.click("all", "#files")
    page.append("# also mine")
    add_to(project / "names.grammar", AFTER_IN)
    page.click("Load it", "#notices")
    page.shows(".cm-content", "rule after_in")
    assert not page.text("#notices")
    page.control("z")
    assert page.text(".cm-content").endswith("# mine") and "has changed on disk" in page.text("#notices")
    page.click("all •", "#files")
    page.shows(".cm-content", "# also mine")


def test_undoing_an_outside_edit_does_not_overwrite_it_silently(open_page, project):
    page, path = open_page(), project / "names.grammar"
    page.type_at(Keys.HOME, Keys.DOWN * 7)
    path.write_text(theirs := "# theirs\n" + path.read_text() + AFTER_IN)
    page.shows("#toast", "names.grammar has changed on disk, and was loaded again")
    assert page.text(".cm-activeLine").startswith("let word")
    page.control("z", "s")
    page.shows("#notices", "your text does not have that change")
    page.shows("#toast", "was not overwritten")
    assert path.read_text() == theirs


def test_what_is_shown_is_what_is_scored_after_a_conflict(open_page, project):
    page, path = open_page(), project / "names.grammar"
    before = path.read_text()
    page.append("#")
    add_to(path, AFTER_IN)
    page.click("Keep mine", "#notices")
    page.control("z")
    assert page.text("#scores").startswith("F1 85.71 ▼ −5.59") and "after_in" not in page.text(".cm-content")
    page.control("s")
    assert path.read_text() == before


def test_results_follow_a_lexicon_that_is_created_or_saved_during_a_run(open_page, project, monkeypatch):
    page, towns, run = open_page(), project / "lists" / "towns.txt", Reruns.run
    page.type_at(Keys.HOME, 'lexicon towns = "lists/towns.txt"\n')
    page.append("    rule town: towns -> LOC")
    page.shows("#problems", "no lexicon file")

    def run_and_save(reruns, draft):
        monkeypatch.setattr(Reruns, "run", run)
        towns.write_text("Cairo\nOxford\n")
        return run(reruns, draft)

    monkeypatch.setattr(Reruns, "run", run_and_save)
    towns.parent.mkdir()
    (project / "new").write_text("Cairo\n")
    (project / "new").rename(towns)
    page.shows("#changes", "2 fixed")
    assert not page.text("#problems")


def test_every_open_file_is_checked(two_files):
    two_files.click("names", "#files")
    two_files.append('        example "[nowhere]LOC"')
    two_files.shows("#problems", "the example fails in phase 'names'")
    two_files.shows("#problems", "names.grammar:21")


def test_a_filter_by_rule_follows_its_rule(open_page):
    page = open_page()
    page.click("Scores")
    page.click("titled", "#panel")
    page.until(lambda: page.sentences() == ["5"])
    page.type_at(Keys.HOME, "\n\n")
    assert page.sentences() == ["5"] and page.text("#narrowed") == "× rule titled"


def test_a_double_click_saves_once(open_page, project):
    page = open_page()
    page.append("# mine")
    page.run("const save = document.querySelector('#save'); save.click(); save.click()")
    page.settle()
    assert (project / "names.grammar").read_text().endswith("# mine")
    assert not (page.text("#notices") or page.find("#toast").is_displayed() or page.find("#save").is_enabled())


def test_a_downloaded_shipped_grammar_runs(open_page, project, browser):
    folder = project / "downloads"
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
    page = open_page(grammar=find_grammar("eu/eihera"))
    page.append('phase mine\n    rule r: "left" -> PER')
    page.click("Download")
    page.until((folder / "eihera.grammar").exists)
    assert Recognizer.load(folder / "eihera.grammar").program.labels == ("PER",)
    page.click("words", "#files")
    page.append("let mine = [length = 3]")
    page.click("Download")
    page.until((folder / "eihera.zip").exists)
    with ZipFile(folder / "eihera.zip") as archive:
        archive.extractall(project / "unpacked")
    assert "mine" in dict(Recognizer.load(project / "unpacked" / "eihera.grammar").program.lets)


def test_find_is_readable_in_dark_mode(open_page, browser):
    page, dark = open_page(), [{"name": "prefers-color-scheme", "value": "dark"}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": dark})
    try:
        page.press("g")
        page.control("f")
        for part in (page.find(".cm-textfield"), page.find(".cm-button")):
            ink, paper = (
                re.findall(r"\d+", part.value_of_css_property(name)) for name in ("color", "background-color")
            )
            assert min(map(int, ink[:3])) > 200 and max(map(int, paper[:3])) < 60
    finally:
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})


def test_notices_go_with_their_cause(open_page, project):
    page, path = open_page(), project / "names.grammar"
    page.click("Nobel")
    page.find("#new-label").send_keys("A B", Keys.ENTER)
    page.shows("#toast", "a label cannot contain spaces")
    page.press("a")
    assert not page.find("#toast").is_displayed()
    page.append("# mine")
    before = path.read_text()
    add_to(path, "# theirs")
    page.shows("#notices", "has changed on disk")
    path.write_text(before)
    page.until(lambda: not page.text("#notices"))


def test_two_files_of_one_name_have_different_tabs(open_page, project):
    (project / "old").mkdir()
    (project / "old" / "names.grammar").write_text('use "../names.grammar"\n')
    page = open_page(grammar="old/names.grammar")
    assert page.text("#files") == f"old/names {project.name}/names"


def test_a_missing_bracket_is_marked_on_its_own_line(open_page):
    page = open_page()
    page.type_at(Keys.HOME, Keys.DOWN * 7 + Keys.END + Keys.BACKSPACE)
    page.shows("#problems", "this '[' is never closed")
    page.shows("#problems", "names.grammar:8")


def test_completion_and_nothing_from_the_network(open_page):
    page = open_page()
    page.append("    rule more: [capi")
    page.shows(".cm-tooltip-autocomplete", "capitalized")
    assert page.run(
        "return performance.getEntriesByType('resource').every(({name}) => name.startsWith(location.origin))"
    )
