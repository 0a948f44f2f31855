"""The `deltadictum` command."""


def main() -> None:
    # Imported here so that other packages can use `cli.output` without loading the whole frame.
    from deltadictum_core.cli.run import run

    raise SystemExit(run())
