"""Saying in a few words how the model's input differs from the source."""

import regex

from beamscope.engine.events import Started

_DELIMITER = regex.compile(r"</?s>")  # Every input has them, so they are no news.
_CONTEXT = 12  # Characters shown before the first difference.


def replacements(started: Started) -> str:
    """The stand-ins and capitals that the model did not read as typed; empty when there are none."""
    parts = ["the capitals in sentence case"] if started.capitals else []
    for stand_in in started.stand_ins:
        typed = started.source[slice(*stand_in.span)].strip()
        if stand_in.name != typed:
            parts.append(f"“{stand_in.name}” for “{typed}”" if stand_in.name else f"no “{typed}”")
    return f"The model saw {', '.join(dict.fromkeys(parts))}" if parts else ""


def summary(started: Started) -> str:
    """The prompt around an unchanged source, or else the input from where it first differs."""
    source, seen = (" ".join(_DELIMITER.sub("", t).split()) for t in (started.source, started.model_input))
    if source == seen or not source:
        return ""
    if source in seen:
        before, _, after = seen.rpartition(source)
        return f"Prompt: {before}…{after}"
    shared = next(length for length in range(len(source)) if source[: length + 1] not in seen)
    if shared <= _CONTEXT:
        return f"The model saw: {seen}"
    start = seen.rfind(" ", 0, seen.index(source[:shared]) + shared - _CONTEXT) + 1
    return f"The model saw: {'…' if start else ''}{seen[start:]}"
