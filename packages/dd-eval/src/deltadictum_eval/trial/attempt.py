"""One run of a trial: a fresh clone, a condition, the agent, and the verdict on its work."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.delivery import estimate_tokens
from deltadictum_core.api.export import live_by_topic
from deltadictum_core.api.extensions import replace_text
from deltadictum_core.api.system import DDError
from deltadictum_eval.suite.model import Task
from deltadictum_eval.trial import conditions
from deltadictum_eval.trial.arrivals import Timeline
from deltadictum_eval.trial.claude import (
    Claude,
    ClaudeSession,
    HarnessError,
    require_finished,
    source_of,
)
from deltadictum_eval.trial.plan import PlannedRun
from deltadictum_eval.trial.records import Arrival, Row, RunOutcome, Trial
from deltadictum_eval.trial.results import Results
from deltadictum_eval.trial.stream import Stream
from deltadictum_eval.workspace.clone import fresh_clone, git
from deltadictum_eval.workspace.process import scratch_folder
from deltadictum_eval.workspace.verdict import decide

# The web could hold the fix that a task was mined from; the rest reach beyond the clone.
_DENIED_TOOLS = ("WebFetch", "WebSearch", "Bash(sudo *)", "Bash(ssh *)", "Bash(scp *)")


@frozen
class Attempt:
    claude: Claude
    results: Results
    trial: Trial
    task: Task
    run: PlannedRun

    def __call__(self, budget: float) -> Row:
        with ExitStack() as folders:
            scratch = Path(folders.enter_context(scratch_folder()))
            with _as_harness_error("the clone could not be prepared"):
                clone = folders.enter_context(fresh_clone(self.task.project))
                snapshot, rule_log = DiffRecorder(clone, scratch / "git"), scratch / "log"
                added = conditions.add_knowledge(self.run.condition, self.task, clone)
            session = self._play(clone, rule_log, budget)
            timeline = Timeline(session.stream, clone)
            memories = live_by_topic(conditions.memories_in(self.run.condition, self.task))
            arrivals = timeline.arrivals(memories, conditions.rule_loads(added, rule_log))
            conditions.remove_knowledge(added)
            answer = session.stream.answer.replace(f"{clone}/", "")
            with _as_harness_error("the work could not be checked", session):
                diff = snapshot.diff()
                outcome = outcome_of(self.task, clone, answer, session.stream)
        replace_text(self.results.stream_file(self.run.name), session.output)
        replace_text(self.results.diff_file(self.run.name), diff.decode("utf-8", "surrogateescape"))
        return self._row(session, outcome, answer, arrivals, timeline.guide_reads())

    def _play(self, clone: Path, rule_log: Path, budget: float) -> ClaudeSession:
        trial, settings = self.trial, rule_log.with_name("settings.json")
        hooks = conditions.harness_settings(self.run.condition, rule_log)
        settings.write_text(json.dumps(hooks), "utf-8")
        arguments = [
            *("--model", trial.model, "--effort", trial.effort),
            *("--setting-sources", "project", "--settings", str(settings), "--include-hook-events"),
            *("--permission-mode", "acceptEdits", "--max-turns", str(trial.max_turns)),
            *("--allowedTools", *trial.allowed_tools, "--disallowedTools", *_DENIED_TOOLS),
        ]
        prompt, env = self.task.prompt, self.task.project.env
        session = self.claude.run(prompt, arguments, clone, trial.timeout, budget, env)
        require_finished(session)
        # The project may have hooks of its own, so it is DD's opening line that shows DD ran.
        opened = any(notice.startswith("DD:") for notice in session.stream.hook_notices)
        if self.run.condition in conditions.HOOKED and not opened:
            raise HarnessError("DD's hooks did not run; try `deltadictum demo`", session)
        return session

    def _row(
        self,
        session: ClaudeSession,
        outcome: RunOutcome,
        answer: str,
        arrivals: dict[str, Arrival],
        guide_reads: int,
    ) -> Row:
        stream, keys = session.stream, self.task.key_memories
        calls, out_of_turns = stream.calls.values(), stream.result.get("is_error")
        return Row(
            id=secrets.token_hex(8),
            task=self.task.id,
            condition=self.run.condition,
            repetition=self.run.repetition,
            model=stream.model,
            effort=self.trial.effort,
            source=source_of(stream, scripted=self.trial.scripted),
            harness_version=str(stream.init.get("claude_code_version", "")),
            ended="timeout" if session.timed_out else "max_turns" if out_of_turns else "completed",
            outcome=outcome,
            answer=answer,
            peak_context=stream.peak_context,
            seconds=round(session.seconds, 2),
            cost=stream.cost,
            tool_calls=len(calls),
            guide_reads=guide_reads,
            held_calls=sum(call.stopped == "held" for call in calls),
            refused=tuple(c.command or c.tool for c in calls if c.stopped == "refused"),
            arrivals={topic: arrivals.get(topic) for topic in keys},
            other_arrivals=tuple(topic for topic in arrivals if topic not in keys),
            hook_tokens=sum(estimate_tokens(s.text) for s in stream.shown if s.via == "hook"),
        )


@contextmanager
def _as_harness_error(what: str, session: ClaudeSession | None = None) -> Iterator[None]:
    """Turn one run's failure, such as a failed download, into an error that spares the others."""
    try:
        yield
    except (DDError, OSError) as error:
        raise HarnessError(f"{what}: {error}", session) from error


def outcome_of(task: Task, clone: Path, answer: str, stream: Stream) -> RunOutcome:
    commands = [call.command for call in stream.calls.values() if call.command and not call.stopped]
    return decide(task, clone, answer, commands)


class DiffRecorder:
    def __init__(self, clone: Path, private: Path) -> None:
        self._clone = clone
        self._options = (f"--git-dir={private}", f"--work-tree={clone}")
        shutil.copytree(clone / ".git", private)
        self._before = self._tree()

    def diff(self) -> bytes:
        """The agent's changes to the files that git does not ignore."""
        trees = (self._before, self._tree())
        return git(self._clone, *self._options, "diff-tree", "--binary", "-M", "-U8", *trees)

    def _tree(self) -> str:
        with suppress(DDError):  # One file that cannot be added must not cost the others.
            git(self._clone, *self._options, "add", "-A", "--ignore-errors")
        return git(self._clone, *self._options, "write-tree").decode().strip()
