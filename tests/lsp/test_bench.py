import re
import sys


def test_memory_does_not_grow_with_edits(project):
    sizes = ["--memories", "1", "--lines", "10", "--edits", "2000"]
    done = project.run([sys.executable, "-m", "deltadictum_lsp.bench", *sizes])
    assert done.stdout.startswith("1 memories, 10 lines, 2,000 edits, 2 findings\n"), done.stderr
    assert re.search(r"^growth .* met$", done.stdout, re.MULTILINE), done.stdout
    assert done.returncode == ("MISSED" in done.stdout)
