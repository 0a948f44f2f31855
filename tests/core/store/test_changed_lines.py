"""`verify` ties a memory to the code that it cited, wherever that went, or else to none."""

from deltadictum_core.store import editing, review
from deltadictum_core.store.citations import stale_evidence
from tests.support.project import memory_data

LOAD = "def load(path):\n    with open(path) as file:\n        return parse(file.read())\n\n"
SAVE = "def save(path, data):\n    text = dump(data)\n    write(path, text)\n    flush()\n\n"
RETRY = "def retry(job):\n    for attempt in range(3):\n        job.run(timeout=5)\n"
CHANGED = RETRY.replace("timeout=5", "timeout=30")
LONGER = CHANGED.replace("        job", "        log(attempt)\n        job")
GROWN = RETRY.replace("        job", "        wait(backoff, jitter, limit)\n        job")
OTHER = "def greet(name):\n    banner = render(name)\n    print(banner)\n"
TWIN = RETRY.replace("retry", "resend")
INDENTED = "".join(f"    {line}\n" for line in CHANGED.splitlines())

# The file afterwards, and the text that is then cited. None asks the person.
CASES = {
    "in-place": (f"{LOAD}{CHANGED}\n{SAVE}", CHANGED),
    "pushed-down": (f"{OTHER}\n{LOAD}{CHANGED}\n{SAVE}", CHANGED),
    "new-code-just-above": (f"{LOAD}{OTHER}{CHANGED}\n{SAVE}", CHANGED),
    "pulled-up-and-longer": (f"{LONGER}\n{SAVE}", LONGER),
    "grown-inside": (f"{LOAD}{GROWN}\n{SAVE}", GROWN),
    "moved-to-the-end": (f"{LOAD}{SAVE}{CHANGED}", CHANGED),
    "moved-and-its-place-taken": (f"{LOAD}{OTHER}\n{SAVE}{CHANGED}", CHANGED),
    "indented": (f"{LOAD}class Jobs:\n{INDENTED}\n{SAVE}", INDENTED),
    "crlf": (f"\ufeff{OTHER}{LOAD}{CHANGED}\n{SAVE}".replace("\n", "\r\n"), CHANGED),
    "rewritten": (f"import os\n{LOAD}{OTHER}\n{SAVE}", OTHER),
    "deleted": (f"{LOAD}{SAVE}", None),
    "deleted-and-other-code-added": (f"{LOAD}{SAVE}{OTHER}", None),
    "emptied": ("", None),
}


def test_verify_finds_cited_lines_that_changed_and_moved(project, store):
    cases = CASES | {"deleted-beside-a-twin": (f"{LOAD}{SAVE}{TWIN}", None)}
    for name in cases:
        project.write(f"{name}.py", f"{LOAD}{RETRY}\n{SAVE}{TWIN if 'twin' in name else ''}")
        cited = [{"type": "file", "path": f"{name}.py", "lines": [5, 7]}]
        editing.add(store, memory_data(f"a/{name}", evidence=cited))
    project.commit()
    for name, (after, _) in cases.items():
        project.write(f"{name}.py", after)
    project.commit()

    notes = review.verify(store, [f"a/{name}" for name in cases]).notes

    def cited_text(name):
        memory = store.load().find(f"a/{name}").memory
        first, last = memory.evidence[0].lines
        lines = project.read(f"{name}.py").splitlines(keepends=True)[first - 1 : last]
        return None if stale_evidence(project.root, memory) else "".join(lines)

    assert {name: cited_text(name) for name in cases} == {n: c[1] for n, c in cases.items()}
    assert len(notes) == sum(text is None for _, text in cases.values())


def test_text_that_git_never_had_waits_for_a_person_to_give_its_lines(project, store):
    project.write("a.py", RETRY)
    cited = [{"type": "file", "path": "a.py", "lines": [1, 3]}]
    editing.add(store, memory_data("a/b", evidence=cited))
    project.write("a.py", OTHER + CHANGED)

    receipt = review.verify(store, "a/b")

    assert not receipt.steps and "cannot tell where the text of a.py:1-3" in receipt.notes[0]
    memory = review.cite_anew(store, "a/b", 0, (4, 6)).entry.memory
    assert memory.evidence[0].lines == (4, 6) and not stale_evidence(project.root, memory)
