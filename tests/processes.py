import time
from contextlib import suppress

import psutil


def survivors(processes, seconds):
    """Those that still run after waiting up to this long. A zombie has ended."""
    deadline = time.monotonic() + seconds
    while (alive := list(filter(_runs, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return alive


def _runs(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
