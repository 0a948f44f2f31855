"""The order of a delivery, and what happens to the memories that do not fit."""

import re

import pytest

CHECK = {
    "paths": ["**"],
    "if_content": "total",
    "when": "edit",
    "say": "No totals.",
    "examples": {"violates": "total", "passes": "sum"},
}
NARROWEST_FIRST = [
    "src/api/test_cart.py",
    "src/api/*.py",
    "**/test_cart.py",
    "src/api/**/*.py",
    "src/api/**",
    "**/api/**",
    "src/**/*.py",
    "src/**",
    "**/*.py",
    "**",
]


def topics(reply):
    return re.findall(r"\] Title of (\S+) - ", reply.text)


def test_held_memories_and_findings_come_first_and_then_the_most_specific(project, agent):
    # Each is named so that the store's own order is the reverse.
    for number, glob in enumerate(NARROWEST_FIRST):
        project.remember(f"glob/g{9 - number}", paths=[glob])
    project.remember("held/broad", paths=["**"], hold=True)
    project.remember("a/any", triggers=[{"on": ["write"]}], check=CHECK)
    both = [{"on": ["write"], "paths": ["**"]}, {"on": ["write"], "symbols": ["total"]}]
    project.remember("by/symbol", triggers=both)

    reply = agent.write("src/api/test_cart.py", "total = 1\n")

    globs = [f"glob/g{9 - number}" for number in range(len(NARROWEST_FIRST))]
    assert topics(reply) == ["held/broad", "by/symbol", *globs, "a/any"]
    places = [reply.text.index(text) for text in ("held/broad", "No totals.", "by/symbol")]
    assert places == sorted(places)


def test_written_memories_come_before_imported_ones_which_keep_their_order(project, agent):
    for topic, source, position in [("i/a", "b.md", 0), ("i/b", "a.md", 10), ("i/c", "a.md", 2)]:
        review = {"imported": {"source": source, "position": position}}
        project.remember(topic, paths=["src/**"], review=review)
    project.remember("z/written", paths=["src/**"])

    assert topics(agent.read("src/a.py")) == ["z/written", "i/c", "i/b", "i/a"]


@pytest.mark.parametrize("options", [(), ("--move",)])
def test_an_imported_files_sections_arrive_in_its_order(project, agent, options):
    sections = "".join(
        f"## {name}\n\n{f'{name} words. ' * 90}\n\n" for name in ("Zoo", "Ant", "Moth")
    )
    project.write(".cursor/rules/a.mdc", f"---\nglobs: src/**\n---\n{sections}")
    project.write("src/a.py")
    project.commit()
    project.dd("import", *options)

    assert re.findall(r"(\w+) - ", agent.bash("cat src/a.py").text)[1:] == ["Zoo", "Ant", "Moth"]


def test_the_least_specific_wait_and_explain_says_so(project, agent):
    for number in range(30):
        project.remember(f"broad/b{number:02}", paths=["**"], body="Words. " * 150)
    project.remember("c/short", paths=["**"])
    project.remember("z/trap", paths=["src/a.py"], body="Words. " * 150)

    reply = agent.read("src/a.py")

    told = topics(reply)
    assert told == ["z/trap", *[f"broad/b{number:02}" for number in range(len(told) - 1)]]
    [named] = [line for line in reply.text.split("\n") if "no room" in line]
    assert len(named) <= 400
    assert f"(broad/b{len(told) - 1:02})" in named
    assert named.count("Title of") + int(named.split()[-2]) == 32 - len(told)
    explained = project.dd_json("explain", "--read", "src/a.py")
    assert [hit["topic"] for hit in explained["fires"]] == told + explained["would_not_fit"]
    assert explained["tokens"] == (len(reply.text) + 3) // 4
    shown = project.dd("explain", "--read", "src/a.py").stdout
    assert f"{32 - len(told)} memories would not fit" in shown
