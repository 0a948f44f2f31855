"""Checks that ask for a command to have passed. A call's own are judged by `decide`."""

from deltadictum_core.checks.must_run import judge_at_turn_end, passed_runs

__all__ = ["judge_at_turn_end", "passed_runs"]
