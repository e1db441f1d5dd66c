"""A pytest plug-in for CI, `-p allowed_skips`, which fails the run if a test skips for a reason that is not listed."""

import pytest

ALLOWED = ("../shared is absent",)  # the corpora have their own licences, so a clone lacks them


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(session):
    terminal = session.config.pluginmanager.get_plugin("terminalreporter")
    for report in terminal.stats.get("skipped", ()):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in ALLOWED:
            terminal.write_line(f"\nThis skip is not allowed: {report.nodeid}: {reason}", red=True)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
