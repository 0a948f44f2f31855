"""The review UI in a real Chromium. What a person does there reaches the next hook call."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium
from tests.support.hook import Agent
from tests.support.sessions import record
from tests.support.ui import running_ui
from tests.support.working import proposal, with_a_store

pytestmark = pytest.mark.live
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def worker(project):
    return with_a_store(project)


@pytest.fixture
def page(browser, project, worker):
    """A tab given the printed address. No script may fail, and the policy may block nothing."""
    with running_ui(project) as ui, browser.new_context(base_url=ui.origin) as context:
        page, complaints = context.new_page(), []
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda r: r.url.startswith(ui.origin) or complaints.append(r.url))
        page.goto(ui.address)
        yield page
        assert [text for text in complaints if "status of 4" not in text] == []


def told_at(project, path):
    return Agent(project).read(path).text


def decide(page, key, notice):
    with page.expect_navigation(url="**notice=*"):
        page.keyboard.press(key)
    page.wait_for_load_state()
    expect(page.get_by_role("status")).to_contain_text(notice)


def test_accepting_a_candidate(page, project, worker):
    worker.proposed(proposal(evidence=None))
    assert told_at(project, "src/store.py") == ""

    page.reload()
    page.get_by_role("link", name="Start reviewing").click()
    page.get_by_role("article").get_by_role("button", name="Accept").click()

    expect(page.get_by_text("Every queue is clear")).to_be_visible()
    assert "\n[TRAP] Close the handle" in told_at(project, "src/store.py")


def test_editing_a_trigger_with_its_dry_run(page, project, agent):
    project.remember("a/x", paths=["tests/*.py"])
    for touch in ("read src/store.py", "edit src/store.py", "read tests/test_store.py"):
        record(project, touch)
    page.goto("/memory/a-x")
    page.get_by_role("link", name="Edit").click()
    dry_run = page.get_by_role("complementary", name="Dry run")
    expect(dry_run).to_contain_text("Would have fired in 1 of 3")
    page.wait_for_load_state()

    page.get_by_label("Paths", exact=True).fill("src/*.py")

    expect(dry_run).to_contain_text("Would have fired in 2 of 3")
    assert agent.read("src/store.py").text == ""
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Saved a/x")
    assert agent.read("tests/test_store.py").text == ""
    assert "Title of a/x" in agent.read("src/store.py").text


def test_reviewing_a_revision(page, project, worker):
    live = proposal(evidence=None)
    project.remember(**live)
    worker.proposed(live | {"body": live["body"].replace("Windows", "macOS")})
    page.goto("/queue/candidates")

    expect(page.locator("del")).to_have_text("Windows")
    expect(page.locator("ins")).to_have_text("macOS")
    decide(page, "a", "Accepted store/close-handles")

    told = told_at(project, "src/store.py")
    assert "macOS" in told and "Windows" not in told


def test_undoing_an_archive(page, project, agent):
    project.remember("a/x")
    page.goto("/memory/a-x")

    page.get_by_role("button", name="Archive").click()
    expect(page.get_by_role("status")).to_contain_text("Archived a/x")
    assert agent.read("tests/test_store.py").text == ""
    page.get_by_role("button", name="Undo").click()

    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert "Title of a/x" in agent.read("tests/test_store.py").text


def test_clearing_a_queue_with_the_keyboard_alone(page, project):
    for name in "abcde":
        project.remember(f"k/{name}", status="candidate")
    page.reload()

    with page.expect_navigation():
        page.keyboard.press("q")
    page.keyboard.press("j")
    decide(page, "r", "Rejected k/b")
    decide(page, "a", "Accepted k/c")
    decide(page, "u", "Undone: Accepted k/c")
    decide(page, "u", "Undone: Rejected k/b")
    for key in "xjjx":
        page.keyboard.press(key)
    expect(page.get_by_text("2 selected")).to_be_visible()
    decide(page, "a", "Accepted 2 memories")

    assert [memory["topic"] for memory in project.dd_json("list")] == ["k/b", "k/d"]
    page.keyboard.press("?")
    expect(page.get_by_role("heading", name="Keyboard shortcuts")).to_be_visible()


def test_no_page_is_wider_than_a_phone(page, project):
    long = {"title": "w" * 200, "body": "w" * 500, "paths": ["w" * 200]}
    project.remember(f"a/{'w' * 150}", name="long", **long)
    project.remember(f"a/{'w' * 150}", name="next", status="candidate", **long | {"body": "w"})
    page.set_viewport_size({"width": 360, "height": 740})

    for path in (
        "/",
        "/memories",
        "/queue/candidates",
        "/queue/dead",
        "/memory/next",
        "/edit/long",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
