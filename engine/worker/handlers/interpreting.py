"""Questions about the model behind a translation."""

import time
from collections.abc import Iterator

from beamscope.engine.findings import Finding
from beamscope.engine.interpret.answering import answer
from beamscope.engine.worker import requests
from beamscope.engine.worker.handlers.loading import job_for, questioned
from beamscope.engine.worker.serving import HandlerContext


def interpret(request: requests.Interpret, context: HandlerContext) -> Iterator[Finding]:
    def progress(done: int, total: int) -> None:
        context.stop_if_superseded()
        context.report(done, total)

    questioned[request.task.model] = time.monotonic()
    job = job_for(request.task, "full", context)
    yield answer(job, request.task.text, request.source_ids, request.question, progress)
