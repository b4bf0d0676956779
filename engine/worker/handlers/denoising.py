"""Reconstructing corrupted texts."""

from collections.abc import Iterator

from beamscope.engine.analysis.reconstruction import Reconstruction
from beamscope.engine.inference.reconstructing import reconstruct
from beamscope.engine.worker.handlers.loading import translation_model
from beamscope.engine.worker.requests import Reconstruct
from beamscope.engine.worker.serving import HandlerContext


def reconstruct_each(request: Reconstruct, context: HandlerContext) -> Iterator[Reconstruction]:
    model = translation_model(request.model, context).model
    for corrupted in request.corrupted:
        yield reconstruct(model, request.original, corrupted, context.is_superseded)
