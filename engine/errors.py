"""Failures that a user can act on."""


class BeamscopeError(Exception):
    """The message is one line that names the cause and, where there is one, the remedy."""


class DownloadError(BeamscopeError):
    """A model could not be fetched."""


class MemoryExhaustedError(BeamscopeError):
    """The device ran out of memory."""


class AbandonedError(Exception):
    """Whoever asked for the work no longer wants it."""


def first_line(error: BaseException) -> str:
    """A library's exception as a phrase that fits in one of our messages."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__
