"""Teaching a model."""

import sys
from collections.abc import Iterator
from contextlib import closing, suppress

import psutil

from beamscope.engine.training.teaching.naming import is_unfinished
from beamscope.engine.training.teaching.plan import TeachingEvent
from beamscope.engine.training.teaching.run import teaching
from beamscope.engine.worker.handlers.loading import check_loadable
from beamscope.engine.worker.messages import ModelChoice
from beamscope.engine.worker.requests import Teach
from beamscope.engine.worker.serving import HandlerContext


def teach(request: Teach, context: HandlerContext) -> Iterator[TeachingEvent]:
    plan, folder = request.plan, request.folder
    _give_way()
    check_loadable(ModelChoice(plan.model, plan.device, plan.precision), context)
    with closing(teaching(plan, folder, resume=is_unfinished(folder), finish=request.finish)) as events:
        for event in events:
            context.stop_if_superseded()
            yield event


def _give_way() -> None:
    """Teaching uses every core, at a low priority, so that the user's other work comes first."""
    with suppress(psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            psutil.Process().nice(10)
