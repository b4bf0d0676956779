"""Putting a model on the list of those installed."""

from pathlib import Path

from beamscope.engine.models.installing import locate
from beamscope.engine.registry.catalogue import listed
from beamscope.engine.registry.info import Progress
from beamscope.engine.registry.register import Added, register_model


def add_model(model: str, progress: Progress | None = None) -> str:
    """Download a hub id or take note of a folder, and return the name under which it is listed."""
    folder = locate(model, progress, auxiliary=True)
    name = str(folder.resolve()) if Path(model).expanduser().is_dir() else model
    if not listed(name):
        from beamscope.engine.models.loading import read_family  # Takes seconds.

        family = read_family(name, folder)
        register_model(name, Added(family.label, family.coverage))
    return name
