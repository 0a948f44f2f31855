"""Every Python file compiles, and has no tabs, trailing blanks or very long lines."""

import sys
from pathlib import Path

root = Path(__file__).resolve().parents[1]
faults = []
for file in sorted(root.glob("[!.]*/*.py")):
    text = file.read_text("utf-8")
    compile(text, file, "exec")
    for number, line in enumerate(text.splitlines(), start=1):
        if "\t" in line or line != line.rstrip() or len(line) > 120:
            faults.append(f"{file.relative_to(root)}:{number}: tab, trailing blank or long line")
sys.exit("\n".join(faults) or 0)
