"""The GitHub Action: actionlint reads it, and its steps run as a runner would run them.

Installing needs a package index.
"""

import os
import re
import shutil
import sys

import pytest
import yaml

from tests.core.checks.samples import NO_PRINT, OLD
from tests.live.test_distribution import repository_of_the_work_tree
from tests.support.harnesses import unavailable
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.live

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text("utf-8"))
# The first major version of each that runs on Node 24.
ON_NODE_24 = {
    "actions/checkout": 5,
    "actions/setup-python": 6,
    "actions/setup-node": 5,
    "actions/upload-artifact": 6,
    "actions/download-artifact": 7,
    "mamba-org/setup-micromamba": 3,
}


def test_actionlint_passes_the_workflows_and_the_actions_steps(project):
    path = f"{REPOSITORY}/.tools/actionlint/bin{os.pathsep}{os.environ['PATH']}"
    actionlint = shutil.which("actionlint", path=path) or unavailable("actionlint is not installed")
    shutil.copytree(REPOSITORY / ".github", project.root / ".github")
    shutil.copy(REPOSITORY / "action.yml", project.root)
    # It checks only the inputs of an action that is used, so the steps also go in a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    project.write(".github/workflows/steps.yml", yaml.safe_dump(steps))

    done = project.run([actionlint])

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    texts = [file.read_text("utf-8") for file in project.root.glob(".github/workflows/*")]
    used = re.findall(r"uses: (\S+)@v(\d+)", "\n".join(texts))
    assert used
    assert [(name, major) for name, major in used if int(major) < ON_NODE_24[name]] == []


class Runner:
    """Runs the action's `run` steps. It installs once, and gives each job that step's output."""

    def __init__(self, folder):
        source = repository_of_the_work_tree(folder)
        shutil.rmtree(source / ".git")  # A runner downloads an action as an archive.
        self.temp = folder / "temp"
        self.temp.mkdir()
        self.env = {"RUNNER_TEMP": str(self.temp), "GITHUB_ACTION_PATH": str(source)}
        self.known = {"steps.python.outputs.python-path": sys.executable}

    def job(self, checkout, context=(), **env):
        """The exit status, the log and the summary."""
        defaults = {f"inputs.{name}": it["default"] for name, it in ACTION["inputs"].items()}
        values, log = defaults | self.known | dict(context), ""
        summary, outputs = self.temp / "summary", self.temp / "outputs"
        summary.write_text("")
        env |= self.env | {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_OUTPUT": str(outputs)}
        for step in ACTION["runs"]["steps"]:
            is_done = step.get("id") == "install" and "steps.install.outputs.command" in values
            is_wanted = "if" not in step or values[step["if"].removesuffix(" != ''")]
            if "run" not in step or is_done or not is_wanted:
                continue
            outputs.write_text("")
            own = {name: filled(text, values) for name, text in step["env"].items()}
            # The caller's environment says how to reach the index.
            reach = dict(os.environ) if step.get("id") == "install" else {}
            done = checkout.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
                cwd=filled(step.get("working-directory", "."), values),
                env=reach | env | own,
            )
            log += done.stdout + done.stderr
            if done.returncode:
                return done.returncode, log, summary.read_text()
            for name, _, value in (it.partition("=") for it in outputs.read_text().splitlines()):
                values[f"steps.{step['id']}.outputs.{name}"] = value
            self.known |= {name: it for name, it in values.items() if ".install." in name}
        return 0, log, summary.read_text()


def filled(text, values):
    def value(found):
        return next(filter(None, (values.get(it.strip()) for it in found[1].split("||"))), "")

    return re.sub(r"\$\{\{(.*?)\}\}", value, text)


def test_its_steps_judge_a_pull_request_and_a_push_in_a_shallow_clone(project, tmp_path):
    project.remember("style/no-print", paths=["src/*.py"], check=NO_PRINT)
    project.write("src/a.py", OLD)
    project.write("venv.py", "raise SystemExit('the project ran')\n")
    project.commit()
    first = project.git("rev-parse", "HEAD")
    project.git("switch", "-qc", "work")
    project.write("src/a.py", "print('new')\n" + OLD)
    project.commit()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), tmp_path / "checkout")
    checkout, runner = Project(tmp_path / "checkout", project.home, git=False), Runner(tmp_path)

    status, log, summary = runner.job(checkout, GITHUB_BASE_REF="main")

    assert (status, re.findall(r"::warning file=src/a.py,line=(\d+)", log)) == (1, ["1"]), log
    assert "- **Title of style/no-print** (`style/no-print`): Body of" in summary
    assert runner.job(checkout, {"inputs.fail-on": "error", "inputs.base": "main"})[0] == 0
    for before in (first, "0" * 40):
        push = {"github.event.before": before, "github.event.repository.default_branch": "main"}
        status, log, summary = runner.job(checkout, push, GITHUB_REF_NAME="work")
        assert (status, log.count("::warning file"), "src/a.py" in summary) == (1, 1, True)
    status, log, summary = runner.job(checkout)
    assert (status, log.count("::warning file"), summary) == (1, 2, "")

    checkout.write(".dd/memories/broken.toml", "topic =")
    status, log, _ = runner.job(checkout, {"inputs.base": "HEAD"})
    assert (status, "broken.toml:1: error" in log) == (1, True)
    assert checkout.git("status", "--short") == "?? .dd/memories/broken.toml"
