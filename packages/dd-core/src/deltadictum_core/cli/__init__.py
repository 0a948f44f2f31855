"""The `deltadictum` command."""


def main() -> None:
    # Imported here so that other packages can use `cli.output` without loading the whole frame.
    try:
        from deltadictum_core.cli.run import run
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    raise SystemExit(run())
