"""Memories of a package, a pack and the person, beside the project's own."""

import tomllib

import pytest
import tomli_w

from tests.support.acting import Actor
from tests.support.project import memory_data
from tests.support.sessions import age, record, told

SAME = {"title": "Carts expire", "body": "A nightly job deletes carts after fourteen days."}


@pytest.fixture
def folders(project):
    project.write("web/src/a.ts", "one\n")
    return {
        "project": project.root / ".dd/memories",
        "package web": project.root / "web/.dd/memories",
        "pack style": project.root / ".dd/packs/style/memories",
        "personal": project.home / ".config/deltadictum/memories",
    }


def remember(folder, topic, **keys):
    """Every file has the same name, and so the same id."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rule.toml").write_text(tomli_w.dumps(memory_data(topic, **keys)))
    return folder / "rule.toml"


def address(page, kind, source):
    return next(link for link in page.links if link.startswith(f"/{kind}/{source}"))


def test_each_memory_names_its_source_and_a_packs_copy_cannot_be_changed(folders, person):
    files = {name: remember(at, f"from/{name.split()[0]}") for name, at in folders.items()}
    before = files["pack style"].read_bytes()
    listing = person.open("/memories")
    assert all(f"/{it.split()[0]} {it}" in listing.text for it in folders if it != "project")

    page = person.open(link := address(listing, "memory", "pack%20"))
    assert "pack off from/pack" in page.text and not page.forms
    edit = link.replace("/memory/", "/edit/")
    assert person.open(edit).status == person.client.post(edit).status_code == 409
    handle = f"0:{link.removeprefix('/memory/')}"
    assert "is a copy" in person.client.post("/change", data={"do": f"archive {handle}"}).text
    assert files["pack style"].read_bytes() == before


def test_one_decision_spans_sources_and_is_undone_in_all(folders, person):
    del folders["pack style"]
    topics = [f"from/{name.split()[0]}" for name in folders]
    files = [
        remember(*each, status="candidate") for each in zip(folders.values(), topics, strict=True)
    ]
    before = [file.read_bytes() for file in files]

    page = person.press(person.open("/queue/candidates"), "Accept", tick=topics)

    assert "Accepted 3 memories" in page.text
    assert [tomllib.loads(file.read_text())["status"] for file in files] == ["active"] * 3
    person.press(page, "Undo")
    assert [file.read_bytes() for file in files] == before


def test_a_packages_memory_is_edited_with_its_own_paths(folders, person):
    own = remember(folders["project"], "from/project")
    file = remember(folders["package web"], "from/package", paths=["src/*.ts"])
    editor = person.open(address(person.open("/memories"), "edit", "package").partition("?")[0])
    assert editor.value("triggers[0].paths") == "src/*.ts" and "Files 1 of" in editor.text

    page = person.press(editor, "Save", {"title": "Retitled"})

    assert "Retitled" in page.text and "web/src/a.ts" in page.text
    assert "web/" not in file.read_text() and "Retitled" not in own.read_text()


def test_what_an_agent_did_to_a_packages_memory_is_shown_and_taken_back(project, folders, person):
    file = remember(folders["package web"], "from/package", paths=["src/*.ts"], body="On Windows.")
    project.write("web/.dd/memories/other.toml", tomli_w.dumps(memory_data("from/other")))
    before, agent = file.read_bytes(), Actor(project)
    agent.writes("web/.dd/memories/rule.toml", file.read_text().replace("Windows", "macOS"))

    page = person.open("/queue/unreviewed")
    assert "<del>Windows</del>" in page.html and page.html.count("<del>") == 1
    person.press(page, "Put it back")
    assert file.read_bytes() == before

    agent.runs("rm web/.dd/memories/rule.toml")
    person.press(person.open("/queue/removed"), "Restore")
    assert file.read_bytes() == before


def test_a_packages_hub_is_narrowed_with_its_own_paths(project, folders, person):
    cited = [{"type": "file", "path": "src/a.ts"}]
    age(remember(folders["package web"], "from/package", paths=["src/**"], evidence=cited), 60)
    for _ in range(10):
        record(project, "read web/src/b.ts", activity=[told("from/package", id="rule")])

    editor = person.open(next(it for it in person.open("/queue/hubs").links if "narrow" in it))

    assert editor.value("triggers[0].paths") == "src/a.ts"


def test_a_personal_memory_stays_personal_when_its_file_goes(project, folders, person):
    file = remember(folders["personal"], "mine/x")
    editor = person.open("/edit/personal:rule.toml")
    file.unlink()

    refused = person.press(editor, "Save", {"triggers[0].paths": f"{project.root}/web/"})
    page = person.press(refused, "Save")

    assert "[PERSONAL] [TRAP] Title of mine/x" in page.text
    [saved] = folders["personal"].glob("*.toml")
    assert tomllib.loads(saved.read_text())["triggers"][0]["paths"] == ["web/"]
    assert not list(folders["project"].iterdir())


def test_keeping_a_personal_duplicate_writes_nothing_in_the_repository(folders, person):
    own = remember(folders["project"], "shop/carts", created="2030-01-01", **SAME)
    remember(folders["personal"], "mine/carts", **SAME)
    before = own.read_bytes()

    assert person.press(person.open("/queue/duplicates"), "Keep both").count("duplicates") == 0
    assert own.read_bytes() == before
