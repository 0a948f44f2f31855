"""`deltadictum learn`, on small sessions and histories."""

import json

import pytest

from deltadictum_core.store.store import Store
from tests.support.transcripts import (
    claude_folder,
    edited,
    keep_session,
    ran,
    refused,
    said,
    used,
    write_lines,
)
from tests.support.working import Worker

NO_FLAG = "unknown flag: --stat"
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"


def learn(project, *args):
    return json.loads(project.dd("learn", "--json", *args).stdout)


def flag_sessions(project, count=2):
    return [
        keep_session(project, ran(f"gh pr diff {n} --stat", NO_FLAG, 1), ran(f"gh pr diff {n}"))
        for n in range(count)
    ]


def memories(project):
    return [entry.memory for entry in Store(project.root).load().entries]


def commit(project, message, *files, day=1):
    for file in files:
        old = project.read(file) if (project.root / file).exists() else ""
        project.write(file, f"{old}{message}\n")
    project.git("add", "-A")
    project.git("commit", "-qm", message, "--date", f"2026-03-{day:02}T12:00:00")


def test_a_failure_of_several_sessions_comes_with_what_worked_and_arrives_once_accepted(project):
    flag_sessions(project, 3)
    keep_session(project, ran("terraform plan", "Error: backend not configured", 1))
    [lesson] = learn(project)

    assert set(lesson) == {"id", "source", "sessions", "summary", "evidence", "draft"}
    assert (lesson["source"], lesson["sessions"]) == ("failure", 3)
    assert "What worked: `gh pr diff " in lesson["draft"]["body"]
    assert memories(project) == []

    project.dd("learn", "--save", lesson["id"])
    [memory] = memories(project)
    assert (memory.status, memory.review.learned.source) == ("candidate", "failure")
    assert not Worker(project).bash("gh pr diff 7 --stat").text

    project.dd("accept", memory.topic)
    assert NO_FLAG in Worker(project).bash("gh pr diff 7 --stat").text
    assert learn(project) == []


REMEDIES = {
    "It worked after `mise trust`.": ("mise run lint", "mise trust", "mise run lint"),
    "It worked after `npm install`.": ("tsc", "npm install && tsc"),
    "What worked: `TZ=UTC make test`": ("make test", "TZ=UTC make test"),
    "What worked: `cd api && mvn test`": ("mvn test", "cd api && mvn test"),
    "What worked: `git add 'a/[id].ts'`": ("git add a/[id].ts", 'git add "a/[id].ts"'),
    "": ("pytest tests/db", "pytest tests/unit"),
}


def test_the_remedy_is_what_made_the_difference(project):
    for failed, *later in [*REMEDIES.values()] * 2:
        keep_session(project, ran(failed, "The folder is not trusted", 1), *map(ran, later))

    assert {it["draft"]["body"].partition("\n")[2] for it in learn(project)} | {""} == {*REMEDIES}


def test_a_failure_that_was_never_fixed_comes_with_the_way_round_it(project):
    for n in range(3):
        failed = ran(f"gh issue view {n}", "GraphQL: Projects (classic) is not supported", 1)
        keep_session(project, failed, ran("git status"), ran(f"gh api repos/a/b/issues/{n}"))

    assert "What ran instead: `gh api repos/a/b/issues/" in learn(project)[0]["draft"]["body"]


def test_a_git_hooks_error_belongs_to_the_commit(project):
    error = ".git/hooks/pre-commit: line 3: stamp: command not found"
    for _ in range(2):
        keep_session(project, ran("git add a.py && git commit -m work", error, 1))

    assert learn(project)[0]["draft"]["triggers"][0]["commands"] == ["git commit"]


def test_a_rule_that_names_nothing_arrives_at_the_kind_of_file_that_it_was_about(project):
    for words, file in (
        ("ok, we don't need backwards compatibility", "app/api/users.ts"),
        ("We do not need backwards compatibility here", "app/db/orders.ts"),
    ):
        keep_session(project, said(words), edited(str(project.root / file)))
    [draft] = [lesson["draft"] for lesson in learn(project)]

    assert draft["title"] == "We don't need backwards compatibility"
    assert draft["triggers"] == [{"on": ["edit", "write"], "paths": ["app/**/*.ts"]}]


def test_chores_descriptions_and_tests_are_no_lessons(project):
    text = "## Options\n- `limit` - only the first rows"
    wrote = {"file_path": "CLAUDE.md", "old_string": "", "new_string": text}
    for day in range(1, 7):
        keep_session(project, said("Fix the failing lint job."))
        commit(project, "Work", "src/cart.py", "tests/test_cart.py", day=day)
    keep_session(project, said("Update CLAUDE.md"), used("Edit", wrote))
    commit(project, 'Revert "Add a cache"\n\nThis was merged by accident.', "src/cart.py")

    assert learn(project) == []


def test_a_revert_that_names_its_harm_leads_and_weak_ones_are_few(project):
    commit(project, 'Revert "Pool sockets"\n\nIt caused a leak.', "src/net.py")
    for name in ("tabs", "menus", "icons", "fonts"):
        commit(project, f'Revert "Redo the {name}"', f"src/{name}.py")
    summaries = [lesson["summary"] for lesson in learn(project)]

    assert len(summaries) == 2 and "Pool sockets" in summaries[0]


def test_the_works_own_failures_and_a_resumed_sessions_copy_teach_nothing(project):
    for _ in range(3):
        keep_session(
            project,
            ran("pytest", "FAILED tests/test_a.py::test_b - assert 1 == 2\n1 failed in 1s", 1),
            ran("git merge main", "CONFLICT (content): Merge conflict in a.py", 1),
            used("Read", {"file_path": "/gone"}, "File does not exist.", True),
        )
    once = [*said("Never edit the vendored parser."), *ran("gh pr diff --stat", NO_FLAG, 1)]
    keep_session(project, once)
    keep_session(project, once)

    assert learn(project) == []


def test_a_repeated_instruction_gets_the_tool_that_it_led_to(project):
    for words in (
        "File an issue for it in the Apollo project.",
        "ok, log an issue in project Apollo",
        "Add an issue to the Apollo project, low priority.",
    ):
        keep_session(project, said(words), used("mcp__tracker__create_issue", {}))
    keep_session(project, said("Why is the build slow?"))
    [lesson] = learn(project)

    assert (lesson["source"], lesson["sessions"]) == ("instruction", 3)
    assert lesson["draft"]["triggers"] == [{"on": ["tool"], "tools": ["tracker/create_issue"]}]


def test_a_repeated_refusal_gets_the_refused_command(project):
    for reason in ("no pushing to main, open a PR", "we open a PR, never push to main"):
        keep_session(project, refused("git push origin main", reason))
    [lesson] = learn(project)

    assert lesson["draft"]["triggers"] == [{"on": ["run"], "commands": ["git push"]}]
    assert "Refusing a call" in lesson["evidence"][0]


def test_what_was_to_be_remembered_is_listed_unless_a_guide_holds_it(project):
    rule = "- Run `make schema` after changing a model, or the client goes stale."
    wrote = {"file_path": "CLAUDE.md", "old_string": "# Notes", "new_string": f"# Notes\n{rule}"}
    keep_session(project, said("Add that to CLAUDE.md"), used("Edit", wrote), edited("a.py"))
    keep_session(project, said("Remember that invoices are always rounded per line."))
    bodies = [lesson["draft"]["body"] for lesson in learn(project)]

    assert bodies == [rule, "Invoices are always rounded per line."]
    project.write("CLAUDE.md", f"# Notes\n{rule}\n")
    assert len(learn(project)) == 1


def test_a_revert_is_an_abandoned_approach_unless_it_came_back(project):
    commit(project, "Start", "src/cache.py", "src/queue.py")
    commit(project, 'Revert "Cache prices in memory"\n\nWorkers then disagreed.', "src/cache.py")
    commit(project, 'Revert "Batch the queue"', "src/queue.py")
    commit(project, 'Reapply "Batch the queue"', "src/queue.py")
    [lesson] = learn(project)

    assert lesson["draft"]["kind"] == "failed_approach"
    assert "Workers then disagreed." in lesson["draft"]["body"]
    assert lesson["draft"]["triggers"][0]["paths"] == ["src/cache.py"]


def test_files_that_change_together_become_a_check_with_its_history(project):
    for day in range(1, 8):
        commit(project, "Change the API", "api/openapi.yaml", "client/types.ts", day=day)
        commit(project, "Other work", f"src/{day}.py", day=day)
    commit(project, "Forget the client", "api/openapi.yaml")
    commit(project, "Catch up", "client/types.ts")
    [lesson] = learn(project)

    assert "7 of the 8 commits" in lesson["evidence"][0]
    assert "tripped on 1 commit" in lesson["evidence"][1]
    project.dd("learn", "--save", lesson["id"])
    project.dd("accept", lesson["draft"]["topic"])
    project.write("api/openapi.yaml", "changed")
    assert "client/types.ts" in project.dd("check", code=None).stdout
    assert learn(project) == []


def test_an_original_leads_its_translation(project):
    for _ in range(2):
        commit(project, "Before it was translated", "README.md")
    for day in range(1, 7):
        commit(project, "Explain more", "README.md", "README.de.md", "README.fr.md", day=day)
    commit(project, "Forget the translation", "README.md")

    assert [it["draft"]["check"]["paths"] for it in learn(project)] == [["README.md"]]


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_claude_codes_notes_on_the_project_are_lessons(project, start, line_end):
    def note(name, type, body):
        text = f"---\ndescription: About {name}\nmetadata:\n  type: {type}\n---\n\n{body}\n"
        (folder / f"{name}.md").write_bytes((start + text.replace("\n", line_end)).encode())

    (folder := claude_folder(project) / "memory").mkdir(parents=True)
    note("tests", "feedback", "Never run `pytest` directly; use `make check`.")
    note("role", "user", "Is new to Go.")
    note("MEMORY", "project", "- [Tests](tests.md)")
    [lesson] = learn(project)

    assert (lesson["source"], lesson["summary"]) == ("note", "About tests")
    assert {"on": ["run"], "commands": ["pytest"]} in lesson["draft"]["triggers"]


def test_notes_that_stand_in_the_index_itself_are_lessons(project):
    (folder := claude_folder(project) / "memory").mkdir(parents=True)
    index = "# Memory\n\n## Build\n- Always run `make proto` first.\n\n## More\n- [Logs](logs.md)\n"
    (folder / "MEMORY.md").write_text(index, "utf-8")

    assert [it["summary"] for it in learn(project)] == ["Always run `make proto` first."]


def test_a_draft_names_the_package_manager_that_ran_and_fires_with_its_options(project):
    command = "pnpm --filter web typecheck"
    error = 'ERR_PNPM_NO_SCRIPT None of the selected packages has a "typecheck" script'
    for _ in range(2):
        keep_session(project, ran(command, error, 1))
    [lesson] = learn(project)
    project.dd("learn", "--save", lesson["id"])
    project.dd("accept", lesson["draft"]["topic"])
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    told = Worker(project).send("PostToolUseFailure", **call, error=f"Exit code 1\n{error}")

    assert "`pnpm typecheck` fails" in told.text


def test_footprints_and_codexs_transcripts_count_as_sessions(project):
    worker = Worker(project)
    failure = {"tool_name": "Bash", "tool_input": {"command": "gh pr diff 3 --stat"}}
    worker.send("PostToolUseFailure", **failure, error=f"Exit code 1\n{NO_FLAG}")
    command = ["/bin/bash", "-c", "gh pr diff 4 --stat"]
    item = {"type": "CommandExecution", "id": "c", "command": command, "exit_code": 1}
    payloads = {
        "session_meta": {"id": "one", "cwd": str(project.root)},
        "event_msg": {"type": "item_completed", "item": item | {"aggregated_output": NO_FLAG}},
    }
    lines = [{"type": type, "payload": payload} for type, payload in payloads.items()]
    write_lines(project.home / ".codex/sessions/2026/03/01/rollout-one.jsonl", lines)

    assert [lesson["sessions"] for lesson in learn(project)] == [2]


def test_nothing_secret_or_personal_is_printed_or_kept(project):
    error = f"error: token {TOKEN} was refused for /home/someone/app"
    for _ in range(2):
        keep_session(
            project,
            said(f"Remember that deploys always use {TOKEN}, from someone@example.com."),
            ran(f"shipit deploy --token {TOKEN}", error, 1),
        )
    lessons = learn(project)
    project.dd("learn", "--save", *(lesson["id"] for lesson in lessons))
    kept = [file.read_text("utf-8") for file in project.root.glob(".dd/**/*.[tj][os][mo][ln]")]

    assert len(lessons) == len(memories(project)) == 2
    for text in (json.dumps(lessons), project.dd("learn").stdout, *kept):
        assert TOKEN[8:] not in text and "someone" not in text


def test_what_was_dismissed_or_is_covered_does_not_come_back(project, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    rule = keep_session(project, said("Remember that invoices are always rounded per line."))
    for file in [*flag_sessions(project), rule]:
        file.rename(elsewhere / file.name)
    ids = [lesson["id"] for lesson in learn(project, str(elsewhere))]
    trigger = {"on": ["failure"], "output": [NO_FLAG]}
    covering = project.remember("gh/flags", schema_version=10, triggers=[trigger])

    assert [lesson["source"] for lesson in learn(project, str(elsewhere))] == ["instruction"]
    covering.unlink()
    assert learn(project, "--dismiss", *ids) == {"saved": [], "dismissed": ids}
    (project.root / ".dd/local/lessons.json").unlink()
    assert learn(project, str(elsewhere)) == []
    assert "invoices" not in project.read(".dd/dismissed-lessons.txt")


def test_a_memory_covers_a_lesson_only_if_it_says_the_same(project):
    flag_sessions(project)
    for words in ("Never put Money in a float column.", "Do not use a float for Money"):
        keep_session(project, said(words))
    on_gh = [{"on": ["run"], "commands": ["gh pr"]}]
    project.remember("gh/drafts", body="Open a draft. Money is reviewed twice.", triggers=on_gh)

    assert len(learn(project)) == 2
    project.remember("gh/stat", body="There is no --stat.", triggers=on_gh)
    project.remember("money/cents", body="Money is whole cents, and no float.")
    assert learn(project) == []


def test_a_draft_never_revises_a_memory_and_is_saved_once(project):
    flag_sessions(project)
    [lesson] = learn(project)
    project.remember(lesson["draft"]["topic"])
    project.dd("learn", "--save", lesson["id"], lesson["id"])

    assert "saved already" in project.dd("learn", "--save", lesson["id"]).stdout
    assert [it.replaces for it in memories(project) if it.status == "candidate"] == [None]


def test_a_finished_proposal_waits_with_the_lessons_evidence(project):
    flag_sessions(project)
    [lesson] = learn(project)
    finished = lesson["draft"] | {"title": "No summary flag", "body": "List the names instead."}
    worker = Worker(project)

    assert "must be an id" in worker.proposed(finished | {"lesson": "failure-00000000"}).text
    assert "stored as a candidate" in worker.proposed(finished | {"lesson": lesson["id"]}).text
    [memory] = memories(project)
    assert [item.summary for item in memory.evidence] == lesson["evidence"]
    assert learn(project) == []


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["absent.jsonl"], "There is no absent.jsonl"),
        (["notes.txt"], "is no transcript"),
        (["--save", "failure-00000000"], "There is no lesson failure-00000000"),
        (["--dismiss", "nonsense"], "There is no lesson nonsense"),
    ],
)
def test_bad_input_gets_one_line(project, args, cause):
    project.write("notes.txt", "Some notes.\n")
    done = project.dd("learn", *args, code=1)

    assert cause in done.stderr and done.stderr.count("\n") == 1


def test_one_empty_file_among_those_named_is_only_a_warning(project):
    files = [*flag_sessions(project), project.write("empty.jsonl")]
    done = project.dd("learn", *map(str, files))

    assert "Found 1 lesson in 2 sessions" in done.stdout and "empty.jsonl is no" in done.stderr


def test_with_nothing_to_read_it_says_so(project):
    assert "Found 0 lessons in 0 sessions and 0 commits." in project.dd("learn").stdout
