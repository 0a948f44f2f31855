"""Running a command, and the one place where failures become a line and an exit status."""

import io
import os
import sys

import click

from deltadictum_core import __version__
from deltadictum_core.cli.app import app
from deltadictum_core.errors import DDError, cause_and_fix
from deltadictum_core.unseen import one_line

FAILURE, MISUSE, INTERRUPTED = 1, 2, 130


def run() -> int:
    _write_any_text()
    try:
        # On Windows click would expand the globs that `--path` must receive as they are.
        status = app.main(prog_name="deltadictum", standalone_mode=False, windows_expand_args=False)
        if not sys.stdout.closed:  # The language server closes it.
            sys.stdout.flush()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "deltadictum"
        cause = error.format_message()
        stop = "" if cause.rstrip(")").endswith((".", "?")) else "."
        return _fail(f"{cause}{stop} See `{command} --help`.", MISUSE)
    except click.ClickException as error:
        return _fail(error.format_message())
    except DDError as error:
        return _fail(str(error))
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `| head` does. Python would complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE
    except OSError as error:
        return _fail(" ".join(cause_and_fix(error)))
    except Exception as error:
        return _fail(f"DD hit a bug ({type(error).__name__}: {error}). {_log_bug()}")
    return status if isinstance(status, int) else 0


def _write_any_text() -> None:
    """Pipes get UTF-8 whatever the locale; a terminal that lacks a character shows its escape."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _fail(message: str, status: int = FAILURE) -> int:
    label = "error:" if os.environ.get("NO_COLOR") else click.style("error:", "red", bold=True)
    click.echo(f"{label} {one_line(message)}", err=True)
    return status


def _log_bug() -> str:
    import tempfile
    import traceback

    report = f"deltadictum {__version__}, Python {sys.version}\n{sys.argv[1:]}\n"
    report += traceback.format_exc()
    try:
        descriptor, path = tempfile.mkstemp(prefix="deltadictum-bug-", suffix=".log")
        with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as log:
            log.write(report)
    except OSError:
        return "Please report it."
    return f"Please report it, with the log {path}"
