"""The words by which guides speak of rules, kinds of file, moments and programs."""

import re
from typing import Literal, NamedTuple

CueKind = Literal[
    "file", "change", "new file", "symbol", "command", "forbidden", "keyword", "output", "tool"
]


class Cue(NamedTuple):
    """One entry of a trigger. `drafts.triggers_of` says at which events each kind fires."""

    kind: CueKind
    entry: str


def cues(kind: CueKind, entries: str) -> frozenset[Cue]:
    return frozenset(Cue(kind, entry) for entry in re.split(r",\s+", entries))


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.ASCII)


LANGUAGES = {
    r"python": ("py", "pyi"),
    r"typescript": ("ts", "tsx", "mts"),
    r"javascript": ("js", "jsx", "mjs", "cjs", "ts", "tsx"),
    r"react|jsx|tsx": ("tsx", "jsx", "ts", "js"),
    r"(?-i:Go)(?! (?:to|through)\b)|golang": ("go",),
    r"rust": ("rs",),
    r"java": ("java",),
    r"kotlin": ("kt", "kts"),
    r"scala": ("scala",),
    r"ruby": ("rb", "rake"),
    r"php": ("php",),
    r"swift|swiftui": ("swift",),
    r"dart|flutter": ("dart",),
    r"elixir": ("ex", "exs"),
    r"c#|csharp": ("cs",),
    r"c\+\+": ("cpp", "cc", "hpp", "h", "c"),
    r"lua": ("lua",),
    r"zig": ("zig",),
    r"vue": ("vue",),
    r"svelte": ("svelte",),
    r"(?:shell|bash) scripts?": ("sh", "bash"),
    r"terraform": ("tf",),
    r"protobuf": ("proto",),
}
SOURCE_SUFFIXES = tuple({f".{each}" for suffixes in LANGUAGES.values() for each in suffixes})

_TEST_FILES = cues(
    "file",
    "**/test/**, **/tests/**, **/__tests__/**, **/spec/**, **/e2e/**, **/*_test.*, **/test_*.py, "
    "**/conftest.py, **/*.test.*, **/*.spec.*, **/*_spec.rb, **/*Test.*, **/*Tests.*, "
    "**/*Tests/**, **/tests.rs",
)
TEST_RUNNERS = {
    ".py": "pytest, python -m unittest, tox",
    ".go": "go test",
    ".rs": "cargo test, cargo nextest",
    ".js": "npm test, pnpm test, yarn test, bun test, jest, vitest",
    ".ts": "npm test, pnpm test, yarn test, bun test, jest, vitest",
    ".java": "mvn test, mvnw test, mvn verify, mvnw verify, gradle test, gradlew test",
    ".kt": "gradle test, gradlew test",
    ".rb": "rspec, rails test, rake test",
    ".php": "phpunit, pest, php artisan test",
    ".cs": "dotnet test",
    ".ex": "mix test",
    ".swift": "swift test",
}
TESTS = _pattern(r"\b(?:tests?|testing|pruebas?|testes?)\b|测试|測試|テスト|테스트|[Тт]ест")
RUNNING_TESTS = _pattern(
    r"\brun(?:ning)?\b.*\btests?\b|\btest(?:ing)? (?:commands?|failures?)\b"
    r"|运行测试|测试命令|テストの?(?:実行|コマンド)"
)
_PAGES = cues(
    "file",
    "**/*.tsx, **/*.jsx, **/*.vue, **/*.svelte, **/*.astro, **/*.css, **/*.scss, **/*.less, "
    "**/*.html, **/*.erb, **/*.blade.php, **/*.twig, **/*.heex",
)
_DEPENDENCIES = cues(
    "file",
    "**/package.json, **/pyproject.toml, **/requirements*.txt, **/Cargo.toml, **/go.mod, "
    "**/Gemfile, **/composer.json, **/pom.xml, **/build.gradle*, **/*.csproj, **/mix.exs, "
    "**/Package.swift, **/pubspec.yaml, **/*.lock, **/*-lock.*",
)
INSTALLERS = {
    "package.json": "npm install, npm i, pnpm add, yarn add, bun add",
    "pyproject.toml": "pip install, uv add, uv lock, poetry add",
    "Cargo.toml": "cargo add, cargo update",
    "go.mod": "go get",
    "Gemfile": "bundle add",
    "composer.json": "composer require",
}
DEPENDENCIES = _pattern(
    r"(?<!build )(?<!circular )\bdependencies\b|\b(?:a|new) dependency$"
    r"|\bdependency (?:management|updates?|upgrades?|versions?)\b"
)

# "Markdown style" is about such files, and "Markdown extensions" about the code for them.
_AS_A_KIND = r"\W*$| (?:files?|style|format|guide|rules|conventions|must|should)"
# Kinds of file. A glob that covers no file of the repository is left out.
FILE_KINDS = {
    TESTS: _TEST_FILES,
    DEPENDENCIES: _DEPENDENCIES,
    _pattern(rf"\bsnapshots?(?: test|{_AS_A_KIND})"): cues(
        "file", "**/*.snap, **/__snapshots__/**"
    ),
    _pattern(r"\bmigra(?:tions?|tionen|ciones)\b|数据库迁移|マイグレーション"): cues(
        "file", "**/migrations/**, **/migrate/**, **/alembic/**"
    ),
    _pattern(r"\b(?:front-?end|(?-i:UI))\b|前端|フロントエンド"): _PAGES
    | cues("file", "**/frontend/**, **/javascript/**, web/**"),
    _pattern(r"\b(?:css|styling|tailwind\w*|design system|html|view templates?)\b"): _PAGES,
    _pattern(r"\bgithub actions\b|\bci workflows?\b"): cues("file", ".github/workflows/**"),
    _pattern(r"\bdockerfiles?\b"): cues("file", "**/Dockerfile*, **/*.dockerfile"),
    _pattern(rf"\bmarkdown(?:{_AS_A_KIND})"): cues("file", "**/*.md, **/*.mdx"),
    _pattern(r"^writing (?:docs|documentation)|^(?:docs|documentation) (?:files|style)"): cues(
        "file", "**/*.md, **/*.mdx, **/*.rst, **/*.adoc"
    ),
} | {
    _pattern(rf"\b(?:{name})(?![\w+#])"): frozenset(Cue("file", f"**/*.{end}") for end in suffixes)
    for name, suffixes in LANGUAGES.items()
}


class Moment(NamedTuple):
    """A step of the work. `heading` is matched with a heading's topic, `phrase` in a sentence."""

    heading: re.Pattern[str]
    phrase: re.Pattern[str]
    cues: frozenset[Cue]


# An agent reads a delivery after the call, so each moment begins with the calls that lead to it.
_COMMIT = cues("command", "git status, git add, git commit") | cues("keyword", "commit")
_PUSH = cues("command", "git add, git commit, git push") | cues("keyword", "push")
_PULL_REQUEST = (
    cues("command", "git commit, git push, gh pr create, gh pr edit, glab mr create")
    | cues("keyword", "pull request, a PR, the PR, merge request")
    | cues("tool", "*/create_pull_request")
)
_BRANCH = cues("command", "git checkout -b, git switch -c, git branch, git worktree add")
_BEFORE = (
    r"\b(?:before|prior to|when) (?:(?:you|we|every|each|any|an?|the|your|open\w*|creat\w+|mak\w+"
    r"|submit\w*|rais\w+|fil\w+|writing|preparing|cutting) )*`?(?:git )?"
)
_PR = r"(?:pull[ -]requests?|merge requests?|(?-i:PRs?))\b"
MOMENTS = (
    Moment(
        _pattern(
            r"(?:git |pre |conventional |making |(?:mensaje|message|convencione|convenção) de )?"
            r"(?:commit(?:ting)?(?: message| change| check| gate| hygiene| etiquette| nachrichten"
            r"| 规范)?|提交(?:信息|消息)?规范|コミット.*|커밋.*|коммиты)"
        ),
        _pattern(
            rf"{_BEFORE}commit(?:ting)?\b|\bcommit (?:messages?|subjects?|titles?) "
            r"(?:must|should|follow|use)|\bconventional commits?\b|提交前|コミット前"
            r"|^(?:keep|write) (?:\w+ ){0,3}commit (?:messages|subjects)\b"
            r"|\bantes de (?:cada |hacer |fazer )?commit|\bvor (?:jedem|dem) commit"
        ),
        _COMMIT,
    ),
    Moment(
        _pattern(r"(?:pre )?push(?:ing)?(?: change)?"), _pattern(rf"{_BEFORE}push(?:ing)?\b"), _PUSH
    ),
    Moment(
        _pattern(
            r"(?:pre |opening |submitting )?(?:pull request|prs?)"
            r"(?: ci| \w+ion| message| template| etiquette| 规范)?|submitting change|プルリクエスト"
        ),
        _pattern(
            rf"{_BEFORE}{_PR}|\b{_PR}[ -](?:titles?|descriptions?|bod|should|must)"
            r"|\breview checklist"
        ),
        _PULL_REQUEST,
    ),
    Moment(
        _pattern(r"git(?: branch\w*)?|branch(?:es|ing)?(?: naming| strategy)?|version control"),
        _pattern(r"\bbranch names? (?:must|should|follow|use|start)"),
        _BRANCH | _COMMIT | _PULL_REQUEST | cues("keyword", "branch"),
    ),
    Moment(
        _pattern(
            r"(?:cutting |making )?releas(?:e|ing)(?: version)?|publishing(?: package| npm| pypi)?"
        ),
        _pattern(rf"{_BEFORE}(?:releas(?:e|ing)|publishing)\b"),
        cues("command", "git tag, gh release")
        | cues("keyword", "release, publish, new version, bump"),
    ),
    Moment(
        _pattern(r"changelog(?: entry)?|changeset"),
        _pattern(r"\b(?:changelog entries|changesets) (?:must|should)"),
        _COMMIT | cues("file", "**/CHANGELOG*, .changeset/**"),
    ),
    Moment(
        _pattern(r"(?:pr |pull request )?review|reviewing(?: prs| pull request)?"),
        _pattern(r"\b(?:when reviewing|during (?:code )?review)\b"),
        cues("command", "gh pr diff, gh pr view, gh pr review") | cues("keyword", "review"),
    ),
)

PROGRAMS = frozenset(
    """alembic bash bazel black brew bun bundle bunx cargo cmake composer conda curl dart deno
    docker docker-compose dotnet eslint flutter gh git go gofmt golangci-lint gradle gradlew
    hatch helm jest just kubectl make mise mix mvn mvnw mypy node nox npm npx php phpunit
    pip pip3 pipx pnpm poetry pre-commit prettier prisma psql pytest python python3 rails
    rake rm rspec rubocop ruff sh sudo swift task terraform tox tsc turbo uv uvx vitest
    xcodebuild yarn""".split()  # noqa: SIM905
)
# Those that a guide also names without backticks, and that are no English word.
BARE_PROGRAMS = "npm|npx|yarn|pnpm|bun|pip|pipx|poetry|conda|sudo"

_VERBS = "|".join(
    """add annotate apply ask assert assume bump call catch check choose configure confirm consult
    convert cover create declare define delegate delete describe determine disable document edit
    enable explain extend extract favor favour find fix follow format generate guard handle ignore
    implement import include inspect install keep leave let leverage limit locate log look maintain
    make mark match mention minimi[sz]e mirror mock move name no only organi[sz]e pass pin place
    prefix preserve provide put raise read rebuild refactor refer regenerate register rely remove
    rename replace respect return reuse run set skip specify split stick stop store test throw
    treat try update use validate verify wait wrap write""".split()  # noqa: SIM905
)
# "It never modifies a branch" and "always added" describe. "Never modify a branch" orders.
DIRECTIVE = _pattern(
    r"(?:^|[^\w\s] ?|\b(?:and|but|we|you|please) )(?:do not|don't)\b|[,(] ?not (?!in\b|on\b)"
    r"|\b(?:must|(?<!to )avoid|should|prefer\w*|instead|rather than|ensure|make sure|be sure"
    r"|forbidden|mandatory|remember|needs? (?:to|an?)|ha(?:s|ve) to|is required|belongs? [io]n"
    r"|requires|cannot|can't|silently|careful|beware|(?-i:NOT|NEVER|ONLY|ALWAYS|MAY|IMPORTANT)"
    r"|go(?:es)? in|(?<!is )(?<!are )(?:never|always)(?! \w+(?:[^s]s|ed)\b))\b|\u274c|\u26a0"
    r"|(?:^|[:;] |^(?:when|if|for|in|to|before|after) [^,]*, )(?:also |then |first |just |please )?"
    rf"(?:{_VERBS}) |^(?:when(?:ever)?|before) (?:you |\w+ing )"
    r"|^after (?:you |(?:edit|chang|modify|add|updat)ing )"
)
# "Do not use `name`" in other languages, in which the name may come first.
AVOIDED_ABROAD = re.compile(
    r"(?:(?:禁止|严禁|不要|避免|勿)(?:直接)?(?:使用|调用|用)|\b(?:no|nunca|não) (?:usar|uses|use)"
    r"|\bn'utilise[rz]? (?:pas|jamais)|\bne (?:pas|jamais) utiliser|\bverwende (?:nie|niemals|kein)"
    r"|\b(?:не|никогда не) использ\w+) ?`([^`]+)`"
    r"|`([^`]+)` ?(?:[はを]?(?:使わない|使用しない|使用禁止|禁止)"
    r"|\w? ?사용 ?(?:금지|하지)|nicht verwenden)",
    re.IGNORECASE,
)
RULES_HEADING = _pattern(
    r"\b(?:rules?|conventions?|style|guidelines|principles|practices|gotchas|pitfalls|important"
    r"|requirements|philosophy|standards|constraints|invariants|policy|don'?ts|critical|traps"
    r"|formatting|naming|security|caveats|warnings?)\b"
)
# The work that breaks such a rule is any change, although the rule speaks of tests or documents.
EVERY_TASK = _pattern(
    r"\b(?:every|each|all|any)(?: \w+)? (?:changes?|tasks?|features?"
    r"|files(?= must)|(?:bug ?)?fix(?:es)?)\b|\bevery (?:user request|reply|response)\b"
    r"|^(?:unit[ -])?test (?:all|every|business)\b"
    r"|\b(?:add|update|include|need|require|keep|have|write)s?(?: (?!in\b|with\b)\w+){0,3}? "
    r"(?:tests|docs|documentation|changelog|readme)\b(?! (?:in|under|with|using)\b)"
    r"|\b(?:be|are|well)[ -]tested\b|\bTDD\b|\bend of (?:a|the|each|every) task\b"
    r"|\bbefore (?:finishing|finali[sz]ing|you finish|completing|starting)\b"
    r"|\brun\b[^.]{0,60}\b(?:before|after)\b"
    r"|\brequires\b[^.]{0,60}\b(?:installed|to be set)\b|\bprerequisites?\b"
)
# An order about how to run something, which comes too late once that has run.
HOW_TO_RUN = _pattern(r"\b(?:never|do not|don't) (?:run|execute)\b|`(?-i:[A-Z][A-Z_]+)=\w+`")
# The heading of the steps by which one more of something is added.
RECIPE = _pattern(
    r"^\W*(?:how to )?(?:add(?:ing)?|creat(?:e|ing)|implement(?:ing)?) (?:an?|new)\b"
    r"(?!.*\b(?:features?|functionality|code)\b)"
    r"|^新し?い.+の追加|^(?:如何)?(?:添加新|新增)"
)
CONTINUATION = _pattern(
    r"\W*(?:(?:wrong|right|good|bad|(?:in)?correct|examples?|usage|rationale|procedure|steps|notes?"
    r"|key points|details|anti-patterns?|context|decision|consequences|status|problem|solution|fix"
    r"|implementation(?: guidelines)?|how it works|alternatives(?: considered)?)\W*(?:\(.*)?$"
    rf"|why\b|when to\b|step \d|\d+\. (?:{_VERBS}) )"
)
_GENERAL_WORDS = frozenset(
    """a about adding additional after all an and architecture are as at available basic before
    best by creating
    checklist code coding command common component concept convention core critical
    detail development do don essential every example feature file flow for format
    from general gotcha guidance guide guideline here high how implementation
    important in instruction is it key layer level main management misc module new
    not note of on or other overview pattern philosophy practice principle process
    project quality quick reference repository required requirement rule standard
    start step structure style summary system t the this tip to usage use using vs
    what when with work workflow working writing your""".split()  # noqa: SIM905
)
# A folder with such a name holds code of one role, whatever else the heading says of it.
ROLES = frozenset(
    """adapter component controller endpoint handler hook job middleware model page plugin resolver
    route serializer service store view widget worker""".split()  # noqa: SIM905
)
# A rule about one of these binds the code that uses it, not the folder that provides it.
SHARED_CONCERNS = frozenset(
    """api app auth authentication build cache cli client config configuration data database db
    doc error exception helper i18n lib log logger logging package performance script security
    server setting src state tool type util utility validation""".split()  # noqa: SIM905
)
_ENGLISH = _pattern(r"\b(?:the|and|to|of|for|with|is|are|use|when|from|on|it|not|this|by)\b")


def is_english(text: str) -> bool:
    """Whether the phrases above can tell a rule from a description in this text."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", " ", text, flags=re.DOTALL)
    words = re.findall(r"[^\W\d_]+", prose)
    foreign = sum(not word.isascii() for word in words)
    return foreign * 20 <= len(words) and len(_ENGLISH.findall(prose)) * 40 >= len(words) - 40


def singular(word: str) -> str:
    return re.sub(r"ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<![sui])s$", "", word)


def topic_words(heading: str) -> list[str]:
    """The words that say what a heading is about: none for "General Guidelines"."""
    plain = re.sub(r"\([^()]*\)|`[^`]*`", " ", heading.lower())
    words = [
        singular(word) if len(word) > 3 else word for word in re.findall(r"[^\W\d_]\w*", plain)
    ]
    named = re.findall(r"`([^`]*)`", heading)
    return [word for word in words if word not in _GENERAL_WORDS] or named
