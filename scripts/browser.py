"""Starts the Chromium or Chrome that is on PATH, for pictures and tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_OFFLINE = ("gpu", "quic", "background-networking", "component-update", "sync")


def find_browser() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def browser(program: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _OFFLINE)]
        with playwright.chromium.launch(executable_path=program, args=flags) as started:
            yield started
