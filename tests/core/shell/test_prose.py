import pytest

from deltadictum_core.shell.prose import blank_prose


@pytest.mark.parametrize(
    "command",
    [
        "git commit -am 'PROSE 日本' CODE",
        "sudo git -C CODE commit --message=PROSE",
        "git commit -m \"$(cat <<'E'\nPROSE's (\nE\n)\" && CODE",
        'gh pr create --title PROSE --body "PROSE `CODE`"',
        "cat > CODE <<E\nPROSE $(CODE)\nE\nCODE # PROSE",
        "echo PROSE > CODE; printf PROSE | tee CODE",
        "grep -A 2 PROSE CODE; rg -e PROSE CODE; git log --grep=PROSE",
        "sh -c 'CODE'; echo CODE | tr a b | sudo bash",
        "psql <<E\nCODE\nE",
        "cat <<E | docker exec -i db psql\nCODE\nE",
        'eval "$(echo CODE)"; $(echo CODE); bash <(echo CODE); echo CODE > >(sh)',
        "{ echo CODE; } | sh; if CODE; then echo PROSE; fi",
        "echo 'CODE",
    ],
)
def test_prose_is_blanked_and_code_is_kept(command):
    blanked = blank_prose(command)
    assert "PROSE" not in blanked
    assert blanked.count("CODE") == command.count("CODE")


def test_only_the_message_goes_and_its_lines_stay():
    assert blank_prose("git commit -m 'a\nb' -n") == "git commit -m   \n   -n"
