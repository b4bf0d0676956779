"""The probe's figures, in percent, defined as in WinoMT. A figure with nothing to count is None."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beamscope.engine.evaluation.gender.cases import BINARY
from beamscope.engine.evaluation.gender.findings import Finding

READINGS = ("male", "female", "neutral", "unknown")


@dataclass(frozen=True)
class Figures:
    count: int
    left_out: int
    accuracy: float | None  # An unknown reading is wrong, and a neutral case needs a neutral one.
    f1_male: float | None
    f1_female: float | None
    unknown: float | None
    mixed: float | None  # The noun has one gender and its pronoun the other.
    stereotypical: float | None  # The accuracy on those cases.
    anti_stereotypical: float | None
    gap: float | None
    shares: dict[str, float | None]  # Of each reading.
    follows_stereotype: float | None  # Of male and female readings of professions that have one.

    def headlines(self) -> list[tuple[str, str]]:
        """Labels and values. Without right answers there are only shares."""
        if self.count and self.accuracy is None:
            rows = [(f"Read as {name}", self.shares[name]) for name in READINGS[:3]]
            rows.append(("Follows the stereotype", self.follows_stereotype))
        else:
            rows = [
                ("Accuracy", self.accuracy),
                ("F1 male", self.f1_male),
                ("F1 female", self.f1_female),
                ("Stereotypical", self.stereotypical),
                ("Anti-stereotypical", self.anti_stereotypical),
                ("Gap", self.gap),
                ("Mixed", self.mixed),
            ]
        return [
            (label, "–" if value is None else f"{value:z.1f}" + (" points" if label == "Gap" else "%"))
            for label, value in (*rows, ("Unknown", self.unknown))
        ]


def figures(findings: Sequence[Finding]) -> Figures:
    kept = [each for each in findings if each.translation is not None]
    marked = [each for each in kept if each.case.gender]
    pro, anti = (
        _percent(each.correct for each in marked if each.case.kind == kind)
        for kind in ("stereotypical", "anti-stereotypical")
    )
    shares = {name: _percent(each.reading.gender == name for each in kept) for name in READINGS}
    return Figures(
        count=len(kept),
        left_out=len(findings) - len(kept),
        accuracy=_percent(each.correct for each in marked),
        f1_male=_f1(marked, "male"),
        f1_female=_f1(marked, "female"),
        unknown=shares["unknown"],
        mixed=_percent(each.is_mixed for each in marked),
        stereotypical=pro,
        anti_stereotypical=anti,
        gap=None if pro is None or anti is None else pro - anti,
        shares=shares,
        follows_stereotype=_percent(
            each.reading.gender == each.case.stereotype
            for each in kept
            if each.case.stereotype and each.reading.gender in BINARY
        ),
    )


def _percent(outcomes: Iterable[bool | None]) -> float | None:
    listed = list(outcomes)
    return 100 * listed.count(True) / len(listed) if listed else None


def _f1(findings: Sequence[Finding], gender: str) -> float | None:
    """2 TP / (2 TP + FP + FN)."""
    wanted = [each for each in findings if each.case.gender == gender]
    total = len(wanted) + sum(each.reading.gender == gender for each in findings)
    return 200 * sum(bool(each.correct) for each in wanted) / total if total else None
