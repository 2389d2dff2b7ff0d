"""What each of our processes does before it loads its libraries."""

import atexit
import gc


def collect_garbage_less() -> None:
    """Python searches the libraries' objects for cycles as they load, and again as it exits.

    That is a quarter of a short command's time, and finds nothing.
    """
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)
