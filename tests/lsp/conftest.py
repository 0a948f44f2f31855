"""A server takes a second to start, so tests share them. Each test has its own project."""

from contextlib import AsyncExitStack

import pytest_asyncio

from tests.lsp.editor import PROFILES, started


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def editor_for(tmp_path_factory):
    editors = {}
    async with AsyncExitStack() as stack:

        async def find(encoding):
            if encoding not in editors:
                home = tmp_path_factory.mktemp("editor")
                editors[encoding] = await stack.enter_async_context(started(home, encoding))
            await editors[encoding].reset()
            return editors[encoding]

        yield find


@pytest_asyncio.fixture(loop_scope="session")
async def editor(editor_for):
    return await editor_for("utf-16")


@pytest_asyncio.fixture(loop_scope="session", params=PROFILES)
async def any_editor(editor_for, request):
    return await editor_for(request.param)
