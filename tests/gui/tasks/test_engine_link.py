"""The link's side of the protocol, with a stand-in for the process."""

import pytest

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.worker.messages import Died, Done, Failure, ModelChoice, Result
from beamscope.engine.worker.requests import Load
from beamscope.gui.tasks import engine_link

LOAD = Load(ModelChoice("large"))


@pytest.fixture
def workers(qapp, monkeypatch):
    started = []

    class FakeWorker:
        def __init__(self, receive, runs_models):
            self.receive = receive
            started.append(self)

        def send(self, number, envelope):
            self.number, self.envelope = number, envelope

        def reply(self, *replies, number=None):
            for reply in replies:
                self.receive(number or self.number, reply)
            qapp.processEvents()

    monkeypatch.setattr(engine_link, "start_worker", FakeWorker)
    return started


@pytest.fixture
def link(workers):
    return engine_link.EngineLink(None, "Lost {model}.")


def test_only_the_newest_request_is_answered(link, workers):
    old, new = [], []
    link.run(LOAD, old.append, old.append)
    link.run(LOAD, new.append, new.append, lambda: new.append("done"))
    workers[0].reply(Result(1), Done(), number=1)
    assert link.busy
    workers[0].reply(Result(2), Done())
    assert (old, new, link.busy) == ([], [2, "done"], False)


def test_a_result_that_cannot_be_saved_stops_the_request(link, workers):
    def save(result):
        raise BeamscopeError("The disk is full.")

    heard = []
    link.run(LOAD, save, heard.append, lambda: heard.append("done"))
    workers[0].reply(Result(1), Result(2), Done())
    assert (heard, workers[0].envelope.request) == ([Failure("The disk is full.")], None)


def test_a_refused_model_is_insisted_on_by_its_remedy(link, workers):
    def run():
        link.run(LOAD, pytest.fail, lambda failure: None)

    run()
    assert not link.remedies(run)
    workers[0].reply(Failure("It needs more.", "too-large", "large"))
    link.remedies(run)["Load it anyway"]()
    assert workers[0].envelope.insisted == {"large"}


def test_a_death_is_told_once_and_the_next_request_starts_a_new_process(link, workers):
    failures, idle = [], []
    link.died_idle.connect(idle.append)
    link.run(LOAD, pytest.fail, failures.append)
    workers[0].reply(Died(-9))
    assert (failures, idle) == ([Failure("Lost large.", "died")], [])
    link.run(LOAD, pytest.fail, failures.append)
    workers[1].reply(Done(), Died(-9))
    assert (len(failures), len(idle)) == (1, 1)
