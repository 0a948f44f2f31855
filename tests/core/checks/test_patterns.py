import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from deltadictum_core.checks.runner import could_match
from deltadictum_core.checks.versions import Version
from deltadictum_core.index.build import compile_memory
from tests.core.checks.samples import findings_of, memory_with

# What `new RegExp(pattern).test(text)` answers in Node.
JAVASCRIPT = [
    ("^b", "a\nb", False),
    ("a$", "a\n", False),
    ("a[^]b", "a\nb", True),
    ("a.b", "a\u2028b", False),
    ("a[]", "a]", False),
    (r"\w", "é", False),
    (r"\bé", " é", False),
    (r"\s", "\xa0", True),
    (r"\s", "\x1c", False),
    (r"[\S]", "\xa0", False),
    (r"[^\S\n]", "\xa0", True),
    (r"[\s-a]", "-", True),
    (r"[\w-]", "-", True),
    (r"[[:alpha:]]", "a]", True),
    (r"(?<q>['x]).\k<q>", "'a'", True),
    (r"(?<$q>a)\k<$q>", "aa", True),
    (r"\k<q>", "k<q>", True),
    (r"^(a)?b\1$", "b", True),
    (r"(?<!a)(b)\1", "bb", True),
    (r"\1\8", "\x018", True),
    (r"a{,2}", "aa", False),
    (r"a{e}", "b", False),
    (r"\A\Z\p{L}", "AZp{L}", True),
    (r"\cJ\x41\u0042", "\nAB", True),
    (r"\c1", r"\c1", True),
    (r"\ud83d\ude00", "😀", True),
]


@pytest.mark.parametrize(("pattern", "text", "matches"), JAVASCRIPT)
def test_a_javascript_pattern_keeps_its_meaning(pattern, text, matches):
    assert bool(findings_of(pattern, text, dialect="javascript")) == matches


ATOMS = st.sampled_from([*"abAiks1 é.^$", "ab", r"\b", r"\.", "[ab]", "[^a]", "[[:alpha:]]", "#"])
SHAPES = [
    *("(%s)", "(?i:%s)", "(?-i:%s)", "(?>%s)", "(?=%s)", "(?!%s)", "(?<=%s)", "(?<n>%s)"),
    *("(?:%s)?", "(?:%s)*", "(?:%s)+", "(?:%s){0}", "(?:%s){,2}", "(?:%s){1, 2}", "(?:%s){e<=1}"),
]
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds(str.__mod__, st.sampled_from(SHAPES), inner)
        | st.builds(
            str.join, st.sampled_from(["", "", "|"]), st.lists(inner, min_size=2, max_size=3)
        )
    ),
    max_leaves=6,
)
LETTERS = "abABiIkKsS1 .éÉ\n\u0130\u0131\u017f\u212a"


@settings(max_examples=300)
@given(st.sampled_from(["", "(?i)", "(?x)"]), PATTERNS, st.lists(st.text(LETTERS, max_size=6)))
@example("(?x)", "a{1, 2}", [])
@example("(?x)", "a\xa0b", ["ab"])
@example("(?i)", "k|s|i", [])
def test_the_prefilter_never_loses_a_match(flags, pattern, texts):
    rule = compile_memory(memory_with(flags + pattern)).check
    for text in [*LETTERS, *texts] if rule else ():
        assert could_match(rule, text) or not regex.search(flags + pattern, text, regex.MULTILINE)


@pytest.mark.parametrize(
    "pattern", [r"^\s*print\(", "(?i)todo", r"\b(eval|exec)\(", r"(?<=os\.)\w"]
)
def test_the_prefilter_spares_text_that_cannot_match(pattern):
    assert not could_match(compile_memory(memory_with(pattern)).check, "café = 1\n")


@pytest.mark.parametrize(
    ("pattern", "data", "spans"),
    [
        (r"^\s*x", b"\n\n  x", [(3, 3, 3, 4)]),
        ("x", "é😀x x".encode(), [(1, 3, 1, 4), (1, 5, 1, 6)]),
        ("^x$", b"\xef\xbb\xbfx\r\ny\r\nx\r\n", [(1, 1, 1, 2), (3, 1, 3, 2)]),
        ("x", "a\nx".encode("utf-16"), [(2, 1, 2, 2)]),
        ("x", "a\x0c\u2028x".encode(), [(1, 4, 1, 5)]),
        (r"a\s+bc\s*", b" a\n\n bc\n", [(1, 2, 3, 4)]),
        (r" +$", b"a\nb  \n", [(2, 2, 2, 4)]),
        (r"(?<!\n)\Z", b"a\nb", [(2, 2, 2, 2)]),
        ("x", b"# dd-ignore: a/b\nx\nx\nx // dd-ignore: c/d", [(3, 1, 3, 2), (4, 1, 4, 2)]),
    ],
)
def test_positions_are_those_that_an_editor_shows(pattern, data, spans):
    found = findings_of(pattern, Version(data).text)
    assert [(f.line, f.column, f.end_line, f.end_column) for f in found] == spans
