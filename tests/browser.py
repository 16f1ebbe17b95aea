"""Opens pages in the system's Chromium, headless, with every network request refused and recorded.

    from browser import chromium, open_page  # noqa: F401

    def test_page(chromium, tmp_path):
        with open_page(chromium, tmp_path / "page.html") as visit:
            visit.page.click("text=Next")
            assert visit.errors == visit.requests == []

Without Chromium such a test is skipped, except in CI, where it fails.
"""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pytest

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


@dataclass(frozen=True)
class Visit:
    page: Any
    """A Playwright page."""
    errors: list[str] = field(default_factory=list)
    """Console errors, uncaught exceptions and dialogs."""
    requests: list[str] = field(default_factory=list)
    """The addresses that the page asked for, all refused."""


@contextmanager
def launch():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not program or not find_spec("playwright"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium and playwright")
    from playwright.sync_api import sync_playwright

    root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start as root.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=not root)


@pytest.fixture(scope="module")
def chromium():
    """One browser per test file: Playwright keeps an event loop running, which other files must not meet."""
    with launch() as browser:
        yield browser


@contextmanager
def open_page(browser, path, width=1280, height=900, **options):
    """`options` are those of Playwright's `new_context`."""
    address = Path(path).resolve().as_uri()
    with browser.new_context(viewport={"width": width, "height": height}, offline=True, **options) as context:
        visit = Visit(context.new_page())

        def refuse(route):
            visit.requests.append(route.request.url)
            route.abort()

        def dismiss(dialog):
            visit.errors.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        context.route(lambda url: url.partition("#")[0] != address, refuse)
        visit.page.on("console", lambda message: message.type == "error" and visit.errors.append(message.text))
        visit.page.on("pageerror", lambda error: visit.errors.append(str(error)))
        visit.page.on("dialog", dismiss)
        visit.page.goto(address)
        yield visit
