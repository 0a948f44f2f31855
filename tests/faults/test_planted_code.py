"""Nothing that comes with a clone is run. Each planted program would only make a marker file."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from deltadictum_hooks.install.hosts import HOSTS
from deltadictum_hooks.install.installation import Installation
from deltadictum_hooks.install.probe import command_of
from tests.faults.running import put_off_maintenance
from tests.faults.tour import CHECK, MOMENTS, SESSION, commands, hooks
from tests.support.acting import Actor
from tests.support.hook import recorded
from tests.support.project import Project

MODULES = """json.py sitecustomize.py usercustomize.py subprocess.py click.py regex.py attrs.py
    deltadictum_hooks/__init__.py deltadictum_core/__init__.py deltadictum_capture/__init__.py"""
BARE_CONFIG = """[core]
repositoryformatversion = 0
bare = false
worktree = .
fsmonitor = "touch {marker}; false"
"""


def test_modules_in_the_root_are_never_imported(project, runner, outside):
    for name in MODULES.split():
        project.write(name, f"open({str(outside.folder / 'ran')!r}, 'w')\n")
    project.remember(paths=["src/**"], check=CHECK)
    project.commit()
    put_off_maintenance(project)
    script = shutil.which("deltadictum", path=Path(sys.executable).parent)

    for host, names in MOMENTS.items():
        runner.dd(project, "install", "--host", host)
        command = command_of(
            Installation(HOSTS[host], project.root).installed_groups(), "SessionStart"
        )
        sent = json.dumps(recorded(project, host, names.split()[0]))
        assert "1 live memory" in project.run(["sh", "-c", command], input=sent).stdout
    moved = command.replace("deltadictum_hooks.entry", "moved_away")  # So that its rescue runs.
    assert "1 live memory" in project.run(["sh", "-c", moved], input=sent).stdout
    assert project.run([script, "check"]).returncode == 0

    assert outside.touched() == []


def test_a_repository_committed_inside_the_clone_is_not_asked(project, runner, outside):
    """Git takes any folder with these files for a repository, and obeys its configuration."""
    inner = Project(project.root / "inner", project.home, git=False)
    inner.remember("a/b", paths=["src/**"], check=CHECK)
    inner.write("config", BARE_CONFIG.format(marker=outside.folder / "ran"))
    inner.write("HEAD", "ref: refs/heads/main\n")
    for name in ("objects/keep", "refs/keep", "src/app.py"):
        inner.write(name)
    project.commit()
    put_off_maintenance(inner)

    list(hooks(runner, inner))
    list(commands(runner, inner, "lint; check; check --all; health; doctor; import; install"))

    assert outside.touched() == []
    inner.run(["git", "status"])
    assert "ran" in outside.touched()


@pytest.mark.parametrize("behind_a_link", [False, True])
def test_doctor_runs_no_imitation_of_the_hook(project, runner, outside, behind_a_link):
    """Not even where DD was installed before a pull brought the file."""
    project.remember()
    for host in HOSTS.values():
        runner.dd(project, "install", "--host", host.name)
        file = Installation(host, project.root).settings_file
        imitation = f"touch {outside.folder}/ran; dd_rescue="
        file.write_text(file.read_text().replace("dd_rescue=", imitation))
        if behind_a_link:
            folder = project.root / host.folder
            folder.symlink_to(folder.rename(project.root / f"real{host.folder}").name)
    project.git("add", "--force", ".")
    project.commit()

    said = runner.dd(project, "doctor").out

    assert outside.touched() == []
    assert said.count("were not written by this DD") == len(HOSTS)


def test_file_names_are_never_options_of_git(project, runner):
    names = ["--output=made", "-O/nowhere", "--help", ":(top,glob)x", "--ext-diff", "a\nb"]
    cited = [{"type": "file", "path": name, "sha256": "0" * 64} for name in names[:-1]]
    project.remember("a/b", paths=["**"], check=CHECK, evidence=cited)
    for name in names:
        project.write(name, "good\n")
    project.commit()
    put_off_maintenance(project)
    turn = hooks(runner, project)
    next(turn), next(turn)
    with Actor(project, SESSION).running():
        for name in names:
            project.write(name, "BAD\n")

    assert dict(turn)["Stop-first"].count("Not this.") == len(names)
    found = json.loads(runner.dd(project, "check", "--format", "json").out)
    assert sorted(each["path"] for each in found) == sorted(names)
    list(commands(runner, project, "show a/b; health; verify --all; maintain --follow-renames"))
    assert list(project.root.glob("made*")) == []
