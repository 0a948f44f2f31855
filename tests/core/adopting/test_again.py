"""Adopting again, after importing, and after cutting."""

import re

import pytest

from deltadictum_core.adopting.passages import POINTER
from deltadictum_core.adopting.slimming import leave_in_guide
from deltadictum_core.events import Event
from deltadictum_core.store import review
from deltadictum_core.store.store import Store
from tests.core.adopting.support import CLOCK, CLOSE, GUIDE, LINT, arriving, edit, run_adopt, shop
from tests.core.importing.support import contents, memories, run_import, scoped

TEST = edit("tests/test_money.py")
SLIMMED = f"# Shop\n\n{POINTER}\n\nThe shop sells tea.\n\n## Rules\n\n- Keep functions short.\n"


def topic_of(project, words):
    [memory] = [each for each in memories(project, "active", "candidate") if words in each.body]
    return memory.topic


def files(project):
    return {
        file: data for file, data in contents(project.root).items() if "local" not in file.parts
    }


@pytest.mark.parametrize("options", [{}, {"accept": True}, {"accept": True, "slim": True}])
def test_a_second_run_changes_nothing_even_after_the_code_has(project, options):
    run_adopt(shop(project), **options)
    project.write("web/cart.test.tsx")
    before = files(project)
    run_adopt(project, **options)
    assert files(project) == before


def test_a_new_topic_ends_with_a_whole_word_and_a_stored_one_stays(project):
    heading = "## Timekeeping in the warehouse and delivery schedules"
    run_adopt(shop(project, GUIDE.replace("## Rules", heading)), accept=True)
    whole = topic_of(project, CLOCK)
    assert whole == "rules/claude/timekeeping-in-the-warehouse-and"
    for file in (project.root / ".dd/memories").glob("*.toml"):
        file.write_bytes(file.read_bytes().replace(whole.encode(), f"{whole}-deliver".encode()))
    run_adopt(project, accept=True)
    assert topic_of(project, CLOCK) == f"{whole}-deliver"


def test_memories_follow_edits_of_the_guide(project):
    run_adopt(shop(project), accept=True)
    topic = topic_of(project, CLOSE)
    changed = GUIDE.replace("test opens", "test or fixture opens").partition("## Before")[0]
    project.write("CLAUDE.md", f"{changed}## Mail\n\nNever retry a send.\n")
    run_adopt(project)
    assert topic_of(project, "fixture") == topic
    assert [each.body for each in memories(project, "candidate")] == ["Never retry a send."]
    assert [LINT in each.body for each in memories(project, "archived")] == [True]


def test_a_renamed_guide_keeps_its_memories_and_a_deleted_one_does_not(project):
    run_adopt(shop(project), accept=True)
    ids = {memory.id for memory in memories(project)}
    project.git("mv", "CLAUDE.md", "AGENTS.md")
    run_adopt(project)
    assert {memory.id for memory in memories(project)} == ids
    project.git("rm", "-qf", "AGENTS.md")
    run_adopt(project)
    assert not memories(project)


def test_slimming_loses_no_word_and_one_checkout_undoes_it(project):
    run_adopt(shop(project), accept=True, slim=True)
    assert project.read("CLAUDE.md") == SLIMMED
    said = " ".join([SLIMMED, *(f"{each.title} {each.body}" for each in memories(project))])
    assert set(re.findall(r"\w+", GUIDE)) <= set(re.findall(r"\w+", said))
    ids = {memory.id for memory in memories(project)}
    project.git("checkout", "CLAUDE.md")
    run_adopt(project)
    assert project.read("CLAUDE.md") == GUIDE
    assert {memory.id for memory in memories(project, "active", "candidate")} == ids


def test_slimming_cuts_only_what_live_memories_carry(project):
    run_adopt(shop(project), slim=True)
    assert project.read("CLAUDE.md") == GUIDE
    store = Store(project.root)
    review.accept(store, [topic_of(project, words) for words in (CLOCK, "schema_gen", LINT)])
    file = project.root / store.load().find(topic_of(project, LINT)).path
    file.write_text(file.read_text().replace(", or CI rejects the commit", ""))
    run_adopt(project, slim=True)
    assert project.read("CLAUDE.md").replace(f"{POINTER}\n\n", "") == re.sub(
        r"- (Never|Do not).*\n", "", GUIDE
    )
    before = files(project)
    run_adopt(project, slim=True)
    assert files(project) == before


def test_a_heading_that_the_title_no_longer_repeats_is_not_cut(project):
    run_adopt(shop(project), accept=True)
    file = project.root / Store(project.root).load().find(topic_of(project, CLOSE)).path
    file.write_text(file.read_text().replace('title = "Testing"', 'title = "Stores"'))
    run_adopt(project, slim=True)
    assert project.read("CLAUDE.md") == f"{SLIMMED}\n## Testing\n"


def test_two_branches_that_adopt_one_guide_write_the_same_files(project):
    run_adopt(shop(project), accept=True, slim=True)
    first = files(project)
    project.git("checkout", ".")
    project.git("clean", "-fdq", ".dd/memories")
    run_adopt(project, accept=True, slim=True)
    assert files(project) == first
    assert not any(memory.created or memory.review.marks for memory in memories(project))


def test_a_rule_added_after_slimming_replaces_none_that_was_cut(project):
    run_adopt(shop(project), accept=True, slim=True)
    project.write("CLAUDE.md", f"{SLIMMED}\n## Testing\n\nClose every socket too.\n")
    project.commit()
    run_adopt(project, accept=True, slim=True)
    assert CLOSE in arriving(project, TEST)
    assert "socket" in arriving(project, TEST)
    assert project.read("CLAUDE.md") == SLIMMED


def test_a_cut_rule_that_comes_back_changed_revises_its_memory(project):
    run_adopt(shop(project), accept=True, slim=True)
    topic = topic_of(project, CLOSE)
    project.write("CLAUDE.md", GUIDE.replace(CLOSE, "Never close a store"))
    project.commit()
    run_adopt(project, accept=True, slim=True)
    assert "Never close a store" in project.read("CLAUDE.md")
    review.accept(Store(project.root), topic)
    run_adopt(project, slim=True)
    assert arriving(project, TEST) == "Never close a store that a test opens."
    assert project.read("CLAUDE.md") == SLIMMED


@pytest.mark.parametrize("slim", [False, True])
def test_a_piece_left_in_the_guide_does_not_come_back(project, slim):
    run_adopt(shop(project), accept=slim, slim=slim)
    leave_in_guide(Store(project.root), topic_of(project, CLOSE))
    project.commit()
    run_adopt(project, accept=True, slim=True)
    assert not arriving(project, TEST)
    assert CLOSE in project.read("CLAUDE.md")
    assert LINT not in project.read("CLAUDE.md")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
    ],
)
def test_a_guide_is_cut_in_the_encoding_that_it_was_saved_in(project, saved):
    run_adopt(shop(project, saved(GUIDE)), accept=True, slim=True)
    assert (project.root / "CLAUDE.md").read_bytes() == saved(SLIMMED)
    assert CLOSE in arriving(project, TEST)


def test_guides_for_several_tools_give_one_memory_of_each_rule(project):
    reworded = GUIDE.replace("a test opens", "a test opens, always")
    shop(project, **{"GEMINI.md": reworded, "docs/mail.md": "## Mail\nNever retry a send.\n"})
    project.write("CLAUDE.md", f"{GUIDE}\n@docs/mail.md\n")
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    project.commit()
    run_adopt(project, accept=True, slim=True)
    assert len(memories(project)) == 5
    assert "@docs/mail.md" in project.read("AGENTS.md")
    assert (project.root / "AGENTS.md").is_symlink()
    assert CLOSE in project.read("GEMINI.md")
    assert LINT not in project.read("GEMINI.md")
    assert "retry" in arriving(project, edit("shop/mail/part_1.py"))


@pytest.mark.parametrize("copy", ["a test opens", "any of the tests opens"])
def test_a_piece_that_was_rejected_is_not_proposed_from_another_guide(project, copy):
    run_adopt(shop(project, **{"GEMINI.md": GUIDE.replace("a test opens", copy)}))
    review.reject(Store(project.root), topic_of(project, CLOSE))
    run_adopt(project, accept=True, slim=True)
    assert not arriving(project, TEST)
    assert CLOSE in project.read("GEMINI.md")


def test_a_cut_never_makes_a_guide_longer(project):
    short = "# Shop\n\nBe kind.\n\n## Testing\n\nClose every store.\n"
    run_adopt(shop(project, short), accept=True, slim=True)
    assert project.read("CLAUDE.md") == short


WHY = "or the next one finds the database locked, and fails for no reason that it can show."
NEVER = f"Never use `os.getcwd()`. Close it, {WHY}"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"##Testing\n{CLOSE}, {WHY}", ""),
        (f"## Testing\n<details>\n<summary>How</summary>\n\n{CLOSE}, {WHY}\n\n</details>", ""),
        (f"## Rules\n\u2022 Be kind.\n\u2022\t{NEVER}", "## Rules\n\u2022 Be kind."),
        (f"## A\n<rules>\n- Be kind.\n- {NEVER}\n</rules>", "## A\n<rules>\n- Be kind.\n</rules>"),
        (
            f"## Testing\n{CLOSE}, {WHY}\n\nMore: @docs/design.md",
            "## Testing\n\nMore: @docs/design.md",
        ),
        (f"<!-- BEGIN tracker -->\n## Testing\n{CLOSE}, {WHY}\n<!-- END tracker -->", None),
    ],
)
def test_a_cut_leaves_tags_includes_and_what_a_tool_writes_whole(project, text, left):
    title = "Shop\n====\n\n"
    run_adopt(shop(project, f"{title}{text}\n"), accept=True, slim=True)
    expected = text if left is None else f"{POINTER}\n\n{left}".strip()
    assert project.read("CLAUDE.md") == f"{title}{expected}\n"


def test_a_file_that_two_folders_share_arrives_in_both(project):
    shared = {"docs/our rows.md": f"Always lock a row, {WHY}\n\n@../shop/mail/CLAUDE.md\n"}
    guides = {f"shop/{name}/CLAUDE.md": "@../../docs/our\\ rows.md\n" for name in ("mail", "stock")}
    run_adopt(shop(project, "", **shared, **guides), accept=True, slim=True)
    told = [arriving(project, edit(f"shop/{name}/a.py")) for name in ("mail", "stock", "billing")]
    assert ["lock a row" in each for each in told] == [True, True, False]


def test_a_file_with_readers_that_dd_cannot_reach_is_not_cut(project):
    whole = {"web/BUGBOT.md": NEVER, ".cursor/rules/a.mdc": scoped(NEVER, "shop/**, ../docs/**")}
    run_adopt(shop(project, "", **whole), accept=True, slim=True)
    assert "getcwd" in arriving(project, edit("shop/money.py", "os.getcwd()"))
    assert {path: project.read(path) for path in whole} == whole


RULE = ".cursor/rules/shop.mdc"
PARTS = {
    "Style": "- Name things.\n- Never use `os.getcwd()`.",
    "Bookkeeping": "Each `LedgerEntry` is final. " * 30,
    "History": "Rows were once kept on paper. " * 30,
}
LONG_RULE = scoped("\n\n".join(f"## {name}\n{text}" for name, text in PARTS.items()), "shop/**")


def test_imported_memories_are_narrowed_in_place_and_import_leaves_them_so(project):
    run_import(shop(project, "", **{RULE: LONG_RULE}))
    ids = {memory.id for memory in memories(project)}
    run_adopt(project)
    assert ids < {memory.id for memory in memories(project)}
    assert arriving(project, [Event("read", "shop/money.py")]) == "Name things."
    assert "getcwd" in arriving(project, edit("shop/money.py", "os.getcwd()"))
    before = files(project)
    assert "adopt" in run_import(project)[RULE].why_not
    assert files(project) == before


def test_an_import_that_a_person_archived_is_not_adopted(project):
    run_import(shop(project, "", **{RULE: LONG_RULE}))
    review.archive(Store(project.root), topic_of(project, "Name things"))
    run_adopt(project, accept=True, slim=True)
    assert not arriving(project, edit("shop/money.py", "os.getcwd()"))
    assert "Name things" in project.read(RULE)
    assert project.read(RULE).startswith("---\nglobs: shop/**\n---\n")
