"""Walking away from a search that overruns its time limit.

`regex` looks at the clock only every few hundred steps, and one step can cross the whole text.
So `\\w+;` overruns by seconds on a long run of letters, and a signal would wait just as long.
"""

import _thread
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

Spans = list[tuple[int, int]]

_GLANCE_SECONDS = 0.005


def finished_by(deadline: float, search: "Callable[[], Spans]") -> Spans:
    """The result of `search`, or TimeoutError once the processor time reaches `deadline`.

    The search must release the interpreter's lock. Left behind, it ends at its own time limit.
    """
    results: list[Spans | Exception] = []
    running = _thread.allocate_lock()

    def work() -> None:
        try:
            results.append(search())
        except Exception as error:  # Raised again in the thread that waits.
            results.append(error)
        running.release()

    running.acquire()
    _thread.start_new_thread(work, ())
    while not running.acquire(timeout=_GLANCE_SECONDS):
        if time.process_time() > deadline:
            raise TimeoutError
    if isinstance(results[0], Exception):
        raise results[0]
    return results[0]
