import subprocess
import sys
import time
from queue import SimpleQueue

import psutil
import pytest

from beamscope.engine import Decoding, Trace
from beamscope.engine.worker import client, messages, requests
from beamscope.engine.worker.client import Worker
from tests.processes import survivors

PARENT = """
import time
from beamscope.engine.worker import client, messages, requests
worker = client.Worker(lambda _, reply: print(type(reply).__name__, flush=True), runs_models={forked})
worker.send(1, messages.Envelope(requests.Load(messages.ModelChoice("google-t5/t5-small", "cpu"))))
print("Sent", flush=True)
time.sleep(100)
"""


@pytest.mark.parametrize(
    ("moment", "forked"), [("starting", False), ("importing", False), ("importing", True), ("Loading", True)]
)
def test_every_process_follows_a_killed_parent(t5, moment, forked, tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('The current folder is no place for code.')")
    command = [sys.executable, "-P", "-c", PARENT.format(forked=forked)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=tmp_path) as parent:
        assert parent.stdout.readline().strip() == "Sent"
        if moment == "Loading":
            assert parent.stdout.readline().strip() == "Loading"
        time.sleep({"starting": 0.2, "importing": 1.5, "Loading": 0}[moment])
        family = psutil.Process(parent.pid).children(recursive=True)
        assert len(survivors(family, 0)) >= 2  # multiprocessing's resource tracker is one.
        parent.kill()
    assert not survivors(family, 30)


def test_the_child_streams_the_same_trace_and_sends_failures_as_text(t5):
    replies = SimpleQueue()
    worker = Worker(lambda number, reply: replies.put(reply), runs_models=True)
    model = messages.ModelChoice(t5.info.name, "cpu")
    try:
        worker.send(
            1, messages.Envelope(requests.Decode(messages.Task(model, "Hello.", "en", "es", Decoding())))
        )
        assert isinstance(replies.get(timeout=120), messages.Loading)
        assert isinstance(replies.get(timeout=120), messages.Loaded)
        assert "does not translate English to Spanish" in replies.get(timeout=120).message
        worker.send(
            2, messages.Envelope(requests.Decode(messages.Task(model, "Hello.", "en", "de", Decoding())))
        )
        trace = Trace(replies.get(timeout=60).value)
        while not trace.finished:
            trace.add(replies.get(timeout=60).value)
    finally:
        worker.close()
        worker.wait()
    assert trace == t5.translate("Hello.", target="de")


def test_a_spare_child_that_dies_unused_is_reported_to_whoever_takes_it(t5):
    client.start_spare()
    spare, replies = client._spare[-1][0], SimpleQueue()
    while spare.pid is None:
        time.sleep(0.01)
    psutil.Process(spare.pid).kill()
    assert client.start_worker(lambda _, reply: replies.put(reply), runs_models=True) is spare
    assert isinstance(replies.get(timeout=30), messages.Died)
    assert not client._spare
