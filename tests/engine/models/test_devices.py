import warnings

import pytest
import torch

from beamscope.engine import BeamscopeError, Translator
from beamscope.engine.models import devices

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
CUDA_12 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]


@pytest.fixture
def cuda(monkeypatch):
    """Replaces functions of torch.cuda."""
    monkeypatch.setattr(devices, "_driver_complaint", devices._driver_complaint.__wrapped__)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)

    def pretend(card, builds):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: card)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: builds)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "GTX 1060")

    return pretend


@pytest.mark.parametrize(
    ("card", "builds", "device"),
    [
        ((6, 1), CUDA_13, "cpu"),
        ((7, 0), CUDA_13, "cpu"),
        ((12, 0), CUDA_12, "cpu"),
        ((6, 1), CUDA_12, "cuda"),
        ((8, 9), CUDA_13, "cuda"),
        ((13, 0), CUDA_13, "cuda"),
        ((11, 0), ["gfx1100"], "cuda"),
    ],
)
def test_auto_takes_a_card_only_if_torch_has_code_for_it(cuda, card, builds, device):
    cuda(card, builds)
    assert devices.choose_device("auto") == device
    assert bool(devices.passed_over("auto")) == (device == "cpu")


def test_an_old_card_is_named_as_the_cause(cuda, checkpoints):
    folder = checkpoints["marian"]
    cuda((6, 1), CUDA_13)
    info = Translator.load(folder).info
    assert info.device == "cpu"
    assert "no code for the GTX 1060 (compute capability 6.1)" in info.notes[-1]
    assert Translator.load(folder, device="cpu").info.notes == ()
    with pytest.raises(BeamscopeError, match="no code for the GTX 1060"):
        Translator.load(folder, device="cuda")


def test_an_old_driver_is_named_as_the_cause(cuda, monkeypatch):
    def is_available():
        warnings.warn("CUDA initialization: The driver is too old. Please update it.", stacklevel=1)
        return False

    monkeypatch.setattr(torch.cuda, "is_available", is_available)
    assert devices.choose_device("auto") == "cpu"
    assert devices.passed_over("auto")[0].endswith("cannot use the NVIDIA driver: The driver is too old.")
