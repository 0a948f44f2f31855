import threading
import time
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deltadictum_core.checks.changes import ChangeSet, checks_by_path, judge_changes
from deltadictum_core.checks.runner import CheckRunner, finished_by
from deltadictum_core.checks.versions import Version
from deltadictum_core.index.build import index_of
from tests.core.checks.samples import SLOW_TEXT, memory_with

BODY = "".join(f"line {number}\n" for number in range(8))


class Listed(ChangeSet):
    def __init__(self, before, after):
        super().__init__(sorted(before | after))
        self.before, self.after = before, after

    def current(self, path):
        return self.after[path].encode() if path in self.after else None

    def earlier(self, paths):
        return {p: [Version(self.before[p].encode())] for p in paths if p in self.before}


def introduced(before, after):
    index = index_of([memory_with("bad", paths=("src/**",))])
    return [
        f"{f.path}:{f.line}" for f in judge_changes(index, Listed(before, after), CheckRunner(5))
    ]


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("bad 1\n", "top\nbad 2\n    bad 1\n", [2]),
        ("a\nbad\nb\n", "bad\nc\na\nbad\nb\n", [1]),
        ("bad 1\n", "bad 2\n", [1]),
        ("bad\r\n", "bad\n", []),
        ("# dd-ignore: a/b\nbad\n", "bad\n", [1]),
    ],
)
def test_only_new_lines_are_reported(before, after, lines):
    assert introduced({"src/a": before}, {"src/a": after}) == [f"src/a:{n}" for n in lines]


@pytest.mark.parametrize(
    ("origin", "after", "new"),
    [
        ("src/old", {"src/new": f"bad\n{BODY}bad too\n"}, ["src/new:10"]),
        ("src/old", {"src/old": f"bad\n{BODY}", "src/copy": f"bad\n{BODY}"}, ["src/copy:1"]),
        ("src/old", {"src/a": f"bad\n{BODY}more\n", "src/z": f"bad\n{BODY}"}, ["src/a:1"]),
        ("src/old", {"src/unrelated": "bad\nother\n"}, ["src/unrelated:1"]),
        ("unchecked/old", {"src/new": f"bad\n{BODY}"}, ["src/new:1"]),
    ],
)
def test_a_vanished_file_excuses_the_one_that_is_most_like_it(origin, after, new):
    assert introduced({origin: f"bad\n{BODY}"}, after) == new


@pytest.mark.parametrize(("content", "added"), [("bad\n", ""), ("bad\n{0}\n" + BODY, "more\n")])
def test_a_folder_of_similar_files_is_renamed_whole(content, added):
    before = {f"src/old/{n}/index": content.format(n) for n in range(200)}
    after = {f"src/new/{n}/index": content.format(n) + added for n in range(200)}
    assert introduced(before, after) == []


def test_a_version_saved_after_a_time_out_claims_nothing():
    [note] = index_of([memory_with("^(a|aa)+$")]).checks_on("a")
    saved = Version(f"aa\n{SLOW_TEXT}".encode()).save(CheckRunner(), [note], "a")
    assert Version.load(saved).marks(CheckRunner(), note, "a") is None


NAMES = ["a", "b", "a.py", "b.py", "ab.md"]
PATHS = ["/".join(names) for depth in (1, 2, 3) for names in product(NAMES, repeat=depth)]
PARTS = st.sampled_from([*NAMES, "*", "**", "*.py", "a*", "?", "{a,b}"])
GLOBS = st.lists(st.lists(PARTS, min_size=1, max_size=3).map("/".join), max_size=2).map(tuple)


@settings(max_examples=50)
@given(st.lists(st.tuples(GLOBS, GLOBS), max_size=3))
def test_many_files_get_the_checks_that_each_would_get_alone(scopes):
    index = index_of(
        memory_with("x", f"a/{n}", paths, not_paths=left_out)
        for n, (paths, left_out) in enumerate(scopes)
    )
    alone = {path: notes for path in PATHS if (notes := index.checks_on(path))}
    assert checks_by_path(index, PATHS) == alone


def test_a_search_that_overruns_is_left_behind():
    release = threading.Event()
    with pytest.raises(TimeoutError):
        finished_by(time.process_time(), release.wait)
    release.set()
    assert finished_by(time.process_time() + 60, lambda: [(0, 1)]) == [(0, 1)]
