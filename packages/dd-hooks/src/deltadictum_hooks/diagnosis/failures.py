"""Logging a hook's failure for `doctor`."""

from deltadictum_core.api.local import log_failure
from deltadictum_core.api.system import DDError

# Their messages are DD's own words. Another module's may quote a payload, and so a secret.
_OWN_WORDS = ("deltadictum_hooks.process", "deltadictum_core.machine.system")


def log_error(root: str, error: BaseException) -> None:
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    module = place and place.tb_frame.f_globals.get("__name__")
    detail = ""
    if isinstance(error, OSError) and error.strerror:
        detail = f": {error.strerror}"
    elif isinstance(error, (OSError, ImportError, DDError)) or module in _OWN_WORDS:
        detail = f": {error}"
    line = place and place.tb_lineno
    log_failure(root, f"{type(error).__name__}{detail} ({module}, line {line})")
