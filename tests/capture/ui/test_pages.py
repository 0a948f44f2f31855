import os
import re
import sys

import pytest

from deltadictum_capture.ui.queues import QUEUES
from tests.support.sessions import record, remember_earlier, told

MARKUP = "</textarea></pre>\"'><img/src=x><marquee>"


def crawl(person):
    pages, waiting = {}, ["/"]
    while waiting:
        if (link := waiting.pop()) not in pages and link.startswith("/"):
            pages[link] = person.open(link)
            waiting += pages[link].links
    return pages


def test_an_empty_project_says_how_to_begin(person):
    pages = crawl(person)

    assert "deltadictum install --host" in pages["/"].text
    assert {page.status for page in pages.values()} == {200}
    assert set(pages) == {"/", "/new", "/memories", *(f"/queue/{name}" for name in QUEUES)}


def test_the_dashboard_counts_what_sessions_did(project, person):
    remember_earlier(project, "a/cheap")
    remember_earlier(project, "b/dear")
    assert "Nothing has been delivered yet" in person.open("/").text
    results = [{"type": "proposal", "result": r} for r in ("active", "candidate", "rejected")]
    dear = told("b/dear", tokens=900, fields=["commands"])
    record(project, activity=[told("a/cheap"), dear], rows=[{"type": "ask"}, *results])

    text = person.open("/").text

    assert re.search("Asks ?1 Proposals ?3 Stored ?2 Activated ?1 Rejected ?1", text)
    assert "2 in 30 days" in text and "940 in 30 days" in text
    assert re.search("Paths ?1 Commands ?1 Symbols ?0", text)
    costliest = text.partition("Costliest")[2]
    assert costliest.index("b/dear") < costliest.index("a/cheap")
    assert "just now" in text.partition("Recent deliveries")[2]


def test_a_broken_file_is_named_and_stops_nothing(project, person):
    project.remember("a/x")
    project.write(".dd/memories/broken.toml", "topic = ")

    assert "broken.toml:1" in person.open("/").text
    assert person.open("/memory/a-x").status == 200
    assert "cannot be read" in person.open("/memory/broken").text


def test_memories_are_searched_filtered_and_paged(project, person):
    for number in range(60):
        project.remember(f"many/n{number:02}")
    project.remember("tax/rounding", kind="fact", body="Invoices round per line.")
    project.remember("tax/old", status="archived", body="An invoice was rounded once.")

    def topics(query):
        page = person.open(f"/memories?{query}")
        return [label.removeprefix("Select ") for label, _ in page.forms[-1]["boxes"]]

    assert len(topics("")) == len(topics("page=x")) == len(topics("kind=nonsense")) == 50
    assert topics("page=2") == topics("page=99") and len(topics("page=2")) == 12
    assert sorted(topics("q=invoice")) == ["tax/old", "tax/rounding"]
    assert topics("q=invoice&status=live") == topics("kind=fact") == ["tax/rounding"]
    assert topics("status=archived") == ["tax/old"]
    assert topics('q="*(%00') == []
    assert "/memories?kind=trap&page=2" in person.open("/memories?kind=trap").links


def test_a_memorys_page_shows_exactly_what_the_hook_delivers(project, person, agent):
    project.write("tests/a.py", "".join(f"line {n}\n" for n in range(1, 30)))
    project.write("tests/deep/b.py")
    cited = [{"type": "file", "path": "tests/a.py", "lines": [10, 11]}]
    project.remember("a/x", body="Two\nlines.", origin="model_initiated", evidence=cited)
    project.remember("a/y", title="Title of a/x again", body="Two lines.", paths=["tests/deep/"])
    project.dd("verify", "a/x")
    project.write("tests/a.py", "new\n" * 5 + project.read("tests/a.py"))

    delivered = agent.read("tests/a.py").text
    page = person.open("/memory/a-x")

    assert "[UNREVIEWED]" in delivered and delivered in page.raw_text
    assert re.findall(r'"cited"><span>(\d+)</span><code>(.*?)<', page.html) == [
        ("15", "line 10"),
        ("16", "line 11"),
    ]
    assert re.search("covers 2 files tests/a.py ?tests/deep/b.py", page.text)
    assert re.search("1 ?fire", page.text) and "/memory/a-y" in page.links


def test_markup_in_any_field_stays_text(project, person):
    trigger = {"on": ["edit"]} | {k: [MARKUP] for k in ("paths", "symbols", "keywords", "not")}
    check = {"say": MARKUP, "paths": ["*.py"], "if_content": MARKUP}
    keys = dict.fromkeys(("title", "body", "not_derivable"), MARKUP) | {
        "triggers": [trigger],
        "check": check | {"examples": {"violates": MARKUP, "passes": "fine"}},
        "evidence": [
            {"type": "file", "path": path, "summary": MARKUP, MARKUP: MARKUP}
            for path in ("a.py", MARKUP)
        ],
        "revisit_when": [{"kind": MARKUP, "description": MARKUP}],
        "review": {
            "issues": [f"`{MARKUP}` {MARKUP}"],
            "requests": [{"request": "revise", "why": MARKUP}],
            "disputed": dict.fromkeys(("by", "at", "why"), MARKUP),
        },
    }
    project.write("a.py", MARKUP)
    project.remember("a/x", id=MARKUP, status="contested", **keys)
    project.remember("a/x", name="b", status="candidate", **keys | {"body": f"{MARKUP} more"})
    project.write(".dd/memories/bad.toml", f"topic = '''{MARKUP}'''")

    pages = crawl(person) | {"search": person.open(f"/memories?q={MARKUP}&kind={MARKUP}")}

    assert sum(MARKUP in page.text for page in pages.values()) > 8
    for link, page in pages.items():
        assert page.status == 200 and "<marquee" not in page.html, link
        for tag, attributes in page.tags:
            assert tag != "style" and "style" not in attributes
            assert attributes.get("src", "/static/" * (tag != "script")).startswith("/static/")


def test_characters_that_only_a_model_would_see_are_spelt_out(project, person):
    project.remember(status="candidate", body="Harmless\U000e0041\u202e.")

    pages = {link: page for link, page in crawl(person).items() if "/edit" not in link}
    assert r"Harmless\U000e0041\u202e." in pages["/queue/candidates"].text
    assert [link for link, page in pages.items() if "\U000e0041" in page.html] == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_evidence_never_shows_a_file_outside_the_project(project, person, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("not the project's\n")
    (project.root / "link.txt").symlink_to(outside)
    (project.root / "up").symlink_to(tmp_path)
    paths = ["../outside.txt", str(outside), "link.txt", "up/outside.txt"]
    project.remember("a/x", evidence=[{"type": "file", "path": path} for path in paths])

    pages = crawl(person)

    assert pages["/memory/a-x"].html.count(">outside the project<") == len(paths)
    assert not any("not the project" in page.text for page in pages.values())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that takes any name")
def test_a_memory_with_any_file_name_can_be_opened_and_archived(project, person):
    for number, name in enumerate(["a b,c:d?e#%41", os.fsdecode(b"caf\xe9"), "new"]):
        project.remember(f"odd/n{number}", name=name, id="shared")
    links = [link for link in person.open("/memories").links if link.startswith("/memory/")]

    for number, link in enumerate(links):
        page = person.press(person.open(link), "Archive")
        assert (page.status, f"Archived odd/n{number}" in page.text) == (200, True)
    assert len(links) == 3
