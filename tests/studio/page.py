"""Works the studio's page in a browser, as a user would."""

from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

AFTER_IN = '    rule after_in: "in" < word+ -> LOC'
_FIND_BY_TEXT = (
    "return [...document.querySelectorAll(arguments[0])].filter(e => e.firstChild?.data === arguments[1])[0]"
)


class Page:
    def __init__(self, browser, address):
        self.browser, self.address, self.run = browser, address, browser.execute_script
        browser.get(address)
        self.until(lambda: self.run("return document.activeElement.id") == "sentences")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return " ".join(self.run("return document.querySelector(arguments[0])?.innerText ?? ''", selector).split())

    def until(self, condition, describe=str):
        try:
            WebDriverWait(self.browser, 120, 0.03, [StaleElementReferenceException]).until(lambda _: condition())
        except Exception as failure:
            raise AssertionError(f"{describe()}\nThe message is: {self.text('#toast')}") from failure

    def shows(self, selector, text):
        self.until(lambda: text in self.text(selector), lambda: f"{self.text(selector)!r} lacks {text!r}")

    def settle(self):
        """Look for changes at once, as on coming back to the window, and wait until every request is answered."""
        self.run("window.dispatchEvent(new Event('focus'))")
        self.until(lambda: self.run("return document.body.dataset.state") != "busy")

    def element(self, text, within="body"):
        self.until(lambda: self.run(_FIND_BY_TEXT, f"{within} *", text), lambda: f"nothing reads {text!r}")
        return self.run(_FIND_BY_TEXT, f"{within} *", text)

    def click(self, text, within="main"):
        """Again if the page was redrawn meanwhile."""
        self.until(lambda: self.element(text, within).click() or True)

    def choose(self, selector, value):
        self.until(lambda: Select(self.find(selector)).select_by_value(value) or True)
        self.settle()

    def press(self, *keys, holding=None):
        chain = ActionChains(self.browser)
        (chain.key_down(holding).send_keys(*keys).key_up(holding) if holding else chain.send_keys(*keys)).perform()

    def control(self, *keys):
        self.press(*keys, holding=Keys.CONTROL)
        self.settle()

    def type_at(self, key, text):
        """Type at the start or the end of the open grammar."""
        self.run("document.querySelector('.cm-content').focus()")
        self.press(key, holding=Keys.CONTROL)
        self.press(text)
        self.settle()

    def append(self, text):
        self.type_at(Keys.END, text)

    def save_labels(self):
        self.press(Keys.ESCAPE * 2)  # the first may only close a list of completions
        self.control("s")

    def sentences(self, kind=""):
        return self.run(f"return [...document.querySelectorAll('.sentence{kind} .id')].map(id => id.title)")

    def chosen(self, selector):
        return self.run("return document.querySelector(arguments[0]).selectedOptions[0].text", selector)
