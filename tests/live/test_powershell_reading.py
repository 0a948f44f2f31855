"""DD's reading of PowerShell, compared with what the real `pwsh` does."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from deltadictum_core.shell.powershell.parameters import CMDLETS, Binding
from tests.core.shell.powershell_cases import CHANGES, FILES
from tests.support.windows import QUIET, pwsh

pytestmark = pytest.mark.live

RUN_EACH = """
foreach ($case in Get-Content -Raw cases.json | ConvertFrom-Json) {
    Set-Location $case.folder
    & ([scriptblock]::Create($case.command)) | Out-Null
}
"""
DESCRIBE = """
Get-Command (Get-Content -Raw names.json | ConvertFrom-Json) | ForEach-Object {
    @{ name = $_.Name; parameters = @($_.Parameters.Values | ForEach-Object {
        @{ name = $_.Name; switch = $_.SwitchParameter; aliases = @($_.Aliases) } }) }
} | ConvertTo-Json -Depth 5
"""


def run_in_pwsh(script, folder):
    path = f"{Path(pwsh()).parent}{os.pathsep}{os.defpath}"
    ran = subprocess.run(
        [pwsh(), "-NoProfile", "-NonInteractive", "-Command", script],
        cwd=folder,
        env={"HOME": str(folder), "PATH": path, "LANG": "C.UTF-8", **QUIET},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def test_the_cases_change_the_files_that_dd_expects(tmp_path):
    folders = {command: tmp_path / str(number) for number, command in enumerate(CHANGES)}
    for file in [folder / name for folder in folders.values() for name in FILES]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("old\n")
    cases = [{"command": command, "folder": str(it)} for command, it in folders.items()]
    (tmp_path / "cases.json").write_text(json.dumps(cases))

    run_in_pwsh(RUN_EACH, tmp_path)

    before = dict.fromkeys(FILES, "old\n")
    for command, folder in folders.items():
        files = [file for file in folder.rglob("*") if file.is_file()]
        after = {file.relative_to(folder).as_posix(): file.read_text() for file in files}
        changed = {it: after.get(it) for it in before | after if before.get(it) != after.get(it)}
        unknown = {name: ... for name, text in CHANGES[command].items() if text is ...}
        assert changed.keys() == CHANGES[command].keys(), command
        assert changed | unknown == CHANGES[command], command


def test_each_parameter_that_dd_knows_is_a_switch_or_not_as_in_powershell(tmp_path):
    (tmp_path / "names.json").write_text(json.dumps([name for name in CMDLETS if "-" in name]))

    for cmdlet in json.loads(run_in_pwsh(DESCRIBE, tmp_path)):
        for real in cmdlet["parameters"]:
            given = Binding(cmdlet["name"], [(f"-{real['name']}", None), ("", ["x"])])
            if given.has(real["name"]):
                assert (given.places[1] != real["name"]) == real["switch"], (cmdlet["name"], real)
