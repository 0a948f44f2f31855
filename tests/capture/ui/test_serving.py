import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.support.project import Project
from tests.support.ui import running_ui

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and sh")


def test_the_key_is_exchanged_for_a_cookie(ui, stranger):
    for path in ("/", "/memories", "/static/base.css", "/nowhere", "/?key=wrong", "/?key=é"):
        assert stranger.get(path).status_code == 403
    assert stranger.post("/change").status_code == 403

    answer = stranger.get(ui.address)

    assert (answer.status_code, answer.headers["location"]) == (303, "/")
    cookie = answer.headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert ui.address.partition("key=")[2] not in cookie
    assert stranger.get("/").status_code == stranger.get("/static/base.css").status_code == 200


def test_a_foreign_host_or_origin_is_refused_even_with_the_cookie(project, ui, person):
    project.remember(status="candidate")
    button = person.open("/queue/candidates").forms[0]["buttons"][2]
    port = ui.origin.rpartition(":")[2]

    for headers in (
        {"Host": f"other.invalid:{port}"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert person.client.get(ui.address, headers=headers).status_code == 403
        assert person.client.post("/change", headers=headers).status_code == 403
    accept = {"do": button[1]}
    elsewhere = {"Sec-Fetch-Site": "same-site"}
    assert person.client.post("/change", data=accept, headers=elsewhere).status_code == 403
    assert project.dd_json("list") == []

    person.client.post("/change", data=accept, headers={"Origin": ui.origin})
    assert len(project.dd_json("list")) == 1


def test_every_answer_has_the_strict_policy(ui, stranger):
    answers = [stranger.get(path) for path in ("/", ui.address, "/", "/nowhere", "/static/keys.js")]

    assert [answer.status_code for answer in answers] == [403, 303, 200, 404, 200]
    for answer in answers:
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_no_redirect_leaves_the_server(person):
    for back in ("//other.invalid", "/\\other.invalid", "http://other.invalid", "/\t/other"):
        answer = person.client.post("/undo", data={"back": back}, follow_redirects=False)
        assert answer.headers["location"].startswith("/?notice=")


def test_one_browser_can_review_two_projects(ui, person, tmp_path):
    with running_ui(Project(tmp_path / "second", tmp_path / "home")) as second:
        assert person.open(second.origin).status == 403
        assert "second" in person.open(second.address).text
        assert person.open(ui.origin).status == 200


def test_a_busy_usual_port_gives_way_to_a_free_one(project):
    with ExitStack() as stack:
        with suppress(OSError):  # Then it is busy already.
            stack.enter_context(socket.create_server(("127.0.0.1", 7733)))
        ui = stack.enter_context(running_ui(project, "--no-browser"))
        assert not ui.origin.endswith(":7733")


def test_a_busy_port_that_was_asked_for_is_an_error(project):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = project.dd("ui", "--port", port, "--no-browser", code=1)

    assert done.stdout == "" and len(done.stderr.splitlines()) == 1
    assert f"cannot listen on port {port}" in done.stderr and "--port 0" in done.stderr


@posix_only
def test_ctrl_c_ends_it_cleanly(project):
    with running_ui(project, cold=True) as ui, httpx.Client(trust_env=False) as client:
        assert client.get(ui.address, follow_redirects=True, timeout=60).status_code == 200
        ui.send_signal(signal.SIGINT)

        output, errors = ui.communicate(timeout=60)

    assert (ui.returncode, output, len(errors.splitlines())) == (0, "", 1)


@posix_only
def test_the_browser_is_given_the_printed_address(project, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}.part" && mv "{opened}.part" "{opened}"\n')
    browser.chmod(0o755)

    with running_ui(project, "--port", "0", env={"BROWSER": str(browser)}) as ui:
        deadline = time.monotonic() + 60
        while not opened.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert opened.read_text().strip() == ui.address
        assert httpx.get(ui.address, trust_env=False, timeout=60).status_code == 303


def test_help_does_not_load_the_web_server(project):
    done = project.run(
        [sys.executable, "-X", "importtime", "-m", "deltadictum_core", "ui", "--help"]
    )

    assert "--no-browser" in done.stdout and "click" in done.stderr
    assert not any(name in done.stderr for name in ("starlette", "uvicorn", "jinja2"))
