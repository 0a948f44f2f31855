"""`python -m deltadictum_core` is the `deltadictum` command."""

from deltadictum_core.cli import main

if __name__ == "__main__":
    main()
