"""How a child process is started.

Importing torch and transformers takes most of a model's start. Where it is safe, one server process
imports them once, and each child that runs a model is a fork of it.
"""

import multiprocessing
import os
import sys
from functools import cache
from importlib.util import find_spec
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from pathlib import Path


def process_type(*, runs_models: bool) -> type[BaseProcess]:
    """A fork's `start` waits until the server has finished its imports."""
    if runs_models and warm_up():
        return multiprocessing.get_context("forkserver").Process
    return multiprocessing.get_context("spawn").Process


def warm_up() -> bool:
    """Start the server without waiting for it, and say whether its forks can be used."""
    if not _can_fork() or _hub_settings() != _servers_hub_settings():
        return False
    forkserver.set_forkserver_preload(["beamscope.engine.worker.preload"])
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")  # Or it would import from the current folder first.
    forkserver.ensure_running()
    if not was_set:
        del os.environ["PYTHONSAFEPATH"]
    return True


@cache
def _can_fork() -> bool:
    """CUDA and macOS's frameworks do not survive a fork, and an import may touch them."""
    torch = find_spec("torch")
    if sys.platform != "linux" or torch is None or torch.origin is None:
        return False
    # Far quicker than importlib.metadata, which the window would wait for.
    return "+cpu" in Path(torch.origin).with_name("version.py").read_text("utf-8")


def _hub_settings() -> dict[str, str]:
    """huggingface_hub reads these as it is imported, so a fork would miss a later change."""
    return {name: value for name, value in os.environ.items() if name.startswith("HF_")}


_servers_hub_settings = cache(_hub_settings)
