"""From a prefix and terms, as typed, to a model's own tokens."""

from dataclasses import replace
from itertools import groupby, product

from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import SourceToken
from beamscope.engine.models.lexicon import UNKNOWN_LETTER, Route
from beamscope.engine.models.loading import Model
from beamscope.engine.models.protocol import Prompt, Rules
from beamscope.engine.search.steering import Beginning, Requirement, Steering
from beamscope.engine.text.gaps import UNKNOWN_MARK, unaccented
from beamscope.engine.text.stand_ins import Presentation
from beamscope.engine.text.terms import Term

_LOOSE = 6  # At most this many tokens of a prefix's last word are left for the model to spell.
_UNWRITABLE = "\U000f0000"  # Tokenizers read the unknown mark itself as two question marks.


def check_terms(decoding: Decoding) -> None:
    for banned, required in product(map(Term, decoding.ban), map(Term, decoding.require)):
        if banned.is_settled_in(f"{required.text} " if required.ends_word else required.text):
            raise BeamscopeError(f"“{required.typed}” cannot be required while “{banned.typed}” is banned.")


def unwritable(model: Model, prompt: Prompt, prefix: str) -> tuple[str, ...]:
    """The characters that a prefix's unknown tokens stand for, in the prefix as the model is shown it."""
    prefix, prompt = (
        model.family.shown_answer(prompt, prefix).text,
        replace(prompt, presentation=Presentation()),
    )
    unknown = (token.span for token in tokenise(model, prompt, prefix) if token.piece.kind == "unknown")
    return tuple(prefix[slice(*span)] if span else "" for span in unknown)


def accented_terms(model: Model, prompt: Prompt, decoding: Decoding) -> tuple[str, ...]:
    """The required terms that the model cannot write, and that the source has without accents, as Lodz.

    The model copies those from the source. Made to write its unknown token for them, it loses its way.
    """
    texts = (Term(each).text for each in decoding.require)
    lacking = (text for text in texts if not all(map(model.family.vocabulary.writes, text)))
    return tuple(
        text for text in lacking if unaccented(text) != text and Term(unaccented(text)).is_in(prompt.plain)
    )


def steering_for(model: Model, prompt: Prompt, decoding: Decoding, rules: Rules) -> Steering | None:
    if not (decoding.prefix or decoding.prefix_tokens or decoding.require or decoding.ban):
        return None
    beginning = _beginning(model, prompt, decoding)
    if len(beginning.tokens) >= (decoding.max_length or 0):
        raise BeamscopeError(
            f"The given beginning has {len(beginning.tokens):,} tokens, and the longest output is "
            f"{decoding.max_length:,}. Raise that limit."
        )
    plain = accented_terms(model, prompt, decoding)
    terms = (t.respelt(unaccented(t.text)) if t.text in plain else t for t in map(Term, decoding.require))
    required = [_requirement(model, term) for term in terms if _has_a_hold(model, prompt, term)]
    required = [each for each in required if each.routes]
    banned = [_as_written(model, Term(term)) for term in decoding.ban]
    return Steering(model.lexicon, len(prompt.start), rules.end, beginning, banned, required)


def _beginning(model: Model, prompt: Prompt, decoding: Decoding) -> Beginning:
    if decoding.prefix_tokens:
        if max(decoding.prefix_tokens) >= model.outputs:
            raise BeamscopeError(f"{model.info.name} has no token {max(decoding.prefix_tokens)}.")
        return Beginning(decoding.prefix_tokens, ends=decoding.end_after_prefix)
    prefix = decoding.prefix
    if not prefix.strip():
        return Beginning()
    pieces = [token.piece for token in tokenise(model, prompt, prefix)]
    if decoding.end_after_prefix:
        return Beginning(tuple(piece.id for piece in pieces), ends=True)
    is_whole, firm = prefix[-1].isspace(), len(pieces)
    while not is_whole and firm > max(len(pieces) - _LOOSE, 0) and pieces[firm - 1].kind == "text":
        firm -= 1
        if pieces[firm].data[:1].isspace():
            break
    data = b"".join(piece.data for piece in pieces[firm:]) + (b" " if is_whole else b"")
    rest = Route(model.lexicon, data, pieces[firm:]) if data else None
    return Beginning(tuple(piece.id for piece in pieces[:firm]), rest)


def tokenise(model: Model, prompt: Prompt, prefix: str) -> list[SourceToken]:
    """The tokens that the model would write for `prefix`. UNKNOWN_MARK becomes the unknown token."""
    return model.family.answer(prompt, prefix.replace(UNKNOWN_MARK, _UNWRITABLE)) if prefix else []


def _has_a_hold(model: Model, prompt: Prompt, term: Term) -> bool:
    """Whether the model can write part of a term, finds it in the source, or writes letters of its script.

    Forcing any other term would force a lone unknown token, which makes a model loop.
    """
    writes, first = model.family.vocabulary.writes, ord(term.text[0])
    if term.text in prompt.plain or any(map(writes, term.text.replace(" ", ""))):
        return True
    nearby = map(chr, range(first - first % 256, first - first % 256 + 256))  # Of the same script, mostly.
    return term.text[0].isalpha() and any(c.isalpha() and writes(c) for c in nearby)


def _as_written(model: Model, term: Term) -> Term:
    """The term with the unknown token for the characters that the model lacks, if it has any such."""
    writes = model.family.vocabulary.writes
    masked = [
        "".join("".join(run) if known else UNKNOWN_LETTER for known, run in groupby(spelling, writes))
        for spelling in term.spellings()
    ]
    text = min(masked, key=lambda each: each.count(UNKNOWN_LETTER))
    if UNKNOWN_LETTER not in text:
        return term
    written = term.respelt(text)
    written.starts_word, written.ends_word = term.starts_word, term.ends_word  # Not so in Chinese.
    return written


def _requirement(model: Model, term: Term) -> Requirement:
    """A required term with its tokenisations (routes). There are none if the model cannot write it."""
    routes, written = [], _as_written(model, term)
    for spelling in written.spellings():
        text = f" {spelling}" if written.starts_word else spelling
        located = model.family.vocabulary.encode_output(text.replace(UNKNOWN_LETTER, _UNWRITABLE))
        pieces = [each.piece for each in located]
        lacking = [piece.kind for piece in pieces if piece.kind != "text"]
        if lacking == ["unknown"] * text.count(UNKNOWN_LETTER):
            routes.append(Route(model.lexicon, text.encode(), pieces, ends_word=written.ends_word))
    return Requirement(written, tuple(routes))
