"""Fixtures that skip slow work which other tests prove. A test module turns one on by importing it."""

import pytest

from beamscope.engine import translator
from beamscope.engine.inference import calibrating
from beamscope.engine.models import loading


@pytest.fixture(autouse=True)
def brief_calibration(monkeypatch):
    """A checkpoint still calibrates itself, on all sentences, but translates one of them and not twelve."""
    monkeypatch.setattr(calibrating, "_TRANSLATED", 1)


@pytest.fixture(autouse=True)
def t5_loaded_once(t5, monkeypatch):
    """Loading the starter model as the session has it gives the session's weights, with a new Translator."""
    load = loading.load_model

    def reuse(name, device, precision, progress=None):
        if (name, precision) == (t5.info.name, "exact") and device in ("auto", "cpu"):
            return translator.job_for(t5, "en", None, task="prompt").model
        return load(name, device, precision, progress)

    for module in (loading, translator):
        monkeypatch.setattr(module, "load_model", reuse)
