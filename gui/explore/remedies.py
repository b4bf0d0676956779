"""What the banners say, and the buttons that go with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from PySide6.QtGui import QAction

from beamscope.engine import languages
from beamscope.engine.ablation import describe
from beamscope.engine.registry.catalogue import Listing, listed, recommendations, size_text
from beamscope.engine.registry.info import NO_PAIR
from beamscope.engine.text.identify import mismatch_hint
from beamscope.engine.tracefile import Role
from beamscope.gui.models.library import short_name
from beamscope.gui.session.session import Session
from beamscope.gui.widgets.banner import Remedies


class Controls(Protocol):
    """What the banners' buttons can do in Explore."""

    @property
    def session(self) -> Session: ...

    @property
    def translate(self) -> QAction: ...

    def change(self, **changes: Any) -> None: ...

    def change_languages(self, **changes: Any) -> None: ...

    def use_model(self, role: Role, model: str) -> None: ...

    def get_model(self, role: Role, model: str) -> None: ...

    def manage_models(self, role: Role) -> None: ...


def problem_banner(explore: Controls) -> tuple[str, Remedies]:
    session = explore.session
    problem, setup = session.problem, session.setup
    offered: dict[str, Callable[[], object]] = {}
    if problem is None:
        return "", offered
    if problem.kind == "download":
        offered["Retry"] = (
            session.resume if setup.awaits_default else partial(session.download, problem.model)
        )
    elif problem.kind == "not-installed":
        listing = listed(problem.model)
        offered[_get(listing) if listing else "Download"] = partial(session.download, problem.model)
    elif problem.kind == "too-large":
        offered["Load it anyway"] = partial(session.insist, problem.model)
    elif session.steer().require and setup.decoding.strategy != "beam":
        offered["Use beam search"] = partial(
            explore.change, decoding=replace(setup.decoding, strategy="beam")
        )
    elif problem.kind in ("died", "bug", "memory"):
        offered["Try again"] = session.resume
    if problem.role and problem.kind in ("pair", "download", "not-installed", "too-large"):
        offered |= _other_models(explore, problem.role, problem.model, recommend=problem.kind == "pair")
    on_accelerator = (session.info.device if session.info else setup.device) != "cpu"
    if on_accelerator and (
        problem.kind == "memory" or "GPU memory" in problem.message or " device " in problem.message
    ):
        offered["Use the CPU"] = partial(explore.change, device="cpu")
    return problem.message, offered


def notice_banner(explore: Controls) -> tuple[str, Remedies]:
    session, setup = explore.session, explore.session.setup
    if session.trace and (off := session.trace.signature.decoding.heads_off):
        message = (
            f"{session.recording} was recorded with heads off: {describe(off)}. Live runs use every head."
        )
        return message, {"Run it with every head": explore.translate.trigger}
    if session.recording:
        message = f"{session.recording} is a recording. Type your own text, or run it again, to decode live."
        return message, {"Run it live": explore.translate.trigger}
    if session.problem:
        return "", {}
    if found := session.suspected_language:
        target = setup.source if found == setup.target else setup.target
        switch = partial(explore.change_languages, source=found, target=target)
        return mismatch_hint(found, setup.source), {f"Translate from {languages.name(found)}": switch}
    if setup.back and setup.task == "translate" and Role.BACK not in session.legs:
        best = _recommended(setup.target, setup.source)
        there, back = languages.name(setup.target), languages.name(setup.source)
        message = f"No installed model translates {there} back to {back}."
        return message, {_get(best): partial(session.library.downloads.start, best.name)} if best else {}
    infos = (session.infos.get(setup.choice(leg.model)) for leg in session.legs.values())
    notes = dict.fromkeys(note for info in infos if info for note in info.notes)
    return " ".join(note for note in notes if setup.task == "translate" or "any pair" not in note), {}


def _other_models(explore: Controls, role: Role, model: str, *, recommend: bool) -> Remedies:
    session, library = explore.session, explore.session.library
    pair = session.legs[role].source, session.legs[role].target
    offered: dict[str, Callable[[], object]] = {}
    if library.coverage(model) == NO_PAIR:
        offered["Give it the text as a prompt"] = partial(explore.change, task="prompt")
    if recommend and not library.inventory.covering(*pair) and (best := _recommended(*pair)):
        offered[_get(best)] = partial(explore.get_model, role, best.name)
    for name in [name for name in library.inventory.accepting(*pair) if name != model][:1]:
        offered[f"Use {short_name(name)}"] = partial(explore.use_model, role, name)
    if session.via is None and not library.inventory.covering(*pair) and pair[0] != pair[1]:
        via = (library.inventory.pivot(*pair) or ("en",))[0]
        if via not in pair:
            offered[f"Go through {languages.name(via)}"] = partial(explore.change_languages, via=via)
    offered["Models…"] = partial(explore.manage_models, role)
    return offered


def _recommended(source: str, target: str) -> Listing | None:
    return next((each for each in recommendations(source, target) if not each.coverage.is_open), None)


def _get(listing: Listing) -> str:
    terms = ", non-commercial" if listing.non_commercial else ""
    return f"Get {short_name(listing.name)} ({size_text(listing.download_mb)}{terms})"
