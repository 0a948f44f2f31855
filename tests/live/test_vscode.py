"""The packed extension in real VS Code. Starting it is slow, so one session tries everything.

The session leaves `vscode.png` in its temporary folder; the manual's screenshot is that file.
"""

import json
import re

import pytest
from playwright.sync_api import Expect

from tests.support import editors
from tests.support.vscode import PATIENCE, point_at, run_command, vscode

pytestmark = pytest.mark.live
expect = Expect()
expect.set_options(timeout=PATIENCE * 1000)


def active_tab(page):
    return page.locator(".tab.active")


def return_to_the_test_file(page):
    page.get_by_role("tab", name="test_store.py").click()
    expect(active_tab(page)).to_contain_text("test_store.py")


def install_when_told(page, program):
    expect(page.locator(".notification-toast")).to_contain_text("uv tool install")
    program.chmod(0o755)
    page.get_by_role("button", name="Retry").click()


def see_the_lens_the_hint_and_the_count(page):
    page.get_by_role("treeitem", name="tests", exact=True).click()
    page.get_by_role("treeitem", name="test_store.py").click()
    expect(page.locator(".codelens-decoration a")).to_have_text(f"DD: [TRAP] {editors.TITLE}")
    expect(page.locator(".view-lines")).to_contain_text("DD: [FACT] Counts lag in production")
    expect(page.locator(".statusbar")).to_contain_text("DD: 2 memories")
    expect(page.locator(".squiggly-warning")).to_have_count(0)


def type_a_finding_and_hover(page):
    page.locator(".view-line").first.click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text(editors.ADDED)
    squiggle = page.locator(".squiggly-warning")
    expect(squiggle).to_have_count(1)
    point_at(page, squiggle)
    hover = page.locator(".monaco-hover:visible")
    for text in (editors.SAY, editors.BODY, "Not derivable: Only a hung CI run shows it."):
        expect(hover).to_contain_text(text)


def open_memories_from_the_lens_and_the_list(page):
    page.locator(".codelens-decoration a").click()
    expect(active_tab(page)).to_contain_text("testing-close-stores.toml")
    return_to_the_test_file(page)
    page.locator(".statusbar").get_by_text("DD: 2 memories").click()
    page.locator(".quick-input-list").get_by_text("Counts lag in production").click()
    expect(active_tab(page)).to_contain_text("store-counts-lag.toml")
    return_to_the_test_file(page)


def dispute_with_a_reason(page, project):
    page.keyboard.press("Control+Home")
    page.keyboard.press("Control+.")
    page.locator(".action-widget").get_by_text("DD: Dispute testing/close-stores").wait_for()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".quick-input-message")).to_contain_text("What is wrong")
    page.keyboard.insert_text("The lock is gone")
    page.keyboard.press("Enter")
    expect(page.locator(".codelens-decoration a")).to_contain_text("[DISPUTED]")
    assert "The lock is gone" in project.read(".dd/memories/testing-close-stores.toml")


def save_a_selection(page):
    page.keyboard.press("Shift+End")
    run_command(page, "DD: Save the Selection as a Memory")
    expect(active_tab(page)).to_contain_text(re.compile(r"test-store-\w+\.toml"))
    expect(page.locator(".squiggly-error").first).to_be_attached()


def open_the_review(page):
    """code-server would send the link through its proxy, so the extension gives the address."""
    run_command(page, "DD: Open the Review UI")
    said = page.locator(".notification-toast", has_text="The review UI is at").inner_text()
    review = page.context.browser.new_page()
    assert review.goto(re.search(r"http://127\.0\.0\.1:\d+/\S*", said)[0]).ok
    expect(review.locator("body")).to_contain_text("All memories")


def test_a_session_in_vscode(project, tmp_path):
    editors.furnish(project)
    env = editors.with_deltadictum_on_path(project)
    program = project.home / "bin/deltadictum"
    # VS Code takes PATH from a login shell. Only this copy is on it, and it is not yet "installed".
    env["SHELL"] = "/bin/sh"
    (project.home / ".profile").write_text('PATH="$HOME/bin:/usr/bin:/bin"\n', "utf-8")
    program.chmod(0o644)
    # A repository must not be able to choose the program.
    project.write(".vscode/settings.json", json.dumps({"deltadictum.path": "/bin/false"}))

    with vscode(project, env) as page:
        try:
            install_when_told(page, program)
            see_the_lens_the_hint_and_the_count(page)
            type_a_finding_and_hover(page)
            page.screenshot(path=tmp_path / "vscode.png")
            open_memories_from_the_lens_and_the_list(page)
            dispute_with_a_reason(page, project)
            save_a_selection(page)
            open_the_review(page)
        finally:
            page.screenshot(path=tmp_path / "last.png")
