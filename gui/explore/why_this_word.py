"""The ways to the Evidence panel: from a word, from a verdict, and from another workspace."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject

from beamscope.engine.analysis.attribution import summary, token_at, where_it_loses
from beamscope.engine.analysis.units import Branch
from beamscope.engine.findings import Attribution
from beamscope.gui.explore.steering.why_not import WhyNot
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.actions import Action


@dataclass
class _Visit:
    """Another workspace's question about a word of a given translation."""

    translation: str
    position: int
    keep: Callable[[str], object] | None
    word: tuple[object, int] | None = None  # Once it is on show: the trace, and the word's first node.
    kept: str = ""


class WhyThisWord(QObject):
    def __init__(self, inspection: Inspection, why_not: WhyNot, show_panel: Callable[[], object]) -> None:
        super().__init__(inspection)
        self._inspection, self._why_not, self._show_panel = inspection, why_not, show_panel
        self._visit: _Visit | None = None
        self.action = Action(self, "Why &this word?", show_panel, keys="F4")
        inspection.rival_chosen.connect(show_panel)
        inspection.changed.connect(self._keep)
        why_not.changed.connect(self._arrive)

    def go_to_loss(self) -> None:
        """After a model error, show the first word at which the given translation loses."""
        trace, explanation = self._inspection.trace, self._why_not.explanation
        if trace and explanation:
            self._inspection.show_given(explanation.node)
            if loss := where_it_loses(Branch(trace, explanation.node), Branch(trace, trace.best.node)):
                self._inspection.choose_token(loss[0].id)
                self._inspection.set_rival(loss[1])
            self._show_panel()

    def visit(self, translation: str, position: int, keep: Callable[[str], object] | None) -> None:
        """Once "why not this?" has followed the translation, show the evidence for its word at `position`.

        `keep` is told what is found for that word, again after each change of method or rival.
        """
        self._visit = _Visit(translation, position, keep)
        self._show_panel()
        self._arrive()

    def _arrive(self) -> None:
        visit, trace, explanation = self._visit, self._inspection.trace, self._why_not.explanation
        if visit and self._why_not.translation != visit.translation.strip():
            self._visit = None
        elif visit and visit.word is None and trace and explanation:
            node = token_at(Branch(trace, explanation.node), visit.translation, visit.position)
            visit.word = trace, node.id
            self._inspection.choose_token(node.id)

    def _keep(self) -> None:
        visit, inspection = self._visit, self._inspection
        branch, asked = inspection.branch if visit else None, inspection.asked_words() if visit else None
        if not (visit and visit.keep and branch and asked and asked.question.word is not None):
            return
        first = branch.nodes[asked.target[-1].tokens[0]]
        found = branch.trace.findings.get(inspection.attribution_question(asked))
        if visit.word == (branch.trace, first.id) and isinstance(found, Attribution):
            evidence = next(each for each in found.words if each.index == asked.question.word)
            if (text := summary(asked, found, evidence, branch.trace.signature.model)) != visit.kept:
                visit.kept = text
                visit.keep(text)
