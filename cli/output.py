"""Where a command's result goes."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from beamscope.engine.storage.atomic import replacing, require_writable


@contextmanager
def destination(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that is checked now and written last, so that a kill leaves nothing."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    require_writable(path)
    yield (result := io.BytesIO())
    with replacing(path) as file:
        file.write(result.getbuffer())
