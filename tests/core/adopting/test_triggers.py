"""When each kind of piece arrives, and which kinds stay in the guide."""

import pytest

from deltadictum_core.adopting.adoption import adopt
from deltadictum_core.events import Event
from deltadictum_core.index.build import index_of
from deltadictum_core.matching.matcher import match
from deltadictum_core.model.memory import BODY_LIMIT
from tests.core.adopting.support import edit, run, shop
from tests.support.project import Project

ELSEWHERE = edit("shop/stock/part_1.py", "count = 1") + run("ls") + [Event("prompt", "", "Hello")]
MAIL = "shop/mail/part_1.py"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    return shop(Project(folder / "project", folder / "home"))


def pieces(tree, text, path="CLAUDE.md"):
    file = tree.write(path, text)
    [result] = adopt(tree.root, [path], dry_run=True, accept=True).guides
    file.unlink()
    return result.pieces


def told(found, events):
    index = index_of(each.memory for each in found if each.memory)
    return "\n".join(hit.memory.body for hit in match(index, events))


ARRIVING = [
    ("## Notes\n- Never call `time.sleep()` in a handler.", edit(MAIL, "time.sleep(1)")),
    ("## Notes\n- Use `to_cents` instead of `round_money`.", edit(MAIL, "round_money(x)")),
    ("## Notes\n- Use the logger, not `console.*`.", edit("web/cart.tsx", "console.log(x)")),
    ("## Notes\nDon\u2019t use `fmt.Print*` here.", edit(MAIL, "fmt.Printf(x)")),
    ("## Rows\n**Do not:**\n- Call `cursor.executemany()`", edit(MAIL, "c.executemany(x)")),
    ("## Rows\n```py\n# Bad\nload_all(x)\n# Good\nload_page(x)\n```", edit(MAIL, "load_all(y)")),
    ("## Notes\n- Never edit `schema_gen.py` by hand.", [Event("read", "shop/schema_gen.py")]),
    ("## Notes\n- When changing shop/mail/, tell the relay.", [Event("read", MAIL)]),
    ("## Notes\n- Logic belongs in models; avoid `shop/services/`.", edit("shop/services/a.py")),
    ("## Notes\n- Migrations must be reversible.", [Event("write", "shop/migrations/0002.py")]),
    ("## Testing\nFreeze the clock.\nAlways close stores.", [Event("read", "tests/test_money.py")]),
    ("## Testing\nNever share a store.\nIt hangs.\nRun `make check`.", run("python -m pytest")),
    ("## Integration tests\nUse the sandbox bank.", edit("tests/integration/test_bank.py")),
    ("## 测试规范\n- 必须关闭连接", edit("tests/test_money.py")),
    ("## 注意\n- 禁止使用 `os.getcwd()`", edit(MAIL, "os.getcwd()")),
    ("## Notas\n- Nunca uses `os.getcwd()`.", edit(MAIL, "os.getcwd()")),
    ("## Notes\n- `schema_gen.py` is generated. Never change it.", edit("shop/schema_gen.py")),
    ("## TypeScript\n- Prefer named exports.", edit("web/cart.tsx")),
    ("## Mail\n### Retries\nNever retry a send.", [Event("read", MAIL)]),
    ("## The relay (`shop/mail/`)\nIt accepts, then times out.", [Event("read", MAIL)]),
    ("## Bookkeeping\nEach `LedgerEntry` is final.", [Event("read", "shop/ledger.py")]),
    ("## Amounts\nUse `to_cents()` for every amount.", edit("shop/billing/part_2.py")),
    ("## Dependencies\nAsk before adding one.", run("uv add left-pad")),
    ("## Notes\n- Run `make lint` before committing.", run("git status")),
    ("## Commit messages\nUse the imperative.", [Event("prompt", "", "Commit that")]),
    ("## Notes\n- PR titles must name the package.", run("git push -u origin topic")),
    ("## Notes\n- Use `pnpm`, not npm or yarn.", run("cd web && npm install")),
    ("## Notes\n- Do not run `rails db` at all.", run("bin/rails db:drop")),
    ("## Notes\n- Never run `git push --force`.", run("git push origin main --force")),
    ("## Notes\n- Never call `semver::Version::new()`.", edit(MAIL, "Version::new(x)")),
    ("## Notes\n- Avoid adding `# noqa` or `# type: ignore`.", edit(MAIL, "x  # type: ignore")),
    ("## Notes\n- Forbidden: `except Exception:`", edit(MAIL, "except Exception as error:")),
    ("## Notes\n- Avoid `String.to_atom/1` on input.", edit(MAIL, "String.to_atom(x)")),
    ("## Notes\n- Never call `count()` on a query.", edit(MAIL, "rows.count()")),
    ("## Notes\n- After editing `shop/money.py`, tell the bank.", edit("shop/money.py")),
    ("## Testing\nTests belong in the folder for tests.", edit("shop/mail/test_relay.py")),
    ("## Dependency updates\nTake the oldest version that works.", edit("pyproject.toml")),
    ("## Commits\nUse a prefix.\nAny change to `web/` gets `ui:`.", run("git add .")),
    ("## Commits & PRs\nName the ticket.", run("git add .")),
    ("## Mensajes de commit\nSiempre en imperativo.", run("git add .")),
    ("## PR messages - required structure\nNo test plan.", run("git push")),
    ("## Cutting a release\nAsk for a title.", [Event("prompt", "", "Release 2.0")]),
    ("## Notes\n- Keep commit messages brief.", run("git status")),
    ("## 数据库迁移\n- 必须可以回滚", edit("shop/migrations/0001.py")),
    ("## Notes\n- Be brief.\n- Before committing, run:\n```\nlint\n```", run("git status")),
    ("## Mail relays\nBefore adding to `shop/mail/`, ask.\n\nBe sure of it.", edit(MAIL)),
    (
        "## Adding a new currency\n1. Extend `shop/money.py`.\n2. List it in `shop/ledger.py`.",
        [Event("read", "shop/money.py")],
    ),
]


@pytest.mark.parametrize(("text", "events"), ARRIVING)
def test_a_piece_arrives_when_it_applies_and_not_elsewhere(tree, text, events):
    found = pieces(tree, f"# Shop\n\n{text}\n")
    assert text.split("\n")[-1].removeprefix("- ") in told(found, events)
    assert not told(found, ELSEWHERE)


@pytest.mark.parametrize(
    "text",
    [
        "The shop sells tea from `shop/ledger.py`.",
        "## Notes\n- Handle every error.",
        "## Python style\n- Prefer early returns.",
        "## Testing\n- Every change needs a test.",
        "## Notes\n- Avoid `eval`, casts and floating promises.",
        "## Notes\n- Mask tokens with `shop/money.py` in every log line; never log them whole.",
        "## Look and feel\nThe standards are in `docs/design.md`.",
        "## Running tests\n```sh\nmake test\n```",
        "## Notes\n- Never run `pytest`; use `uv run pytest`.",
        "## Notes\n- Never call `pytest` yourself; go through `uv run`.",
        "## Notes\n- For small fixes use `make quick` instead of `make all`.",
        "## Testing\n- Always run `make test` before handing over.",
        "## More\n- `docs/design.md` has the colours, the fonts and the rest.\n- So has the wiki.",
        "## Parts\nThe page is in `web/`, and all else in `shop/`.",
        "## Building\n- Use `gradlew` instead of `./gradlew`.",
        "## Mail and stock\nAll new files must have the header.",
        "## Generating\nAlways build from the tag.\n\nNever edit `shop/schema_gen.py`.",
        "## Mail\nSending requires the relay to be installed.",
        "## Billing stock\nAlways name the header.",
        "## Dependencies and security\n- Do not build shell commands from input.",
        "## Layout\n- `shop/mail/` sends\n- `shop/billing/` charges\n- `shop/stock/` counts",
        "## 规则\n- 通过 `shop/ledger.py` 统一访问",
        "## Testing\n<!-- Use the old runner. -->",
        "## Notes\n- Never use `eval` or `x == None`.",
        "## Notes\n- Go: be brief; never log a secret; do not edit `shop/schema_gen.py`.",
        "## Notes\n- Set `SHOP_DEBUG=1` for more output, not `LOG_LEVEL`.",
        "## Before committing\n- Never run the browser tests directly.",
        "## Running the tests\nThe slow ones should be left out.",
        "## Test workflow (TDD)\nAlways see it fail first.",
        "## Notes\n- Never run the full `mix test` suite.",
        "## Lint/Test\n- Never silence the linter.",
        "## 代码风格与测试\n- 必须写注释",
        "## Indentation\nIt is two spaces, as `pyproject.toml` says.",
        "## Styling\nTerminal colours must come from `shop/mail/part_1.py`.",
        "## Builds\nThey run as `ubuntu` rather than `root`.",
        "## Markdown extensions\nAlways register them.",
    ],
)
def test_what_has_no_sound_trigger_stays(tree, text):
    found = pieces(tree, f"# Shop\n\n{text}\n\n## End\n")
    assert found
    assert all(each.stays and not each.memory for each in found)


def test_unrelated_items_part_and_each_keeps_its_headings(tree):
    items = ["- Never use `os.getcwd()`.", "- Be brief.", "- Run `make` before pushing."]
    found = pieces(tree, "# Shop\n## Code\n### Rules\n" + "\n".join(items))
    assert [each.piece.text.removeprefix("- ") for each in found] == [item[2:] for item in items]
    assert [each.memory and each.memory.title for each in found] == [
        "Code: Rules",
        None,
        "Code: Rules",
    ]


def test_only_a_forbidden_command_holds(tree):
    found = pieces(tree, "## Notes\n- Never run `git stash`.\n- Run `make` before committing.")
    assert [each.memory.hold for each in found] == [True, False]


def test_quoted_errors_and_tools_become_their_own_triggers(tree):
    error = 'If you see "port <number> is already allocated", stop the other stack.'
    found = pieces(tree, f"## Notes\n- {error}\n- Never call mcp__bank__refund yourself.")
    [[failure], [tool]] = [each.memory.triggers for each in found]
    assert (failure.on, failure.output) == (("failure",), ("is already allocated",))
    assert (tool.on, tool.tools) == (("tool",), ("mcp__bank__refund",))


def test_a_long_rule_file_is_narrowed_inside_its_globs_and_loses_no_rule(tree):
    story = "Rows were once kept on paper. " * 60
    style = "## Style\n- Name things.\n- Never use `os.getcwd()`."
    rule = f"---\nglobs: shop/**\n---\n{style}\n## History\n{story}"
    found = pieces(
        tree, f"{rule}\n## Bookkeeping\nEach `LedgerEntry` is final.", ".cursor/rules/a.mdc"
    )
    assert told(found, [Event("read", MAIL)]) == "Name things."
    assert "getcwd" in told(found, edit(MAIL, "os.getcwd()"))
    assert not told(found, edit("tests/test_money.py", "os.getcwd()"))
    assert "final" in told(found, [Event("read", "shop/ledger.py")])
    assert "paper" in told(found, [Event("write", "shop/new.py")])
    assert all(len(each.memory.body) <= BODY_LIMIT for each in found)


def test_each_rule_of_a_folders_guide_still_reaches_an_edit(tree):
    items = ["Never use `os.getcwd()`.", "Keep `to_cents` pure.", "Expose every total.", "Use UTC."]
    story = "## History\n" + "Rows were once kept on paper. " * 60
    rules = "".join(f"<!-- rule -->\n- {item}\n" for item in items)
    found = pieces(tree, f"## Design\n{rules}{story}", "shop/mail/AGENTS.md")
    arrived = told(found, edit(MAIL))
    assert [item in arrived for item in items] == [False, True, True, True]


def test_a_decision_record_is_one_piece(tree):
    record = "# Cents\n## Context\nFloats drifted.\n## Decision\nNever use `float_price`.\n"
    [found] = pieces(tree, record, "docs/adr/0007-cents.md")
    assert "Floats drifted" in told([found], edit(MAIL, "float_price = 1"))
