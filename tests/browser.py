"""Fixtures that drive the Chromium on PATH. Import them into a test module to use them."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.wire import READER_AGENT

# No name but localhost's resolves, so neither a page nor the browser itself can leave the machine.
LOOPBACK_ONLY = (
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
)
# A closing page's requests bear the browser's own agent, and a headless one counts as a bot.
FLAGS = (LOOPBACK_ONLY, f"--user-agent={READER_AGENT}")


def chromium_path():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    return found or pytest.skip("Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    executable = chromium_path()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab in a fresh profile. An uncaught error in any of the profile's pages fails the test."""
    errors = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors
