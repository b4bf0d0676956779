"""The models that Beamscope can recommend, best first."""

import csv
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from beamscope.engine.registry.info import Coverage

_RUNTIME_MB = 500  # Python, torch and a search.
_LARGEST_DEFAULT_MB = 600
_PERMISSIVE = {"Apache-2.0", "CC-BY-4.0", "MIT"}


@dataclass(frozen=True)
class Listing:
    name: str
    family: str
    coverage: Coverage
    download_mb: int
    parameters_m: int
    licence: str
    rank: int  # Lower is better.
    reads: frozenset[str] = frozenset()  # The languages whose text it can judge, as a language model.
    auxiliary: bool = False  # It helps to judge translations, and makes none.

    @property
    def memory_mb(self) -> int:
        """Four bytes a parameter."""
        return 4 * self.parameters_m + _RUNTIME_MB

    @property
    def non_commercial(self) -> bool:
        return "-NC" in self.licence

    @property
    def terms(self) -> str:
        return f"Non-commercial only ({self.licence})" if self.non_commercial else self.licence

    @property
    def may_be_default(self) -> bool:
        """Whether it may be downloaded unasked: it is made for its languages, small, and free for any use."""
        is_permissive = set(self.licence.split(" or ")) <= _PERMISSIVE
        return is_permissive and self.download_mb <= _LARGEST_DEFAULT_MB and not self.coverage.is_open

    def describe(self) -> str:
        """Its name, with the size and terms of its download."""
        return f"{self.name} ({size_text(self.download_mb)}; {self.terms})"


def listed(name: str) -> Listing | None:
    return catalogue().get(name)


def is_auxiliary(name: str) -> bool:
    return (listing := listed(name)) is not None and listing.auxiliary


def recommendations(source: str, target: str) -> list[Listing]:
    return [each for each in catalogue().values() if each.coverage.covers(source, target)]


@cache
def catalogue_languages() -> frozenset[str]:
    sides = (side for each in catalogue().values() for side in (each.coverage.sources, each.coverage.targets))
    return frozenset(code for side in sides for code in side or ())


@cache
def catalogue() -> dict[str, Listing]:
    folder = resources.files("beamscope.resources")
    settings = tomllib.loads((folder / "catalogue.toml").read_text("utf-8"))
    entries = settings["model"]
    for row in csv.DictReader((folder / "opus-mt.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        is_group = len(f"{row['sources']} {row['targets']}".split()) > 3
        series = settings["opus-mt"]["big" if "-tc-big-" in row["id"] else "base"]
        entry = series | {key: value for key, value in row.items() if value}
        entries.append(entry | {"rank": settings["opus-mt"]["group_rank"]} if is_group else entry)
    listings = sorted(
        (_listing(entry, settings["languages"]) for entry in entries), key=lambda each: each.rank
    )
    return {each.name: each for each in listings}


def _listing(entry: dict[str, Any], named_sets: dict[str, str]) -> Listing:
    sources, targets = (
        None if codes == "any" else frozenset(named_sets.get(codes, codes).split())
        for codes in (entry["sources"], entry["targets"])
    )
    return Listing(
        entry["id"],
        entry["family"],
        Coverage(sources, targets),
        entry["download_mb"],
        entry["parameters_m"],
        entry["licence"],
        entry["rank"],
        frozenset(named_sets.get(reads := entry.get("reads", ""), reads).split()),
        entry.get("auxiliary", False),
    )


def size_text(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes:.0f} MB"
