import sys


def test_the_benchmark_runs_and_its_exit_status_follows_its_verdicts(project):
    sizes = ["--memories", "20", "--lines", "100", "--edits", "20"]
    done = project.run([sys.executable, "-m", "deltadictum_lsp.bench", *sizes])
    assert done.stdout.startswith("20 memories, 100 lines, 20 edits, 3 findings\n"), done.stderr
    assert done.stdout.count(" target ") == 3
    assert done.returncode == ("MISSED" in done.stdout)
