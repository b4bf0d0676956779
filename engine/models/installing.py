"""Getting a model onto the disk. transformers is imported only to judge an unlisted one."""

from pathlib import Path
from typing import Any

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry import hub
from beamscope.engine.registry.catalogue import is_auxiliary, listed
from beamscope.engine.registry.info import Progress


def locate(model: str, progress: Progress | None = None, *, auxiliary: bool = False) -> Path:
    """The folder of a model, which is downloaded only if it is not on disk yet.

    `auxiliary` says that a model which translates nothing will do.
    """

    def check(config: dict[str, Any]) -> None:
        from beamscope.engine.models.loaders import loader_for

        loader_for(model, config)

    if is_auxiliary(model) and not auxiliary:
        raise BeamscopeError(f"{model} judges text and does not write any. Choose a translation model.")
    return hub.installed(model) or hub.download(model, progress, check=None if listed(model) else check)
