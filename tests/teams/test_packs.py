"""`pack`, on local folders and on a server of the test's own."""

import functools
import http.server
import json
import os
import threading
from contextlib import contextmanager

import pytest

from tests.support.hook import Agent
from tests.support.project import DELTADICTUM, Project
from tests.support.trials import posix_only
from tests.teams.conftest import PACK, forbidding


@pytest.fixture
def style(project):
    """The repository that the pack comes from."""
    style = Project(project.root.parent / "style", project.home)
    for name in ("kept", "reworded", "dropped", "tightened"):
        style.remember(f"style/{name}", paths=["**/*.js"])
    style.remember("style/proposed", status="candidate")
    style.remember("style/retired", status="archived")
    style.commit()
    style.git("tag", "-a", "v1", "-m", "first")
    return style


def copy_of(project):
    folder = project.root / ".dd/packs"
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@contextmanager
def serving(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_pack_is_a_copy_of_the_live_memories_at_a_commit(project, style):
    project.write("src/a.js")
    style.remember("style/uncommitted")

    project.dd("pack", "add", "../../style", cwd="src")

    copy = copy_of(project)
    origin = {"url": "../style", "commit": style.git("rev-parse", "HEAD")}
    assert json.loads(copy.pop("style/pack.json")) == origin
    assert copy == {
        f"style/memories/{name}": (style.root / ".dd/memories" / name).read_bytes()
        for name in (f"style-{it}.toml" for it in ("kept", "reworded", "dropped", "tightened"))
    }
    assert "[PACK style] [TRAP] Title of style/kept" in Agent(project).read("src/a.js").text
    assert "already" in project.dd("pack", "add", style.root, code=1).stderr
    assert "is up to date" in project.dd("pack", "update").stdout
    project.dd("pack", "remove", "style")
    assert Agent(project).read("src/a.js").text == ""
    assert project.dd_json("pack", "list") == []


def test_a_pack_that_git_ignores_or_whose_files_moved_gets_advice_that_works(project, style):
    style.remember("style/tightened", check=forbidding("var", ["src/*.js"]))
    style.commit()
    project.write(".gitignore", "packs/\n")
    project.write("src/a.js", "let a;\n")
    assert "Git ignores the pack" in project.dd("pack", "add", style.root).stderr
    project.commit()
    project.git("mv", "src", "lib")
    assert "`deltadictum pack off style/tightened`" in project.dd("check", code=1).stdout
    project.dd("pack", "off", "style/tightened")
    project.dd("check")


def test_a_pack_can_come_from_a_repository_with_longer_hashes(project):
    other = Project(project.root.parent / "other", project.home, git=False)
    other.git("init", "-q", "--object-format=sha256")
    other.remember()
    other.commit()
    assert project.dd_json("pack", "add", other.root)["commit"] == other.git("rev-parse", "HEAD")


def test_an_update_says_what_changed_with_checks_and_holds_first(project, style):
    first = style.git("rev-parse", "HEAD")
    project.dd("pack", "add", style.root)
    style.remember("style/reworded", paths=["**/*.js"], body="Other words.")
    style.remember("style/tightened", paths=["**/*.js"], check=forbidding("var", ["**/*.js"]))
    style.remember("a/plain")
    style.remember("z/held", hold=True)
    (style.root / ".dd/memories/style-dropped.toml").unlink()
    style.write(".dd/memories/style-kept.toml", "schema_version = 99\n")
    style.commit()
    before = copy_of(project)

    planned = project.dd_json("pack", "update", "--dry-run")
    assert copy_of(project) == before
    done = project.dd("pack", "update")

    assert [(it["topic"], it["changes"]) for it in planned[0]["changes"]] == [
        ("style/tightened", ["new check", "changed"]),
        ("z/held", ["new hold", "added"]),
        ("a/plain", ["added"]),
        ("style/reworded", ["changed"]),
        ("style/dropped", ["removed"]),
    ]
    assert done.stdout.splitlines()[1].split()[:4] == [
        "new",
        "check,",
        "changed",
        "style/tightened",
    ]
    assert "style-kept.toml" in done.stderr
    assert "Title of style/kept" in Agent(project).read("a.js").text
    for ref in ("v1", first[:8], first):
        project.dd("pack", "update", "style", "--ref", ref)
        project.dd("pack", "update")
        [pack] = project.dd_json("pack", "list")
        assert (pack["ref"], pack["commit"], pack["live"]) == (ref, first, 4)


def test_a_team_switches_a_topic_off_or_overrides_it_without_editing_the_copy(project, style):
    style.remember("style/tightened", paths=["**/*.js"], check=forbidding("var", ["**/*.js"]))
    style.commit()
    config = '{\r\n    "auto_accept": false\r\n}\r\n'
    project.write(".dd/config.json", config)
    project.write("a.js", "var a;\n")
    project.dd("pack", "add", style.root)
    project.dd("check", "--all", code=1)
    before = copy_of(project)

    project.dd("pack", "off", "style/tightened")
    project.remember("style/kept", paths=["*.js"], title="Our own word")
    project.dd("mute", "style/dropped")

    project.dd("check", "--all")
    text = Agent(project).read("a.js").text
    assert [line.partition(" - ")[0] for line in text.split("\n") if line[0] == "["] == [
        "[TRAP] Our own word",
        "[PACK style] [TRAP] Title of style/reworded",
    ]
    assert project.dd_json("pack", "list")[0]["silenced"] == {
        "style/kept": "overridden by the project",
        "style/tightened": "switched off",
    }
    assert "style/kept" in project.dd("pack", "off", "style/kep", code=1).stderr
    project.dd("pack", "on", "style/tightened")
    assert (project.root / ".dd/config.json").read_bytes() == config.encode()
    assert copy_of(project) == before


def test_a_failure_leaves_the_old_copy_whole(project, style):
    project.dd("pack", "add", style.root)
    before = copy_of(project)
    style.git("switch", "-qc", "empty")
    style.git("rm", "-rq", ".dd")
    style.commit()
    failures = {
        ("update", "--ref", "nowhere"): "nowhere. Give `--ref` one of its branches",
        ("update", "--ref", "abcdef12"): "no such commit",
        ("update", "--ref=--upload-pack=x"): "no branch",
        ("update", "--ref", "empty"): "no live memory",
        ("update", "stile"): "style",
        ("add", "../absent"): "Cannot fetch ../absent",
        ("add", "../style", "--name", "../out"): "cannot name a pack",
        ("remove", ".."): "No pack is named",
    }

    for words, said in failures.items():
        assert said in project.dd("pack", *words, code=1).stderr
        assert copy_of(project) == before

    # As a kill between the two renames leaves it.
    (project.root / PACK).rename(project.root / ".dd/packs/.style.old")
    project.dd("pack", "list")
    assert copy_of(project) == before
    assert list((project.root / ".dd/local/fetching").iterdir()) == []


@posix_only
def test_a_disk_that_fills_half_way_leaves_the_old_copy_whole(project, style):
    project.dd("pack", "add", style.root)
    before = copy_of(project)
    style.remember("style/new")
    style.commit()
    full_disk = (
        "import errno, os\n"
        "from deltadictum_core.cli import main\n"
        "written = []\n"
        "def fsync(descriptor):\n"
        "    written.append(descriptor)\n"
        "    if written[2:]: raise OSError(errno.ENOSPC, 'No space left on device')\n"
        "os.fsync = fsync\n"
        "main()"
    )

    done = project.run([DELTADICTUM[0], "-c", full_disk, "pack", "update"])

    assert (done.returncode, "free some disk space" in done.stderr) == (1, True)
    assert copy_of(project) == before


@posix_only
def test_a_pack_runs_no_program_and_follows_no_link(project, style, tmp_path):
    ran, secret = tmp_path / "ran", style.write("../outside.toml", "private")
    script = style.write("../hooks/reference-transaction", f"#!/bin/sh\ntouch {ran}\n")
    script.chmod(0o755)
    os.symlink(secret, style.root / ".dd/memories/linked.toml")
    style.commit()
    short = style.git("rev-parse", "--short", "HEAD")
    project.git("config", "--global", "core.hooksPath", str(script.parent))
    project.git("config", "--global", "protocol.ext.allow", "always")

    added = project.dd("pack", "add", style.root, "--ref", short)
    for url in (f"ext::{script}", f"--upload-pack={script}"):
        project.write(f"{PACK}/pack.json", json.dumps({"url": url}))
        project.dd("pack", "update", code=1)

    assert "linked.toml of style: is not a regular file" in added.stderr
    assert not ran.exists()
    assert not any("linked" in name for name in copy_of(project))
    os.symlink(style.root / ".dd", project.root / ".dd/packs/elsewhere")
    assert {each["source"] for each in project.dd_json("list")} == {"pack style"}


@posix_only
def test_over_http_git_asks_nothing_and_no_credential_is_recorded(project, style, tmp_path):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            if not self.path.startswith("/private"):
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="packs"')
            return self.end_headers()

    asker = style.write("../asker", f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    asker.chmod(0o755)
    style.git("update-server-info")
    env = {"GIT_ASKPASS": str(asker), "SSH_ASKPASS": str(asker)}

    with serving(functools.partial(Quiet, directory=tmp_path)) as host:
        added = project.dd("pack", "add", f"http://me:dummy-token@{host}/style/.git", env=env)
        refused = project.dd("pack", "add", f"http://{host}/private.git", env=env, code=1)

    assert project.dd_json("pack", "list")[0]["url"] == f"http://{host}/style/.git"
    assert "dummy-token" not in added.stdout + added.stderr
    assert "Cannot fetch" in refused.stderr
    assert not (tmp_path / "asked").exists()
