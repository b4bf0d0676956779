"""The catalogue and the installed models as one table."""

from dataclasses import dataclass
from typing import Any

from beamscope.engine.registry.catalogue import Listing, catalogue, size_text
from beamscope.engine.registry.info import Coverage
from beamscope.engine.registry.installed import InstalledModel, InstalledModels, rank

COLUMNS = ("Model", "State", "Size", "Memory", "Licence", "Languages")


@dataclass(frozen=True)
class ModelRow:
    name: str
    listing: Listing | None
    installed: InstalledModel | None

    @property
    def coverage(self) -> Coverage | None:
        known = self.listing or self.installed
        return known.coverage if known else None

    @property
    def state(self) -> str:
        if self.installed is None:
            return "available"
        if self.installed.complete:
            return "installed"
        return "missing" if self.installed.is_folder else "incomplete"

    @property
    def megabytes(self) -> float:
        """On disk, or else to download."""
        if self.installed and (self.installed.complete or self.listing is None):
            return self.installed.size / 1e6
        return self.listing.download_mb if self.listing else 0

    def cells(self) -> tuple[str, ...]:
        listing, coverage = self.listing, self.coverage
        spoken = coverage.describe(4) if coverage else "known once loaded"
        if coverage and coverage.sources == coverage.targets and len(coverage.targets or ()) > 4:
            spoken = f"between {len(coverage.targets or ())} languages"
        if listing and listing.auxiliary:
            spoken = f"judges text in {len(listing.reads)} languages; translates none"
        memory, terms = (size_text(listing.memory_mb), listing.terms) if listing else ("", "")
        return self.name, self.state, size_text(self.megabytes), memory, terms, spoken

    def as_json(self) -> dict[str, Any]:
        listing, coverage = self.listing, self.coverage
        sides = (coverage.sources, coverage.targets) if coverage else (None, None)
        return {
            "name": self.name,
            "state": self.state,
            "megabytes": round(self.megabytes),
            "memory_megabytes": listing and listing.memory_mb,
            "licence": listing and listing.licence,
            "sources": None if sides[0] is None else sorted(sides[0]),
            "targets": None if sides[1] is None else sorted(sides[1]),
        }


def overview(inventory: InstalledModels, pair: tuple[str, str] | None) -> list[ModelRow]:
    """A pair's models, best first. Without a pair, all of them, the installed ones first."""
    names = sorted({**catalogue(), **{each.name: each for each in inventory.models}}, key=rank)
    rows = [ModelRow(name, catalogue().get(name), inventory.get(name)) for name in names]
    if pair is None:
        return sorted(rows, key=lambda row: row.installed is None)
    covering = [row for row in rows if row.coverage and row.coverage.covers(*pair)]
    return sorted(covering, key=lambda row: bool(row.coverage and row.coverage.is_open))
