"""Write public/pack.json."""

import json
from pathlib import Path

texts = {file.stem: file.read_text("utf-8") for file in sorted(Path("notices").glob("*.txt"))}
Path("public/pack.json").write_text(json.dumps(texts) + "\n", "utf-8")
