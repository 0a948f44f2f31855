"""What this package adds to the `deltadictum` command."""

COMMANDS = {"eval": "deltadictum_eval.cli:eval_command"}
