"""A real Chromium from PATH, driven by Playwright, that can reach only this machine."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.harnesses import unavailable

NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    """A headless Playwright `Browser` with a throwaway profile. Address servers as 127.0.0.1."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        unavailable("chromium is not on PATH: on Debian, run `apt-get install chromium`")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=NO_NETWORK)
        try:
            yield browser
        finally:
            browser.close()
