import os
import shutil
import threading

import pytest

from rulenerc.formats.options import ReadOptions
from rulenerc.studio.labelling.labels import LabelledCorpus
from rulenerc.studio.session import StudioSession
from rulenerc.workbench.project import CORPUS, GRAMMAR, start_project

CHROMIUM_OPTIONS = (
    "--no-sandbox --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1400,900"
)
# Firefox is kept from contacting its maker's services.
FIREFOX_PREFERENCES = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    """What `rulenerc init en` writes, as the current folder."""
    start_project("en", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


@pytest.fixture
def open_session(project):
    def opened(corpus=CORPUS, output=None, grammar=GRAMMAR, edit=(), **read_options):
        labelled = LabelledCorpus(
            str(project / corpus), ReadOptions(**read_options), output and os.fspath(project / output)
        )
        given = [project / name for name in (grammar, *edit) if not os.path.isabs(name)]
        return StudioSession(project / grammar, labelled, given)

    return opened


@pytest.fixture(scope="session")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("Chromium and its driver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for option in CHROMIUM_OPTIONS.split():
        options.add_argument(option)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield running


@pytest.fixture
def firefox():
    webdriver = pytest.importorskip("selenium.webdriver")
    browser, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (browser and driver):
        pytest.skip("Firefox and geckodriver are not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    for option in ("--headless", "--width=1400", "--height=900"):
        options.add_argument(option)
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        yield running


@pytest.fixture
def browser(request):
    """Chromium, unless a test names another browser's fixture."""
    running = request.getfixturevalue(getattr(request, "param", "chromium"))
    yield running
    if running.name != "firefox":
        assert [entry["message"] for entry in running.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture
def open_page(browser, open_session):
    """Start a studio and open its page. Doing so again stops the earlier one without warning, as a crash would."""
    pytest.importorskip("flask")
    from studio.page import Page

    from rulenerc.studio.server import listen

    servers = []

    def stop():
        browser.get("about:blank")
        while servers:
            servers.pop().shutdown()

    def opened(*arguments, **options):
        stop()
        server, address = listen(open_session(*arguments, **options), 0)
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return Page(browser, address)

    yield opened
    stop()
