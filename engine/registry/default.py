"""The model that a pair gets when the user names none."""

from collections.abc import Collection, Mapping

import huggingface_hub

from beamscope.engine import languages
from beamscope.engine.registry.catalogue import recommendations
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.registry.installed import InstalledModels


def default_model(
    inventory: InstalledModels, source: str, target: str, failed: Collection[str] = ()
) -> str | None:
    """The best installed model for a pair, or else the one to download for it. None if there is neither.

    That is the catalogue's best model that is small and permissively licensed. `failed` holds the models
    whose download has just failed. After a failure only t5-small is tried, unless offline.
    """
    if installed := inventory.covering(source, target):
        return installed[0]
    names = [each.name for each in recommendations(source, target) if each.may_be_default]
    if not failed:
        return next(iter(names), None)
    can_fall_back = STARTER_MODEL in names and STARTER_MODEL not in failed
    return STARTER_MODEL if can_fall_back and not huggingface_hub.is_offline_mode() else None


def fallback_note(failures: Mapping[str, str], model: str) -> str:
    """One line that says why `model` is used. `failures` gives the error message of each failed download."""
    causes = (_without_advice(message) for message in failures.values())
    return " ".join([*causes, f"Using {model} instead."])


def no_default_message(failures: Mapping[str, str], source: str, target: str) -> str:
    """Why a pair has no default model, given the error message of each failed download."""
    missing = f"No installed model is made for {languages.name(source)} to {languages.name(target)}"
    if not failures:
        return f"{missing}, and the catalogue has no small one that is free for any use."
    *earlier, last = failures.values()
    return " ".join([f"{missing}.", *map(_without_advice, earlier), last])


def _without_advice(message: str) -> str:
    """An error's first sentence names the cause, and the others say what to do."""
    return message.partition(". ")[0].removesuffix(".") + "."
