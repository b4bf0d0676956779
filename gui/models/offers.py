"""Which models can supply each term, best first."""

from beamscope.engine import languages
from beamscope.engine.registry.catalogue import catalogue, listed, recommendations
from beamscope.engine.registry.installed import InstalledModels
from beamscope.gui.models.library import short_name

# Neither can be a hub id or an absolute folder.
NONE, IBM1 = "(none)", "(ibm1)"
_CAUSAL = ("Language model", "Chat model")  # The families' labels.


def channel_models(inventory: InstalledModels, source: str, target: str) -> dict[str, str]:
    """Names and labels: the installed models for the way back, then the catalogue's best."""
    best = [each.name for each in recommendations(target, source) if not each.coverage.is_open][:1]
    names = inventory.accepting(target, source) + best
    return _labelled(inventory, names) | {IBM1: "IBM Model 1", NONE: "None"}


def language_models(inventory: InstalledModels, target: str) -> dict[str, str]:
    """Those known to read the language come first. One that the user added may read any."""
    known = [each for each in catalogue().values() if each.family == "Masked language model"]
    known += [each for each in catalogue().values() if not each.auxiliary and reads(each.name, target)]
    known.sort(key=lambda each: (not reads(each.name, target), not inventory.has(each.name)))
    added = [e.name for e in inventory.models if e.complete and e.family in _CAUSAL and not listed(e.name)]
    return _labelled(inventory, [each.name for each in known] + added) | {NONE: "None"}


def reads(model: str, language: str) -> bool:
    """Whether the catalogue says so."""
    return (listing := listed(model)) is not None and languages.closest(language, listing.reads) is not None


def _labelled(inventory: InstalledModels, names: list[str]) -> dict[str, str]:
    return {name: short_name(name) + ("" if inventory.has(name) else " (not installed)") for name in names}
