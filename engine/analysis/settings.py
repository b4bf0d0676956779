"""What made a search, in words: for the foot of an exported figure, and for telling runs apart."""

from collections.abc import Sequence
from dataclasses import fields

from beamscope.engine.ablation import describe
from beamscope.engine.decoding import OPTIONS, STRATEGIES
from beamscope.engine.trace import Trace


def settings(trace: Trace) -> dict[str, str]:
    """Labels and values of all that is in force."""
    started, signature = trace.started, trace.signature
    pair = f"{started.source_language} → {started.target_language}"
    found = {
        "Model": signature.model,
        "Heads off": describe(signature.decoding.heads_off),
        "Revision": signature.revision[:12],
        "Languages": pair if signature.task == "translate" else "a prompt as typed",
        "Template": worded(signature.template),
        "Strategy": STRATEGIES[signature.decoding.strategy].label,
    }
    for field in fields(signature.decoding):
        lists_all = field.name == "n_best" and signature.decoding.n_best == signature.decoding.beams
        if field.name not in ("strategy", "heads_off") and not lists_all:
            label = OPTIONS[field.name].label if field.name in OPTIONS else field.name.replace("_", " ")
            found[label[0].upper() + label[1:]] = worded(getattr(signature.decoding, field.name))
    found |= {"Device": signature.device, "Precision": signature.precision, **signature.versions}
    return {label: value for label, value in found.items() if value}


def differing(traces: Sequence[Trace]) -> dict[str, list[str | None]]:
    """Each setting that is not the same in all, with every trace's value. None is not in force."""
    each = [settings(trace) for trace in traces]
    table = {label: [one.get(label) for one in each] for found in each for label in found}
    return {label: values for label, values in table.items() if len(set(values)) > 1}


def signature_line(*traces: Trace) -> str:
    """The settings that all the traces share."""
    apart = differing(traces)
    shared = {label: value for label, value in settings(traces[0]).items() if label not in apart}
    return " · ".join(
        value if label in ("Model", "Languages", "Strategy") else f"{label.lower()} {value}"
        for label, value in shared.items()
    )


def worded(value: object) -> str:
    """Empty for a setting that is off."""
    if isinstance(value, str):
        return f"“{value}”" if value else ""
    if isinstance(value, bool):
        return "on" if value else ""
    if isinstance(value, tuple | list):
        return ", ".join(map(worded, value))
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)
