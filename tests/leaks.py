"""Finding what a test leaves behind. The fixtures that use this are in the conftest.py files."""

import time
import warnings

import pytest

STRICT = ("tests/",)
"""A leak fails the tests under these paths, and is a warning in the others."""
PATIENCE = 15  # Seconds for a thread or a process that has been told to end. Only a leak waits them out.


class LeakWarning(UserWarning):
    pass


def check(request, kind, find, *, may_be_ending=False):
    """Report whatever `find` lists."""
    is_strict = request.node.nodeid.startswith(STRICT)
    deadline = time.monotonic() + (PATIENCE if is_strict else 0.2)
    while (leaked := find()) and may_be_ending and time.monotonic() < deadline:
        time.sleep(0.01)
    if leaked:
        message = f"Leaked {kind}: {', '.join(map(repr, leaked))}"
        if is_strict:
            pytest.fail(message, pytrace=False)
        warnings.warn(message, LeakWarning, stacklevel=1)


def record_instances(monkeypatch, kind, record):
    """Pass each new instance of a class to `record`. Searching for them would take longer than most tests."""
    original = kind.__init__

    def init(self, *arguments, **options):
        original(self, *arguments, **options)
        record(self)

    monkeypatch.setattr(kind, "__init__", init)
