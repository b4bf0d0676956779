"""The Python that repeats a search."""

from dataclasses import fields

from beamscope.engine.decoding import Decoding
from beamscope.engine.trace import Trace


def recipe(trace: Trace) -> str:
    """It leaves the device open, so that it runs on any computer."""
    started, signature, unset = trace.started, trace.signature, Decoding()
    options = {each.name: getattr(signature.decoding, each.name) for each in fields(Decoding)}
    chosen = ", ".join(
        f"{name}={value!r}"
        for name, value in options.items()
        if name == "strategy" or value != getattr(unset, name)
    )
    arguments = [repr(trace.source)]
    if signature.task == "translate":
        arguments.append(f"source={started.source_language!r}, target={started.target_language!r}")
    else:
        arguments.append(f"task={signature.task!r}")
    if signature.template:
        arguments.append(f"template={signature.template!r}")
    lines = (
        "from beamscope.engine import Decoding, Translator",
        "",
        f"translator = Translator.load({signature.model!r}, precision={signature.precision!r})",
        "trace = translator.translate(",
        *(f"    {argument}," for argument in (*arguments, f"decoding=Decoding({chosen})")),
        ")",
    )
    return "\n".join(lines)
