import json

import pytest
from attrs import evolve

from deltadictum_core.errors import DDError
from deltadictum_core.settings import Settings, load_settings, set_muted


def test_a_person_overrides_the_project(project):
    assert load_settings(project.root) == Settings()
    config = {"delivery_limit": 2000, "auto_accept": False, "retire": {"after_sessions": 0}}
    project.write(".dd/config.json", json.dumps(config).encode("utf-16"))
    project.write(".dd/local/settings.json", '{"delivery_limit": 50000, "capture.ask": false}')
    assert load_settings(project.root) == Settings(
        delivery_limit=50_000, auto_accept=False, retire_after_sessions=0, capture_ask=False
    )


@pytest.mark.parametrize(
    ("pair", "words"),
    [
        ('"delivery_limit": 1999', "from 2000 to 50000"),
        ('"auto_accept": "false"', "true or false"),
        ('"autoaccept": false', "did you mean `auto_accept`"),
        ('"retire": {"after_sessions": true}', "whole number"),
        ('"min_version": 1.2', "in quotes"),
        ("// a comment", "remove the comment"),
    ],
)
def test_a_bad_value_is_a_problem_and_the_default_holds(project, pair, words):
    project.write(".dd/config.json", f"{{\n{pair}\n}}")
    settings = load_settings(project.root)
    [problem] = settings.problems
    assert (problem.file, problem.line) == (".dd/config.json", 2)
    assert words in problem.message
    assert evolve(settings, problems=()) == Settings()


@pytest.mark.parametrize(("version", "outdated"), [("0.1", False), ("999.0.0", True)])
def test_min_version(project, version, outdated):
    project.write(".dd/config.json", json.dumps({"min_version": version}))
    settings = load_settings(project.root)
    assert settings.outdated == bool(settings.problems) == outdated


def test_settings_outside_the_project_are_not_read(project, tmp_path):
    (tmp_path / "settings.json").write_text('{"auto_accept": false}')
    (project.root / ".dd/local").symlink_to(tmp_path, target_is_directory=True)
    assert load_settings(project.root).auto_accept


def test_muting_keeps_the_other_settings(project):
    project.write(".dd/local/settings.json", '{"auto_accept": false}')
    assert set_muted(project.root, "a/b")
    assert not set_muted(project.root, "a/b")
    assert load_settings(project.root) == Settings(auto_accept=False, muted=("a/b",))
    assert set_muted(project.root, "a/b", muted=False)
    assert load_settings(project.root) == Settings(auto_accept=False)


def test_muting_does_not_overwrite_a_broken_file(project):
    file = project.write(".dd/local/settings.json", "{broken")
    with pytest.raises(DDError, match=r"settings\.json:1"):
        set_muted(project.root, "a/b")
    assert file.read_text() == "{broken"
