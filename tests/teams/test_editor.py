"""The editor shows what the hook would deliver, and where each memory comes from."""

import re

from tests.lsp.editor import SHARED_LOOP, started, until
from tests.teams.conftest import WEB, forbidding, remember_in

pytestmark = SHARED_LOOP


async def test_every_source_shows_in_the_files_that_it_reaches(monorepo, folders):
    on_symbol = [{"on": ["edit"], "symbols": ["BAD"]}]
    for kind in ("package", "project"):
        check = forbidding("BAD", ["**/*.js"]) | {"say": f"Says the {kind}."}
        remember_in(folders[kind], "no/bad", triggers=on_symbol, check=check)
    async with started(monorepo.home) as editor:
        app = await editor.open(monorepo.write(f"{WEB}/src/app.js", "let a;\nBAD\n"))
        tool = await editor.open(monorepo.write("src/tool.js", "let b;\nBAD\n"))

        async def headlines(buffer):
            return sorted(
                it["headline"] for it in await editor.run("deltadictum.memoriesOf", buffer.uri)
            )

        shared = [
            "[PACK style] [TRAP] Title of from/pack",
            "[PERSONAL] [TRAP] Title of from/personal",
            "[TRAP] Title of from/project",
        ]
        in_package = [f"[PACKAGE {WEB}] [TRAP] Title of {it}" for it in ("from/package", "no/bad")]
        assert await headlines(app) == sorted(shared + in_package)
        assert await headlines(tool) == [*shared, "[TRAP] Title of no/bad"]
        assert [(it.source, it.message) for it in (*app.diagnostics, *tool.diagnostics)] == [
            (f"DD, package {WEB}", "Says the package."),
            ("DD", "Says the project."),
        ]

        # A memory's own file is judged from where its globs start.
        for kind in ("package", "personal"):
            assert not (await editor.open(folders[kind] / f"from-{kind}.toml")).diagnostics
        draft = await editor.open(folders["personal"] / "new.toml", '[[triggers]]\npaths = ["m"]')
        assert "each of your repositories" in await draft.hover(1, 10)
        assert await draft.completions(1, 10) == {}

        await editor.run("deltadictum.dispute", app.uri, f"{WEB}/.dd/memories/no-bad.toml")
        disputed = [
            re.search("contested", (folders[it] / "no-bad.toml").read_text())
            for it in ("package", "project")
        ]
        assert list(map(bool, disputed)) == [True, False]

        remember_in(monorepo.root / "src/.dd/memories", "no/bad", paths=["none"])
        await until(lambda: not tool.diagnostics)
