"""From a pair of texts to token ids, by the same way that a source takes when it is translated."""

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import SourceToken
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.scoring import prepare
from beamscope.engine.models.lora import UNTAUGHT, Encoded
from beamscope.engine.text.stand_ins import lost
from beamscope.engine.training.examples import Example

LONGEST = 256  # Tokens on a side. Memory grows with the square of it.
_MOST_UNKNOWN = 0.25  # The share of a side's characters that the model may lack.
_TOO_LONG = "too long for the model to learn"


def encode(job: Job, example: Example) -> Encoded | str:
    """The ids, or else the reason for leaving the pair out."""
    source, target, _ = example
    try:
        prompt, answer = prepare(job, source, target)
    except BeamscopeError:
        return _TOO_LONG
    if max(len(prompt.tokens), len(answer)) > LONGEST:
        return _TOO_LONG
    for text, tokens in ((source, prompt.tokens), (target, answer)):
        if sum(len(_lacking(text, token)) for token in tokens) > _MOST_UNKNOWN * len(text):
            return "with many characters that the model lacks"
    stand_ins = prompt.presentation.stand_ins
    if stand_ins and lost(job.model.family.shown_answer(prompt, target).text, stand_ins):
        # The model sees only a stand-in, so it would learn to make such a thing up.
        return "whose translation changes a placeholder, an address or a name in code"
    ids = [token.piece.id for token in answer]
    labels = [token.piece.id if _is_teachable(token, example) else UNTAUGHT for token in answer]
    if prompt.forced is not None:
        labels[0] = UNTAUGHT  # A search never lets the model choose it.
    return Encoded(prompt.ids, [prompt.start[-1], *ids[:-1]], labels)


def _is_teachable(token: SourceToken, example: Example) -> bool:
    """The unknown token is taught only for what can be restored: a letter, or a character of the source."""
    lacking = _lacking(example.target, token)
    return all(each.isalpha() or each in example.source for each in lacking)


def _lacking(text: str, token: SourceToken) -> str:
    """The characters that an unknown token stands for."""
    return text[slice(*token.span)].strip() if token.span and token.piece.kind == "unknown" else ""
