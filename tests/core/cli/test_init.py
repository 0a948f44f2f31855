import json
import shutil

import pytest

from tests.support.project import Project

needs_sh = pytest.mark.skipif(not shutil.which("sh"), reason="the team line is for a POSIX shell")


@pytest.fixture
def fresh(tmp_path):
    return Project(tmp_path / "my project", tmp_path / "home", opted_in=False)


def test_init_from_a_subfolder_reaches_clones_and_keeps_private_folders_out(fresh, tmp_path):
    fresh.write("src/a.py")
    said = fresh.dd("init", cwd="src").stdout
    assert said.endswith("deltadictum install --host claude-code\n")
    fresh.write(".dd/local/index")
    fresh.write(".dd/inbox/idea.json")
    fresh.commit()
    assert fresh.git("ls-files").split() == [".dd/.gitignore", ".dd/config.json", "src/a.py"]
    fresh.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert fresh.dd_json("list", cwd=tmp_path / "clone") == []


def test_init_again_adds_only_what_is_missing(fresh):
    fresh.write(".dd/config.json", '{"auto_accept": false}')
    fresh.write(".dd/.gitignore", "/local\nmine")
    fresh.dd("init")
    assert "already" in fresh.dd("init").stdout
    assert fresh.read(".dd/config.json") == '{"auto_accept": false}'
    assert fresh.read(".dd/.gitignore") == "/local\nmine\ninbox/\n"


def test_init_warns_when_git_would_not_share_it(fresh):
    fresh.write(".gitignore", ".dd\n")
    assert "Git ignores .dd/config.json" in fresh.dd("init").stderr


@pytest.mark.parametrize("link", [".dd", ".claude"])
def test_init_writes_through_no_link(fresh, tmp_path, link):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (fresh.root / link).symlink_to(elsewhere)
    assert "link" in fresh.dd("init", "--team", code=1).stderr
    assert not list(elsewhere.iterdir())


@needs_sh
def test_the_team_line_speaks_only_to_those_without_dds_hooks(fresh, tmp_path):
    theirs = {"hooks": [{"type": "command", "command": "echo hello"}]}
    fresh.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [theirs]}}))
    source = "git+https://example.invalid/it's-$(dd)"
    fresh.dd("init", "--source", source)
    written = fresh.read(".claude/settings.json")
    fresh.dd("init", "--team")
    assert fresh.read(".claude/settings.json") == written
    kept, ours = json.loads(written)["hooks"]["SessionStart"]
    assert kept == theirs
    assert str(tmp_path) not in written
    (tools := tmp_path / "bin").mkdir()
    for name in ("git", "grep"):
        (tools / name).symlink_to(shutil.which(name))

    def said():
        line = [shutil.which("sh"), "-c", ours["hooks"][0]["command"]]
        done = fresh.run(line, env={"PATH": str(tools)})
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert list(json.loads(said())) == ["systemMessage"]
    assert source in said()
    local = fresh.write(".claude/settings.local.json", '"from deltadictum_hooks.entry import"')
    assert said() == ""
    local.unlink()
    (tools / "deltadictum").symlink_to(shutil.which("sh"))
    assert "run `deltadictum install" in said()
    assert source not in said()
