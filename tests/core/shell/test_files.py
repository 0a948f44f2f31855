import pytest

from deltadictum_core.shell.reader import read_command
from tests.core.shell.support import CASES, events_of, summary

SYNTAX = {
    r"cat $'a\x2eb' c\.d 'e'\"f\"": 'read:a.b read:c.d read:e"f"',
    "pushd src; cat a; popd; cat b": "read:src/a read:b",
    "cd src; cd db; cd -; cat a": "read:src/a",
    "cd src | cat a": "read:a",
    "cd $WHERE && cat a /p/b": "read:b",
    'echo "$(cd src; cat a)" `cat b`; cat c': "read:src/a read:b read:c",
    "diff <(sort a) <(cat b)": "read:a read:b",
    "cat <<A >a; cat <<-B >b\n1\nA\n\t2\n\tB\ncat c": "write:a write:b read:c run",
    "cat <<E\n$(cat a)\nE": "read:a",
    "cat <<'E'\n$(cat a)\nE": "",
    "cat > a <<E\nan odd ` tick\nE": "write:a run",
    "make &>a >|b 2>>Makefile 3>&- >&2": "write:a write:b edit:Makefile run",
    "cat a >/dev/null 2>&1": "read:a",
    "echo x > $OUT": "run",
    "cat src/{a,b{1..2}}.py": "read:src/a.py read:src/b1.py read:src/b2.py",
    "cat src/*/[n-p]*.p? '*.md'": "read:src/api/orders.py read:*.md",
    "cat **/*.sql": "read:src/db/schema.sql",
    'D=src F="a b"; cat $D/x "${D}/y" $F $UNSET/z': "read:src/x read:src/y read:a read:b",
    "export D=src; cat $(pwd)/$D/x": "read:src/x",
    'for f in *.md; do mv "$f" "${f%.md}.rst"; done': "edit:README.md write:README.rst run",
    "if [ -f a ]; then cat a; elif [[ a > b ]]; then :; else cat b; fi": "read:a read:b",
    "while read l; do echo $l; done < a": "read:a",
    "case $x in a|b) cat a;; (c) cat b;& *) cat c\nesac": "read:a read:b read:c",
    'show() { cat "$1"; show b; }; show a': "read:a run",
    "function f { cat a; }; f": "read:a",
    "for ((i=0; i<3; i++)); do cat a; done; ((i > 2)); x=(1 2)": "read:a",
    "cat a \\\n b # > c": "read:a read:b",
    "time cat a &\r\n! cat b": "read:a read:b",
    "cat a; (": "run",
    "cat a |": "run",
    "(cat a &&)": "run",
}
WRAPPED = {
    "sudo -u x env A=1 timeout -s 9 5 nice -n 3 cat a": "read:a",
    "env -C src cat a > b": "read:src/a write:b run",
    "bash -euo pipefail -c 'cat \"$1\"' _ a": "read:a",
    "eval 'cd src'; cat a": "read:src/a",
    "sh <<E\nrm a\nE": "edit:a run",
    "echo a b | xargs rm": "edit:a edit:b run",
    "find src -name x | xargs grep y": "search:src",
    r"find src -exec sed -i s/a/b/ {} \;": "search:src run",
    "docker exec -u x app cat a": "run",
    "ssh host 'rm a' < b": "read:b run",
    "npm run rm a": "run",
    "command -v cat": "",
    "env -S 'cat a'; taskset -c 0 cat b": "read:a read:b",
    "flock lock -c 'rm a'": "edit:a run",
    ". ./cat a": "run",
    "python -c \"p='a'; t=open(p).read(); open(p,'w').write(t)\"": "read:a write:a run",
    "python - <<E\nPath('a').write_text('open(\"b\")')\nE": "write:a run",
    "python -c \"p='a'\nfor p in q: open(p)\"": "run",
}
TOOLS = {
    "head -c 5 a; tail -n +2 b; less +G c; cut -d , -f 1 d": "read:a read:b read:c read:d",
    "sed -n -e 1p -e 2p a": "read:a",
    "sed -Ei.bak s/a/b/ a; sed -i .bak s/a/b/ b": "edit:a edit:b run",
    "awk -F : -v a=1 '{print}' x=1 a": "read:a",
    "gawk -i inplace 1 a": "edit:a run",
    "perl -0777 -i.bak -pe s/a/b/ a; perl -ne print b": "edit:a read:b run",
    "grep -rA 3 --include '*.py' -e x src": "search:src",
    "cat a | grep x": "read:a",
    "grep x < a": "read:a search:a",
    "rg --pre cat x src": "search:src",
    "ruby -pi -e 'sub(/a/, \"b\")' a; sd x y b": "edit:a edit:b run",
    "sed -n '/x/w b' a; sed 's/x/y/gw c' a": "read:a write:b write:c run",
    "sed 's/x/new y/' a; sed -n '/new /p' a; sed 's/x/w y/' a; sed '1iw x' a": "read:a",
    "rg -t py x": "search:/p",
    "ag -G py x Makefile": "search:Makefile read:Makefile",
    "fd -e py x src; tree -L 2 web": "search:src search:web",
    "jq -r --arg a b .x a; yq -i .x=1 b": "read:a edit:b run",
    "sort -k 2 -o b a": "read:a write:b run",
    "cp a src; cp -t web b": "write:src/a write:web/b run",
    "mkdir d; mv a d": "edit:a write:d/a run",
    "cp a Makefile": "write:Makefile edit:Makefile run",
    "touch a; truncate -s 0 b; ln -s x c": "write:a edit:b write:c run",
    "dd if=a of=b": "read:a write:b run",
    "curl -sSLo a https://example.com/x; wget https://example.com/b": "write:a write:b run",
    "patch -p1 <<E\n--- a/x\n+++ b/x\n@@\n-a\n+b\nE": "edit:x run",
    "apply_patch <<E\n*** Begin Patch\n*** Add File: x\n+a\n*** End Patch\nE": "write:x run",
    "git -C src log -n 3 origin/main v1.2 -- a": "read:src/a run",
    "git blame -L 1,5 Makefile; git diff main..dev": "read:Makefile run",
    "git grep -n x main -- src": "search:src run",
    "git checkout main -- a; git checkout src; git restore -s main b": "edit:a edit:b run",
    "git restore --staged a; git rm --cached b; git rm c": "edit:c run",
}
TABLE = SYNTAX | WRAPPED | TOOLS


@pytest.mark.parametrize("case", CASES["events"], ids=lambda case: case["command"])
def test_labelled_commands_give_exactly_their_events(case):
    kinds = ("read", "search", "edit", "write")
    expected = [f"{kind}:{path}" for kind in kinds for path in case.get(kind, [])]
    assert summary(case["command"]) == sorted(expected + ["run"] * case["run"])


@pytest.mark.parametrize("command", TABLE)
def test_a_command_gives_exactly_its_events(command):
    assert summary(command) == sorted(TABLE[command].split())


@pytest.mark.parametrize(
    ("command", "after"),
    [
        ("cat > Makefile <<'E'\n$a\nE", "$a\n"),
        ("x=1; cat >> Makefile <<-E\n\t$x \\$y\n\tE", "old\n1 $y\n"),
        ("echo -n a b | sudo tee Makefile", "a b"),
        (r"printf '%s\n' a b | tee -a Makefile", "old\na\nb\n"),
        (r"{ echo a; echo -e 'b\tc'; } > Makefile", "a\nb\tc\n"),
        ("cat <<< a > Makefile", "a\n"),
        ("echo $UNSET > Makefile", None),
        ("echo a | sort > Makefile", None),
        ("if true; then echo a; else echo b; fi > Makefile", None),
        ("echo a 2> Makefile", None),
    ],
)
def test_a_change_is_given_only_where_the_text_is_certain(command, after):
    changes = [event.change for event in events_of(command) if event.path]
    assert {change and change.apply("old\n") for change in changes} == {after}


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("sed -i s/old/new/ a", "s/old/new/"),
        ("echo $X name > a", "$X name\n"),
        ("grep -r -e one -e two", "one\ntwo"),
        ("cat a", ""),
    ],
)
def test_a_file_event_carries_its_text(command, text):
    assert events_of(command)[0].text == text


def test_globs_and_home_use_the_real_disk(tmp_path, monkeypatch):
    for name in ("a.py", ".hidden.py", "b.txt"):
        (tmp_path / name).touch()
    root = tmp_path.as_posix()
    monkeypatch.setenv("HOME", root)
    assert [event.path for event in read_command("cat ~/*.py", "/")] == [f"{root}/a.py"]
