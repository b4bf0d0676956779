"""A trace's figures and web page, for callers that cannot draw.

Only the window's views draw a trace, and they need Qt. So `beamscope export` draws them off screen, in a
process of its own: a notebook's kernel never loads Qt, and the window stays live and keeps its theme.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.sharing.page import Drawings, page_body
from beamscope.engine.storage.atomic import write_file
from beamscope.engine.storage.cancelling import check_cancelled
from beamscope.engine.text.web_page import body_of
from beamscope.engine.trace import Trace, TraceEntry, write_entries

_CANCELLING_SECONDS = 0.05


@dataclass(frozen=True)
class Figure:
    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def figure_of(trace: Trace, options: Mapping[str, object]) -> Figure:
    content, remarks = _drawn([TraceEntry(trace)], "figure.svg", options)
    _warn(remarks)
    return Figure(content.decode())


def export_trace(trace: Trace, path: str | os.PathLike[str], options: Mapping[str, object]) -> None:
    _warn(export_entries([TraceEntry(trace)], Path(path), options))


def export_entries(entries: Sequence[TraceEntry], path: Path, options: Mapping[str, object]) -> list[str]:
    """Write what `beamscope export` would, given these options. Returns its warnings."""
    content, remarks = _drawn(entries, path.name, options)
    write_file(path, content)
    return remarks


def notebook_html(trace: Trace) -> str:
    """The web page's contents. Where Qt cannot run, they say why in place of the figures."""
    entries = [TraceEntry(trace)]
    try:
        body = body_of(_drawn(entries, "page.html", {})[0])
    except BeamscopeError as error:
        reason = f"The figures cannot be drawn here. {error}"
        body = page_body(entries, lambda _: Drawings(note=reason))
    return f'<div style="max-height: 44em; overflow: auto">{body}</div>'


def _drawn(
    entries: Sequence[TraceEntry], name: str, options: Mapping[str, object]
) -> tuple[bytes, list[str]]:
    """The contents of a file of that name, and the command's warnings."""
    flags = [
        f"--{option.replace('_', '-')}{'' if value is True else f'={value}'}"
        for option, value in options.items()
        if value is not None and value is not False
    ]
    try:
        with TemporaryDirectory(prefix="beamscope-") as folder:
            source, output = Path(folder, "search.beamtrace"), Path(folder, name)
            # A write within the caller's operation would end its chance to cancel.
            Context().run(write_entries, source, entries)
            code, lines = _run(["export", str(source), *flags, "--output", str(output)])
            if code:
                cause = lines[-1] if lines else f"Drawing ended with the code {code}."
                raise BeamscopeError(cause.removeprefix("beamscope: "))
            remarks = [line.removeprefix("warning: ") for line in lines if line.startswith("warning: ")]
            return output.read_bytes(), remarks
    except OSError as error:
        raise BeamscopeError(f"Cannot draw {name}: {error.strerror or error}.") from error


def _run(arguments: list[str]) -> tuple[int, list[str]]:
    """A command's exit code and its messages. Cancelling the operation, or an interrupt, ends it."""
    command = [sys.executable, "-P", "-m", "beamscope.cli", *arguments]  # -P: not from the current folder.
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=subprocess.PIPE) as process:
        try:
            while True:
                check_cancelled()
                with suppress(subprocess.TimeoutExpired):
                    _, messages = process.communicate(timeout=_CANCELLING_SECONDS)
                    return process.returncode, messages.decode(errors="replace").splitlines()
        finally:
            process.kill()


def _warn(remarks: Sequence[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, stacklevel=4)  # At the line that called the Trace's method.
