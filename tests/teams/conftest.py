import json

import pytest
import tomli_w

from tests.support.project import memory_data

WEB, PACK = "packages/web", ".dd/packs/style"


def remember_in(folder, topic, *, name=None, **keys):
    """Write a memory's file into any source's folder."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{name or topic.replace('/', '-')}.toml"
    file.write_text(tomli_w.dumps(memory_data(topic, **keys)), "utf-8")
    return file


def forbidding(text, paths):
    examples = {"violates": text, "passes": "fine"}
    return {"paths": paths, "if_content": text, "say": f"No {text}.", "examples": examples}


@pytest.fixture
def folders(project):
    """Each source's folder of memories, none of them made yet."""
    return {
        "package": project.root / WEB / ".dd/memories",
        "project": project.root / ".dd/memories",
        "pack": project.root / PACK / "memories",
        "personal": project.home / ".config/deltadictum/memories",
    }


@pytest.fixture
def monorepo(project, folders):
    """A project in which each source has a memory on `packages/web/src/app.js`."""
    project.write(f"{WEB}/src/app.js", "let a;\n")
    project.write("src/tool.js", "let b;\n")
    project.write(".dd/config.json", "{}\n")
    project.write(f"{PACK}/pack.json", json.dumps({"url": "../style", "commit": "0" * 40}))
    for kind, folder in folders.items():
        remember_in(folder, f"from/{kind}", paths=["src/*.js" if kind == "package" else "**/*.js"])
    project.commit()
    return project
