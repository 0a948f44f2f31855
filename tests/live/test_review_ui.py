"""The review UI in a real Chromium. What a person does there reaches the next hook call."""

import shutil
import tomllib
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from deltadictum_core.store.review import file_request
from deltadictum_core.store.store import Store
from tests.support.acting import Actor
from tests.support.browser import chromium
from tests.support.hook import Agent
from tests.support.project import Project
from tests.support.sessions import record
from tests.support.ui import running_ui
from tests.support.working import proposal, with_a_store

pytestmark = pytest.mark.live
PATIENCE = 120_000  # Milliseconds, for a machine that is busy with other tests.
expect.set_options(timeout=PATIENCE)

RETRY = "def retry(job):\n    for attempt in range(3):\n        job.run(timeout=5)\n"
OTHER = "def greet(name):\n    banner = render(name)\n    print(banner)\n"
SAME = {"title": "Carts expire", "body": "A nightly job deletes carts after fourteen days."}
OVERDUE = [{"kind": "date", "date": "2020-01-01", "description": "Look again"}]
GUIDE = """\
# Shop

## Stores
When you edit `src/store.py`, keep `open_store` free of caching, or the run hangs on Windows.

## Tests
In `tests/test_store.py`, never share a store between two tests, since they run in parallel.
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One server for all the tests, since starting one takes longer than most of them do."""
    folder = tmp_path_factory.mktemp("review")
    project = Project(folder / "project", folder / "home")
    with running_ui(project) as ui:
        yield project, ui


@pytest.fixture
def project(served):
    """The served folder, made a new project."""
    root, home = served[0].root, served[0].home
    for path in root.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return Project(root, home)


@pytest.fixture
def worker(project):
    return with_a_store(project)


@contextmanager
def tab(browser, ui):
    """A tab given the printed address. No script may fail, and the policy may block nothing."""
    with browser.new_context(base_url=ui.origin) as context:
        context.set_default_timeout(PATIENCE)
        page, complaints = context.new_page(), []
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda r: r.url.startswith(ui.origin) or complaints.append(r.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(ui.address)
        yield page
        assert [text for text in complaints if "status of 4" not in text] == []


@pytest.fixture
def page(browser, served, worker):
    with tab(browser, served[1]) as page:
        yield page


def stored(file):
    return tomllib.loads(file.read_text("utf-8"))


def live_topics(project):
    return [entry.memory.topic for entry in Store(project.root).load().live]


def citing(project, topic, path, lines=None):
    project.write(path, RETRY)
    cited = {"type": "file", "path": path} | ({"lines": lines} if lines else {})
    return project.remember(topic, evidence=[cited], body=f"About {path}.")


def row(page, topic):
    return page.get_by_role("article", name=topic, exact=True)


def leave_by(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def follow(page, link):
    with page.expect_navigation():
        page.get_by_role("link", name=link).click()


def expect_current(page, topic):
    expect(page.locator(".current")).to_have_attribute("aria-label", topic)
    expect(page.locator(".current")).to_be_in_viewport()


def field(page, name):
    return page.locator(f'[name="{name}"]')


def fill_in(page, topic, **more):
    said = {"topic": topic, "title": "Round per line", "body": "Never the total."}
    for name, text in (said | {"not_derivable": "The tax office says so."} | more).items():
        field(page, name).fill(text)


def told_at(project, path):
    return Agent(project).read(path).text


def expect_notice(page, text):
    """A page shows before its scripts have run, so this waits for them too."""
    expect(page.get_by_role("status")).to_contain_text(text)
    page.wait_for_load_state()


def decide(page, key, notice):
    with page.expect_navigation(url="**notice=*"):
        page.keyboard.press(key)
    expect_notice(page, notice)


def test_accepting_a_candidate(page, project, worker):
    worker.proposed(proposal(evidence=None))
    assert told_at(project, "src/store.py") == ""

    page.reload()
    follow(page, "Start reviewing")
    page.get_by_role("article").get_by_role("button", name="Accept").click()

    expect(page.get_by_text("Every queue is clear")).to_be_visible()
    assert "\n[TRAP] Close the handle" in told_at(project, "src/store.py")


def test_editing_a_trigger_with_its_dry_run(page, project, agent):
    project.remember("a/x", paths=["tests/*.py"])
    for touch in ("read src/store.py", "edit src/store.py", "read tests/test_store.py"):
        record(project, touch)
    page.goto("/memory/a-x")
    follow(page, "Edit")
    dry_run = page.get_by_role("complementary", name="Dry run")
    expect(dry_run).to_contain_text("Would have fired in 1 of 3")

    page.get_by_label("Paths", exact=True).fill("src/*.py")

    expect(dry_run).to_contain_text("Would have fired in 2 of 3")
    assert agent.read("src/store.py").text == ""
    decide(page, "Control+Enter", "Saved a/x")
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
    expect_notice(page, "Archived a/x")
    assert agent.read("tests/test_store.py").text == ""
    page.get_by_role("button", name="Undo").click()

    expect_notice(page, "Undone")
    assert "Title of a/x" in agent.read("tests/test_store.py").text


def test_clearing_a_queue_with_the_keyboard_alone(page, project):
    for name in "abcde":
        project.remember(f"k/{name}", status="candidate")
    page.reload()

    leave_by(page, "q")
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


def test_saving_over_a_damaged_file_never_reaches_another_memory(page, project):
    auth = project.remember("a/auth", name="auth")
    tokens = project.remember("a/tokens", name="auth-tokens")
    before = tokens.read_bytes()
    page.goto("/edit/auth")
    field(page, "body").fill("Mine.")
    auth.write_text("topic = ")

    page.get_by_role("button", name="Save", exact=True).click()

    expect(page.get_by_role("alert")).to_contain_text("saving makes a new memory")
    expect(page.get_by_role("button", name="Save mine over it")).to_have_count(0)
    decide(page, "Control+Enter", "Added a/auth")
    assert tokens.read_bytes() == before and auth.read_text() == "topic = "
    assert page.goto("/memory/auth-tok").status == 404
    page.goto("/memories")
    expect(page.locator(".banner")).to_contain_text("auth.toml:1")


def test_stale_evidence_shows_what_changed_and_each_kind_has_its_answer(page, project):
    cases = {"a/moved": [1, 3], "b/whole": None, "c/renamed": [1, 3], "d/deleted": [1, 3]}
    files = {t: citing(project, t, f"src/{t[2:]}.py", lines) for t, lines in cases.items()}
    project.write("src/deleted.py", OTHER)
    project.dd("verify", "--all")
    project.commit()
    files["e/unknown"] = citing(project, "e/unknown", "src/unknown.py", [1, 3])
    project.dd("verify", "e/unknown")
    for name in ("moved", "whole", "unknown"):
        project.write(f"src/{name}.py", OTHER + RETRY.replace("=5", "=30"))
    project.git("mv", "src/renamed.py", "src/jobs.py")
    (project.root / "src/deleted.py").unlink()
    page.goto("/queue/stale")

    for topic in ("a/moved", "b/whole"):
        expect(row(page, topic).locator(".removed")).to_contain_text(["timeout=5"])
        expect(row(page, topic).locator(".added").last).to_contain_text("timeout=30")
    expect(row(page, "d/deleted").locator(".removed").first).to_contain_text("def greet")
    expect(page.get_by_role("article").get_by_role("button", name="Re-verify")).to_have_count(2)
    page.keyboard.press("*")
    decide(page, "v", "Re-verified 2 of 5 memories")
    decide(page, "f", "Followed the evidence of c/renamed")
    decide(page, "-", "Dropped evidence of d/deleted")
    page.keyboard.type("l4-6")
    decide(page, "Enter", "Cited new lines for e/unknown")

    expect(page.get_by_role("article")).to_have_count(0)
    cited = [item for file in files.values() for item in stored(file).get("evidence", [])]
    assert [(item["path"], item.get("lines")) for item in cited] == [
        ("src/moved.py", [4, 6]),
        ("src/whole.py", None),
        ("src/jobs.py", [1, 3]),
        ("src/unknown.py", [4, 6]),
    ]


def test_a_key_decides_only_on_what_is_current_and_in_sight(page, project):
    for number in range(1, 16):
        project.remember(f"k/n{number:02}", status="candidate")
    page.goto("/queue/candidates")

    page.keyboard.type("j" * 8)
    leave_by(page, "o")
    page.go_back()
    expect_current(page, "k/n09")
    decide(page, "a", "Accepted k/n09")
    expect_current(page, "k/n10")

    page.mouse.wheel(0, -20_000)
    expect_current(page, "k/n01")
    page.keyboard.type("xjxjx")
    decide(page, "r", "Rejected 3 memories")
    page.go_back()
    expect_current(page, "k/n04")
    expect(page.locator("[name=ticked]:checked")).to_have_count(0)

    # The key arrives before the page has heard of the scrolling.
    page.evaluate("""() => {
        scrollTo(0, 20000);
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
    }""")
    expect(page.locator(".current")).to_be_in_viewport()
    topic = page.locator(".current").get_attribute("aria-label")
    decide(page, "r", f"Rejected {topic}")
    assert topic != "k/n04" and live_topics(project) == ["k/n09"]


def test_the_form_takes_what_people_type_and_saves_it_once(page, project):
    page.goto("/new")
    fill_in(page, "tax/rounding")
    page.keyboard.press("Control+Enter")
    expect(page.locator('[data-faults="triggers[0]"]')).to_contain_text("Is empty")

    # The typing comes before the server's answer, which replaces the form.
    page.get_by_role("button", name="Add evidence").evaluate(
        "button => { button.click(); button.form.elements.title.value = 'Typed meanwhile'; }"
    )
    field(page, "evidence[0].path").fill(str(project.root / "src/store.py"))
    field(page, "evidence[0].lines").fill("the top")
    field(page, "triggers[0].symbols").fill("open_store, close_store")
    field(page, "triggers[0].paths").fill("src/*.{py,pyi}, tests/")
    page.get_by_role("heading", name="Check").click()
    field(page, "check.if_content").fill("round(")
    page.keyboard.press("Control+Enter")
    expect(page.locator('[data-faults="evidence[0].lines"]')).to_contain_text("such as 10-24")
    expect(page.locator('[data-faults="check.if_content"]')).to_contain_text("not a valid pattern")

    typed = {"if_content": "round", "say": "No.", "paths": "src/", "examples.violates": "round"}
    for name, text in typed.items():
        field(page, f"check.{name}").fill(text)
    page.get_by_label("An empty text passes").check()
    field(page, "evidence[0].lines").fill("[4, 5]")
    page.get_by_role("button", name="Save").dblclick()

    expect_notice(page, "Added tax/rounding")
    [memory] = project.dd_json("list", "--all")
    assert memory["title"] == "Typed meanwhile"
    assert memory["triggers"][0]["symbols"] == ["open_store", "close_store"]
    assert memory["triggers"][0]["paths"] == ["src/*.{py,pyi}", "tests/"]
    assert [memory["evidence"][0][key] for key in ("path", "lines")] == ["src/store.py", [4, 5]]
    leave_by(page, "e")
    field(page, "title").fill("Retitled")
    decide(page, "Control+Enter", "Saved")
    assert project.dd_json("show", "tax/rounding")["check"]["examples"]["passes"] == [""]


def test_what_has_no_control_follows_what_was_edited(page, project):
    examples = {"violates": "make clean", "passes": "make"}
    check = {"on": ["edit"], "say": "No.", "paths": ["src/"], "if_content": "clean"}
    watched = [{"kind": "file_changed", "path": "Makefile"}]
    file = project.remember("a/x", check=check | {"examples": examples}, revisit_when=watched)
    project.dd("verify", "a/x")
    page.goto("/edit/a-x")

    field(page, "revisit_when[0].path").fill("src/store.py")
    for name in ("check.paths", "check.if_content"):
        field(page, name).clear()
    page.get_by_text("Finds a command").click()
    field(page, "check.commands").fill("make clean")
    decide(page, "Control+Enter", "Saved a/x")

    assert stored(file)["check"]["commands"] == ["make clean"]
    assert project.dd_json("review")["stale"] == []
    project.write("src/store.py", "changed\n")
    page.goto("/queue/stale")
    expect(row(page, "a/x").locator(".added")).to_contain_text("changed")


def test_a_draft_outlives_a_restart_of_the_server(browser, project):
    with running_ui(project, cold=True) as first, tab(browser, first) as page:
        page.goto("/new")
        fill_in(page, "tax/rounding", **{"triggers[0].paths": "src/"})
        # A dry run that was still to come would find no server, and the browser would complain.
        expect(page.locator("#dry-run")).to_have_attribute("aria-busy", "false")
        first.kill()
        first.wait()
        port = first.origin.rpartition(":")[2]
        with running_ui(project, "--port", port, "--no-browser", cold=True) as second:
            page.keyboard.press("Control+Enter")
            expect(page.get_by_role("alert")).to_contain_text("restarted")
            expect(field(page, "body")).to_have_value("Never the total.")

            page.goto(second.address)
            leave_by(page, "n")
            expect(page.get_by_text("the draft that you had not saved")).to_be_visible()
            decide(page, "Control+Enter", "Added tax/rounding")
            leave_by(page, "n")
            expect(field(page, "body")).to_have_value("")


def test_an_agents_rewrite_is_shown_as_a_diff_and_can_be_put_back(page, project):
    file = project.remember("a/x", body="Close it on Windows.")
    before, agent = file.read_bytes(), Actor(project)
    for was, now in (("Windows", "Linux"), ("Linux", "macOS")):
        agent.writes(".dd/memories/a-x.toml", file.read_text().replace(was, now))
    page.goto("/queue/unreviewed")

    expect(row(page, "a/x")).to_contain_text("changed by an agent")
    expect(page.locator("del")).to_have_text("Windows")
    expect(page.locator("ins")).to_have_text("macOS")
    decide(page, "b", "Put back a/x")

    assert file.read_bytes() == before


def test_each_request_has_its_own_answer_and_an_edit_ends_a_revision(page, project):
    file = project.remember("a/x")
    for kind in ("archive", "revise"):
        file_request(Store(project.root), "a/x", kind, "It is out of date.")
    page.goto("/queue/requests")

    page.keyboard.press("x")
    leave_by(page, "a")
    expect(page.get_by_role("alert")).to_contain_text("grant one on its own")
    page.get_by_role("button", name="Grant: dispute it until it is revised").click()
    expect_notice(page, "Granted")
    assert stored(file)["status"] == "contested"

    leave_by(page, "e")
    field(page, "body").fill("Brought up to date.")
    decide(page, "Control+Enter", "Saved a/x")
    assert stored(file)["status"] == "active"
    decide(page, "a", "Granted")
    assert stored(file)["status"] == "archived"


def test_only_keep_both_answers_duplicates_and_it_answers_nothing_else(page, project):
    for name in "abc":
        project.remember(f"{name}/x", origin="model_initiated", **SAME)
    page.goto("/queue/unreviewed")
    page.keyboard.press("*")
    decide(page, "m", "Reviewed 3 memories")
    project.remember("c/x", revisit_when=OVERDUE, **SAME)
    page.goto("/queue/duplicates")

    pair = page.get_by_role("article").first
    names = pair.locator(".diff b").all_inner_texts()
    expect(pair.get_by_role("button", name="Archive")).to_contain_text(names)
    expect(page.locator("del, ins")).to_have_count(0)
    page.keyboard.type("x1x")  # With one ticked, a key that is for the current pair does nothing.
    decide(page, "2", f"Archived {names[1]}")
    decide(page, "u", "Undone")
    for _ in range(page.get_by_role("article").count()):
        decide(page, "m", "Kept")

    expect(page.get_by_role("link", name="Next: Stale or due (1)")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(0)


def test_a_guide_is_adopted_and_reviewed_without_losing_the_place(page, project):
    expect(page.get_by_text("deltadictum adopt")).to_be_visible()
    project.write("CLAUDE.md", GUIDE)
    project.commit()
    project.dd("adopt")
    learned = {"learned": {"source": "revert", "lesson": "revert-0123abcd"}}
    project.remember("a/lesson", status="candidate", review=learned)
    page.goto("/queue/candidates")

    expect(page.locator("h2.group")).to_contain_text(["CLAUDE.md", "Learnt from reverts"])
    first, second, _ = (it.get_attribute("aria-label") for it in page.get_by_role("article").all())
    expect(row(page, second)).to_contain_text("1 of 2 recent commits")
    expect(row(page, second)).to_contain_text("tokens")
    page.keyboard.press("j")
    leave_by(page, "g")
    expect(field(page, "triggers[0].paths")).to_be_focused()
    page.keyboard.type(", CLAUDE.md")
    expect(page.locator("#dry-run")).to_contain_text("2 of 2 recent commits")
    decide(page, "Control+Enter", "Saved")
    expect_current(page, second)
    decide(page, "a", f"Accepted {second}")
    decide(page, "r", "Rejected a/lesson")
    decide(page, "l", f"Left in the guide: {first}")

    expect(page.get_by_text("deltadictum adopt --slim")).to_be_visible()
    project.dd("adopt", "--slim")
    assert "open_store" in project.read("CLAUDE.md") and "parallel" not in project.read("CLAUDE.md")
