"""The page in Chromium, as a user works it."""

import shutil
import threading

import pytest

pytest.importorskip("flask")
pytest.importorskip("selenium")

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from rulenerc.studio.server import listen

OPTIONS = (
    "--no-sandbox --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1400,900"
)
AFTER_IN = '    rule after_in: "in" < word+ -> LOC'


@pytest.fixture(scope="module")
def chromium():
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for option in OPTIONS.split():
        options.add_argument(option)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def until(self, condition, message=""):
        WebDriverWait(self.browser, 30, 0.05, [StaleElementReferenceException]).until(lambda _: condition(), message)

    def shows(self, selector, text):
        self.until(lambda: text in " ".join(self.find(selector).text.split()), f"{selector} lacks {text!r}")

    def click(self, text, within="//*"):
        """Again if the page was redrawn meanwhile."""
        self.until(lambda: self.browser.find_element("xpath", f"{within}[text()='{text}']").click() or True)

    def press(self, *keys, holding=None):
        chain = ActionChains(self.browser)
        (chain.key_down(holding).send_keys(*keys).key_up(holding) if holding else chain.send_keys(*keys)).perform()

    def append(self, text):
        self.press("1", holding=Keys.ALT)
        self.press(Keys.END, holding=Keys.CONTROL)
        self.press(text)

    def sentences(self):
        return self.browser.execute_script("return [...document.querySelectorAll('.id')].map(id => id.title)")


@pytest.fixture
def open_page(chromium, open_session):
    servers = []

    def opened(*arguments, **options):
        server, address = listen(open_session(*arguments, **options), 0)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        chromium.get(address)
        page = Page(chromium)
        page.until(page.sentences)
        return page

    yield opened
    chromium.get("about:blank")
    for server in servers:
        server.shutdown()
    assert [entry["message"] for entry in chromium.get_log("browser") if entry["source"] != "network"] == []


def test_typing_updates_everything_and_saving_makes_it_the_baseline(open_page, project):
    page = open_page()
    page.shows("#scores", "F1 85.71")
    page.append(AFTER_IN[:-7])
    page.shows("#problems", "a rule ends in '-> LABEL'")
    page.shows("#timing", "showing the last grammar that worked")
    page.until(lambda: page.find(".cm-lint-marker-error"))
    page.press(AFTER_IN[-7:])
    page.shows("#scores", "F1 91.30 ▲ +5.59")
    page.shows("#changes", "▲ 3 fixed ▼ 1 broken")
    page.click("▼ 1 broken")
    page.until(lambda: page.sentences() == ["9"])
    page.shows("#sentences", "ChemistryLOC ✗▼ broken, new")
    page.press("s", holding=Keys.CONTROL)
    page.until(lambda: not page.find("#changes").text)
    assert (project / "names.grammar").read_text().endswith(AFTER_IN)


def test_why_and_why_not_by_mouse(open_page):
    page = open_page()
    page.click("Henslow")
    page.shows("#panel", "[Henslow]PER by titled, as in the corpus")
    page.click("names.grammar:16", "//*[@id='panel']//button")
    page.shows(".cm-activeLine", "rule titled")
    first, last = (page.browser.find_element("xpath", f"//span[text()='{word}']") for word in ("Nobel", "Prize"))
    ActionChains(page.browser).click_and_hold(first).move_to_element(last).release().perform()
    page.shows("#panel", "“Nobel Prize” is no entity")
    page.shows("#panel", "rule organization stops after “Nobel Prize”")
    Select(page.find("#kind")).select_by_value("missed")
    page.until(lambda: page.sentences() == ["3", "4", "6", "8", "9"])
    page.shows("#sentences", "Edinburghmissed LOC")


def test_labels_are_corrected_and_saved_by_keyboard_alone(open_page, project):
    page = open_page()
    page.press("2", holding=Keys.ALT)
    page.press("ee")
    page.shows("#panel", "[Warsaw]LOC by place")
    page.press("2")
    page.shows("#sentences", "WarsawLOC ✗gold ORG")
    page.press("u")
    page.shows("#scores", "F1 85.71")
    page.press(Keys.DOWN, Keys.RIGHT * 3)
    page.press(Keys.RIGHT, holding=Keys.SHIFT)
    page.shows("#selection", "“Nobel Prize”")
    page.press(Keys.TAB * 5, "AWARD", Keys.ENTER)
    page.shows("#sentences", "Nobel Prizemissed AWARD")
    page.press("s", holding=Keys.CONTROL)
    page.until(lambda: "NER=I-AWARD" in (project / "sample.conllu").read_text())


def test_a_corpus_is_built_from_the_grammar(open_page, project):
    (project / "news.txt").write_text("Marie Curie left Warsaw. Charles Darwin left Rome.\n")
    page = open_page("news.txt", "news.conllu")
    page.shows("#scores", "entities 3")
    page.click("Warsaw")
    page.click("Accept sentence")
    page.shows("#scores", "F1 100.00")
    page.click("Corpus")
    page.until(lambda: page.find("#accept-all").click() or True)
    page.shows("#panel", "in the 0 sentences")
    page.click("Save labels")
    page.until((project / "news.conllu").exists)
    assert (project / "news.conllu").read_text().count("NER=B-") == 3


def test_a_tree_is_browsed_down_to_its_cases(open_page, project):
    with open(project / "names.grammar", "a") as grammar:
        grammar.write(
            'phase typed over names\n    if span.size = 1:\n        if before(1)[form = "in"]: LOC\n    else: same\n'
        )
    page = open_page()
    page.click("Decisions")
    page.shows("#panel", 'if before(1)[form = "in"]: LOC 2, 100% right')
    page.click("2, 100% right")
    page.until(lambda: page.sentences() == ["7", "9"])


def test_markup_shows_as_text(open_page, project):
    words = ["<script>document.title='run'</script>", "<img/src=x/onerror=document.title='run'>"]
    rows = "".join(f"{n}\t{word}\t<b>\t_\t_\t_\t_\t_\t_\tNER=B-<i>\n" for n, word in enumerate(words, 1))
    (project / "odd.conllu").write_text(f"# sent_id = <u>\n{rows}\n")
    page = open_page("odd.conllu")
    page.until(lambda: page.find(".word").click() or True)
    page.shows("#panel", f"[{words[0]}]<i> is missed")
    page.shows("#sentences", words[1])
    page.click("Scores")
    page.shows("#panel", "<i>")
    assert not page.browser.find_elements("css selector", "main :is(script, img, i, u)")
    assert "odd.conllu" in page.browser.title


def test_a_change_on_disk_is_offered_and_not_overwritten(open_page, project):
    page, path = open_page(), project / "names.grammar"
    page.append("# mine")
    path.write_text(theirs := path.read_text() + AFTER_IN)
    page.press("s", holding=Keys.CONTROL)
    page.shows("#notice", "has changed on disk")
    page.click("Load it (Ctrl+Z brings yours back)")
    page.shows("#scores", "F1 91.30")
    assert path.read_text() == theirs
    page.append("")
    page.press("z", holding=Keys.CONTROL)
    page.shows(".cm-content", "# mine")


def test_completion_and_nothing_from_the_network(open_page):
    page = open_page()
    page.append("    rule more: [capi")
    page.shows(".cm-tooltip-autocomplete", "capitalized")
    script = "return performance.getEntriesByType('resource').every(({name}) => name.startsWith(location.origin))"
    assert page.browser.execute_script(script)
