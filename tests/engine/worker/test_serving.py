from collections.abc import Iterator
from typing import get_args, get_type_hints

import pytest

from beamscope.engine.errors import BeamscopeError, DownloadError, MemoryExhaustedError
from beamscope.engine.worker import requests, serving
from beamscope.engine.worker.messages import Done, Envelope, ModelChoice, Progress, Result

KINDS = [each for each in vars(requests).values() if isinstance(each, type) and hasattr(each, "handler")]
LOAD = requests.Load(ModelChoice("nobody/nothing"))


@pytest.fixture
def serve(monkeypatch):
    def replies_of(handler, superseded_after=None):
        replies = []
        monkeypatch.setattr(serving, "handler_of", lambda kind: handler)
        serving.serve(Envelope(LOAD), replies.append, lambda: len(replies) == superseded_after)
        return replies

    return replies_of


def count(request, context):
    context.report(0, 2)
    yield from (1, 2)


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_handler_takes_its_request_and_yields_the_promised_type(kind):
    """mypy cannot follow a handler's name."""
    hints, (result,) = get_type_hints(serving.handler_of(kind)), get_args(kind.__orig_bases__[0])
    assert (hints["request"], hints["return"]) == (kind, Iterator[result])


def test_progress_and_results_come_in_order_and_then_done(serve):
    assert serve(count) == [Progress(0, 2), Result(1), Result(2), Done()]


def test_a_superseded_request_gets_no_further_reply(serve):
    assert serve(count, superseded_after=2) == [Progress(0, 2), Result(1)]


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (BeamscopeError, "input"),
        (DownloadError, "download"),
        (MemoryExhaustedError, "memory"),
        (KeyError, "bug"),
    ],
)
def test_an_exception_ends_the_results_with_a_failure(serve, error, kind):
    def fail(request, context):
        yield 1
        raise error("The cause.")

    result, failure = serve(fail)
    assert (result, failure.kind, failure.model) == (Result(1), kind, LOAD.model.name)
    assert "The cause" in failure.message


@pytest.mark.parametrize("asked", [LOAD, requests.ScoreFluency(LOAD.model, ("A text.",))])
def test_a_model_that_is_not_installed_is_named(asked):
    replies = []
    serving.serve(Envelope(asked), replies.append, lambda: False)
    assert [(each.kind, each.model) for each in replies] == [("not-installed", LOAD.model.name)]
