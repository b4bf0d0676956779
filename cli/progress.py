"""Progress bars on stderr. They are drawn only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

from tqdm import tqdm

from beamscope.engine.registry.catalogue import size_text
from beamscope.engine.registry.info import Progress


def download_bar(model: str) -> AbstractContextManager[Progress]:
    """In a file or a pipe, one line that names the model takes the bar's place."""
    if sys.stderr.isatty():
        return _bar_on_demand(desc=f"Downloading {model}", unit="B", unit_scale=True)
    is_announced = False

    def announce(done: int, total: int) -> None:
        nonlocal is_announced
        if not is_announced:
            print(f"Downloading {model} ({size_text(total / 1e6)}).", file=sys.stderr)
        is_announced = True

    return nullcontext(announce)


def calibration_bar(model: str) -> AbstractContextManager[Progress]:
    """Shown on a terminal only, so that a model's first run logs the same as its later ones."""
    return _bar_on_demand(
        desc=f"Calibrating word links for {model}", unit=" sentences", disable=None, leave=False
    )


def work_bar(description: str) -> AbstractContextManager[Progress]:
    """Shown on a terminal only, and only once the work has taken a second."""
    look = "{desc}: {percentage:3.0f}%|{bar}|"
    return _bar_on_demand(desc=description, bar_format=look, disable=None, leave=False, delay=1)


@contextmanager
def _bar_on_demand(**look: Any) -> Iterator[Progress]:
    """A bar that appears only if there is progress to report."""
    with ExitStack() as stack:
        bar: Any = None

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(tqdm(total=total, **look))
            bar.total = total
            bar.update(done - bar.n)

        yield report


def counting_bar(total: int, unit: str = "segments") -> Any:
    """Shown on a terminal only. Batches finish in bursts, so the rate is the mean since the start."""
    return tqdm(total=total, unit=f" {unit}", disable=total < 2 or None, leave=False, smoothing=0)
