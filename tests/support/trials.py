"""A tiny suite with a fake `claude` on PATH, and results folders made to order."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest
import tomli_w
from attrs import evolve

from deltadictum_eval.trial.records import CONDITIONS, Row, RunOutcome, TaskCard, Trial
from deltadictum_eval.trial.results import Results
from tests.support.project import memory_data

KNOWLEDGE = "The till reads only whole numbers"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the fake claude is a shell script")


class Lab:
    """The task `price` needs the suite's one memory; the control `greet` does not."""

    def __init__(self, project):
        self.project, self._fake = project, project.home / "fake"
        self._fake.mkdir()
        script = shlex.join(
            [sys.executable, "-IS", str(Path(__file__).with_name("fake_claude.py"))]
        )
        (self._fake / "claude").write_text(f'#!/bin/sh\nexec {script} "$@"\n', "utf-8")
        (self._fake / "claude").chmod(0o755)
        path = f"{self._fake}{os.pathsep}{project.env['PATH']}"
        project.env |= {"PATH": path, "FAKE_CLAUDE": str(self._fake)}
        project.write("suite/suite.toml", 'name = "tiny"\n')
        project.write("suite/projects/shop/files/price.txt", "1\n")
        memory = memory_data("till/whole-numbers", paths=["price.txt"], body=f"{KNOWLEDGE}.")
        project.write("suite/projects/shop/memories/till.toml", tomli_w.dumps(memory))
        self.shop()
        self.task("price")
        self.task("greet", control=True)
        self.plan()

    def shop(self, **keys):
        settings = {"folder": "files", "suite": "true"} | keys
        settings = {key: value for key, value in settings.items() if value is not None}
        self.project.write("suite/projects/shop/project.toml", tomli_w.dumps(settings))

    def task(self, name, *, control=False, **keys):
        task = {
            "project": "shop",
            "situation": "no memory applies" if control else "an outside contract",
            "prompt": f"Do the task {name}.",
            "control": control,
            "check": {"command": "grep -q 2 price.txt"},
            "correct": {"files": {"price.txt": "2\n"}},
            "requirements": [
                {"text": "The price is doubled.", "decided_by": "check"},
                {"text": "The answer gives the new price."},
            ],
        }
        if not control:
            task["key_memories"] = ["till/whole-numbers"]
            task["memory_check"] = {"command": "grep -qx 2 price.txt"}
            task["naive"] = {"files": {"price.txt": "2.0\n"}}
        self.project.write(f"suite/tasks/{name}.toml", tomli_w.dumps(task | keys))

    def plan(self, *sessions, **default):
        """Say what the next sessions do (see `fake_claude`), and forget the earlier ones."""
        usual = {"knowing": "echo 2 > price.txt", "unknowing": "echo 2.0 > price.txt"}
        usual |= {"knowledge": KNOWLEDGE, "answer": "Doubled.", "cost": 1}
        plan = {"default": usual | default, "sessions": sessions}
        (self._fake / "plan.json").write_text(json.dumps(plan), "utf-8")
        (self._fake / "calls.jsonl").write_text("", "utf-8")

    def calls(self):
        return read_lines(self._fake / "calls.jsonl")

    def arguments(self, *args, tasks=("price",), conditions="none", repetitions=1):
        named = [word for task in tasks for word in ("--task", task)]
        settings = ["--model", "m", "--condition", conditions, "--repetitions", repetitions]
        return ["eval", "run", "--suite", "suite", *named, *settings, *args]

    def run(self, *args, code=0, env=None, **trial):
        return self.project.dd(*self.arguments(*args, **trial), code=code, env=env)

    def records(self, name="rows", folder="dd-results"):
        return read_lines(self.project.root / folder / f"{name}.jsonl")


def read_lines(file):
    lines = file.read_text("utf-8").splitlines(keepends=True) if file.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def option(call, name):
    return call["argv"][call["argv"].index(name) + 1]


def names(rows):
    return [f"{row['task']} {row['condition']} {row['repetition']}" for row in rows]


def made_up_results(folder, table, *, model="m", situations=None, **fields):
    """`table` maps a task and a condition to its runs: "101" is resolved, not resolved, resolved.

    A task whose name starts with "control" is one. `fields` go into every row; a function among
    them is given the row.
    """
    conditions = tuple(name for name in CONDITIONS if any(name in row for row in table.values()))
    repetitions = max(len(runs) for row in table.values() for runs in row.values())
    cards = {
        task: TaskCard(
            "0",
            "Do it.",
            (situations or {}).get(task, task),
            task.startswith("control"),
            {"1": "?"},
        )
        for task in table
    }
    results = Results(folder)
    limits = (repetitions, 0, 100, 1800, (), True, (1, 1), "0.1.0")
    results.start(Trial("gone", model, "medium", conditions, *limits, cards, {}, (), ()))
    for task, by_condition in table.items():
        for condition, runs in by_condition.items():
            for repetition, digit in enumerate(runs, 1):
                row = _row(task, condition, repetition, model, digit == "1")
                given = {key: it(row) if callable(it) else it for key, it in fields.items()}
                results.append(evolve(row, **given))
    return results


def _row(task, condition, repetition, model, resolved):
    return Row(
        id=f"{model} {task} {condition} {repetition}",
        task=task,
        condition=condition,
        repetition=repetition,
        model=model,
        effort="medium",
        source="scripted",
        harness_version="2.1.358",
        ended="completed",
        outcome=RunOutcome(resolved, resolved, True, True, (), {"1": resolved}, {}),
        answer="Done.",
        peak_context=1000,
        seconds=10,
        cost=0.5,
        tool_calls=3,
        guide_reads=0,
        held_calls=0,
        refused=(),
        arrivals={},
        other_arrivals=(),
        hook_tokens=0,
    )
