"""The installed command keeps working while the installation changes, or fails harmlessly."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.installation import LOCAL_SETTINGS, Copy, run_installed
from tests.support.project import Project

AWKWARD = 'it\'s a "copy" $HOME `id` 100%d 日本語 🙂'
BODY = "Body of testing/close-stores."


@pytest.fixture
def copy(project, tmp_path):
    """Installed for `project`, with no other DD on PATH."""
    project.remember()
    project.write("tests/test_store.py")
    folders = project.env["PATH"].split(os.pathsep)
    others = [folder for folder in folders if not shutil.which("deltadictum", path=folder)]
    project.env["PATH"] = os.pathsep.join(others)
    copy = Copy(tmp_path / AWKWARD)
    copy.dd(project, "install", "--host", "claude-code")
    return copy


def read_a_test(project, **options):
    tool_input = {"file_path": str(project.root / "tests/test_store.py")}
    answer = run_installed(
        project, "PreToolUse", tool_name="Read", tool_input=tool_input, **options
    )
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_awkward_paths_a_bare_locale_and_modules_in_the_project_do_no_harm(project, copy):
    for name in ("json.py", "_json.py", "attrs.py", "deltadictum_hooks/__init__.py"):
        project.write(name, "raise SystemExit(2)")

    assert BODY in read_a_test(project, env={"LC_ALL": "C", "PYTHONPATH": "."})


def test_install_compiles_the_hook_to_bytecode(project, tmp_path):
    copy = Copy(tmp_path / AWKWARD, bytecode=False)
    copy.dd(project, "install", "--host", "claude-code")

    assert list(copy.site.glob("deltadictum_hooks/__pycache__/entry.*.pyc"))


def test_a_new_version_and_a_new_package_leave_the_command_as_it_is(project, copy):
    (copy.site / "deltadictum_core/__init__.py").write_text('__version__ = "9.9.9"', "utf-8")
    copy.offer_skills()

    assert "Nothing to change" in copy.dd(project, "install", "--host", "claude-code").stdout


def test_the_site_folder_follows_the_interpreters_version(project, copy):
    """The interpreter is replaced by one that claims to be 3.99, and `site` cannot help."""
    copy.site.parent.rename(copy.site.parent.with_name("python3.99"))
    python = copy.python.with_name("python3")
    python.unlink()
    python.write_text(
        '#!/bin/sh\n[ "$2" = -S ] || exit 1\ncode=$6; shift 6\n'
        f'exec "{sys.executable}" -I -S -X utf8 -c "import sys;real=sys.version_info;'
        'sys.version_info=(3,99);${code%%from *}sys.version_info=real;from ${code#*from }" "$@"\n',
        "utf-8",
    )
    python.chmod(0o755)

    assert BODY in read_a_test(project)


def test_packages_that_moved_are_found_through_site(project, copy, tmp_path):
    (tmp_path / "moved").mkdir()
    for package in copy.site.glob("deltadictum_*"):
        package.rename(tmp_path / "moved" / package.name)
    (copy.site / "moved.pth").write_text(str(tmp_path / "moved"), "utf-8")

    assert BODY in read_a_test(project)


def test_with_the_interpreter_gone_the_copy_on_path_answers(project, copy):
    shutil.rmtree(copy.folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), project.env["PATH"]])

    assert BODY in read_a_test(project, env={"PATH": path})


@pytest.mark.parametrize("removed", ["environment", "deltadictum_hooks", "deltadictum_core"])
def test_a_removed_installation_speaks_only_at_session_start(project, copy, tmp_path, removed):
    shutil.rmtree(copy.folder if removed == "environment" else copy.site / removed)
    other = Project(tmp_path / "other", project.home, git=False, opted_in=False)
    other.env = project.env

    assert read_a_test(project) == ""
    assert run_installed(project, "UserPromptSubmit", prompt="long " * 100_000) == {}
    assert run_installed(project, "Stop") == {}
    [(key, notice)] = run_installed(project, "SessionStart", cwd="tests").items()
    assert key == "systemMessage"
    assert "broken" in notice
    assert "deltadictum install --host claude-code" in notice
    assert run_installed(project, "SessionStart", env={"DD_OFF": "1"}) == {}
    assert run_installed(other, "SessionStart", settings=project.root / LOCAL_SETTINGS) == {}


def test_a_failing_copy_on_path_cannot_block_a_call(project, copy):
    shutil.rmtree(copy.folder)
    script = project.write("bin/deltadictum", "#!/bin/sh\necho 'no such command' >&2\nexit 2\n")
    script.chmod(0o755)

    assert read_a_test(project, env={"PATH": str(script.parent)}) == ""
