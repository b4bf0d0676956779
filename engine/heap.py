"""Giving freed memory back to the system, and sparing the garbage collector useless work."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager


def trim_heap() -> None:
    """glibc keeps every free page that lies below one still in use, until it is asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


@contextmanager
def long_lived() -> Iterator[None]:
    """For making what lasts as long as the process, such as modules. No collection ever looks at it.

    Collections would take a fifth of the time of an import, and make a fork copy the pages that it shares.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
