"""Real VS Code (code-server) with the packed extension, in a real browser, on loopback."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from tests.support.browser import chromium
from tests.support.harnesses import unavailable
from tests.support.project import REPOSITORY

TOOLS = REPOSITORY / ".tools/editors"
PATIENCE = 90
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoUpdate": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "json.schemaDownload.enable": False,
    "chat.disableAIFeatures": True,
    "git.enabled": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "editor.minimap.enabled": False,
    "editor.autoIndent": "none",
    "editor.hover.above": False,
    "files.autoSave": "off",
}
FLAGS = [
    *("--auth", "none", "--bind-addr", "127.0.0.1:0"),
    *("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"),
    "--disable-proxy",
]


def _address(server, log):
    deadline = time.monotonic() + PATIENCE
    while not (found := re.search(r"listening on (http://\S+)", log.read_text("utf-8"))):
        assert server.poll() is None and time.monotonic() < deadline, log.read_text("utf-8")
        time.sleep(0.1)
    return found[1]


def _stop(server):
    """Extension hosts and language servers would outlive their parent."""
    with suppress(psutil.NoSuchProcess):
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    server.wait()


@contextmanager
def _code_server(home, env):
    programs, extension = TOOLS / "code-server/bin", TOOLS / "deltadictum.vsix"
    if not ((programs / "code-server").exists() and extension.exists()):
        unavailable("VS Code or the packed extension is missing: run scripts/install-editors")
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS), "utf-8")
    env = env | {"PATH": f"{programs}{os.pathsep}{env['PATH']}", "EXTENSIONS_GALLERY": "{}"}
    argv = [programs / "code-server", "--user-data-dir", home / "data"]
    argv += ["--extensions-dir", home / "extensions"]
    subprocess.run([*argv, "--install-extension", extension], env=env, check=True, timeout=PATIENCE)
    log = home / "code-server.log"
    with log.open("wb") as output:
        server = subprocess.Popen([*argv, *FLAGS], env=env, stdout=output, stderr=output)
    try:
        yield _address(server, log)
    finally:
        _stop(server)


@contextmanager
def vscode(project, env):
    """A page on which VS Code has the project open."""
    with _code_server(project.home, env) as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 520})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{address}?folder={project.root}")
        yield page


def run_command(page, title):
    page.keyboard.press("F1")
    page.locator(".quick-input-box input").fill(f">{title}")
    page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()


def point_at(page, locator):
    """Decorations lie beneath the text, so Playwright's own `hover` refuses them."""
    box = locator.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
