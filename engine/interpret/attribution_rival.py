"""The tokens of a word's rival."""

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.interpret.subject import Subject


def rival_tokens(subject: Subject, question: AttributionQuestion) -> tuple[int, ...]:
    if question.rival is None or question.word is None:
        return ()
    if not isinstance(question.rival, str):
        return question.rival
    lead = "a " if question.word else ""
    answer = subject.job.model.family.answer(subject.prompt, lead + question.rival.strip())
    ids = tuple(token.piece.id for token in answer if token.span and token.span[0] >= len(lead))
    if not ids:
        raise BeamscopeError("The rival is empty.")
    return ids


def spell_rival(subject: Subject, question: AttributionQuestion) -> str:
    if isinstance(question.rival, str):
        return question.rival.strip()
    pieces = map(subject.job.rules.piece, question.rival or ())
    return b"".join(piece.data for piece in pieces).decode(errors="replace").strip()
