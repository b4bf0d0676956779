"""Work on text that needs no model."""

from collections.abc import Iterator

from beamscope.engine.text.identify import other_language
from beamscope.engine.worker.requests import IdentifyLanguage
from beamscope.engine.worker.serving import HandlerContext


def identify_language(request: IdentifyLanguage, context: HandlerContext) -> Iterator[str | None]:
    yield other_language(request.text, request.expected)
