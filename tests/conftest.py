import multiprocessing
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from beamscope.gui.tasks.engine_link import EngineLink
from tests import leaks

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # Off screen, Qt does not ask Windows for its fonts.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--full", action="store_true", help="run the whole jobs and the stress test at full size"
    )


@pytest.fixture(autouse=True)
def no_leaked_thread(request):
    """tqdm's monitor never ends. A worker's threads end with its process, which is checked."""

    def find():
        new = set(threading.enumerate()) - before
        owners = {each: getattr(getattr(each, "_target", None) or each, "__module__", "") for each in new}
        return [
            each for each in new if not str(owners[each]).startswith(("tqdm.", "beamscope.engine.worker."))
        ]

    before = set(threading.enumerate())
    yield
    leaks.check(request, "thread", find, may_be_ending=True)


@pytest.fixture
def shared_processes():
    """A function that gives the ids of the engines of the windows that were open before the test.

    A shared window's timer may start one during any later test, even one that is not about the window.
    """
    windows = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    return lambda: {link.pid for each in windows if isValid(each) for link in each.findChildren(EngineLink)}


@pytest.fixture(autouse=True)
def no_leaked_process(request, shared_processes):
    def find():
        running = [each for each in multiprocessing.active_children() if each not in before]
        running += [each for each in started if each.poll() is None]
        return [each for each in running if each.pid not in shared_processes()]

    before, started = multiprocessing.active_children(), []
    with pytest.MonkeyPatch.context() as patch:
        leaks.record_instances(patch, subprocess.Popen, started.append)
        yield
    leaks.check(request, "process", find, may_be_ending=True)


@pytest.fixture(scope="session")
def full(request):
    return request.config.getoption("--full")


@pytest.fixture(scope="session", autouse=True)
def borrow(tmp_path_factory):
    """Tests get settings and a model cache of their own, and run in offline mode unless they start a hub.

    This links a model in from the user's cache, or gives the path of one of a model's files there.
    """
    from huggingface_hub import constants, hf_hub_download

    from beamscope.engine.models.installing import locate

    real, home = constants.HF_HUB_CACHE, tmp_path_factory.mktemp("home")
    is_user_offline = constants.HF_HUB_OFFLINE
    (home / "hub").mkdir()

    def link(name, file=None):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(constants, "HF_HUB_CACHE", real)
            patch.setattr(constants, "HF_HUB_OFFLINE", is_user_offline)
            if file:
                return hf_hub_download(name, file)
            repository = locate(name).parent.parent
        if not (home / "hub" / repository.name).exists():
            (home / "hub" / repository.name).symlink_to(repository, target_is_directory=True)
        return name

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        patch.setenv("HF_HUB_CACHE", str(home / "hub"))
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("BEAMSCOPE_CONFIG", str(home / "config"))
        yield link


@pytest.fixture(autouse=True)
def no_system_dictionaries(monkeypatch):
    """What this computer has installed must not change what a test finds."""
    monkeypatch.setattr("beamscope.engine.document.checks.dictionaries._PLACES", {"linux": ()})
    monkeypatch.delenv("DICPATH", raising=False)


@pytest.fixture
def config(tmp_path, monkeypatch):
    """A configuration folder for one test."""
    monkeypatch.setenv("BEAMSCOPE_CONFIG", str(tmp_path / "config"))
    return tmp_path / "config"


@pytest.fixture(scope="session")
def t5(borrow):
    """The starter model, with its real weights. The first run downloads it."""
    from beamscope.engine import Translator

    return Translator.load(borrow("google-t5/t5-small"), device="cpu")


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory):
    from tests.checkpoints import Checkpoints

    return Checkpoints(tmp_path_factory.mktemp("checkpoints"))


@pytest.fixture(scope="session")
def tiny_t5(checkpoints, tmp_path_factory):
    """A Marian model to serve as t5-small. It has the layers and heads that the shipped calibration names."""
    import transformers

    folder = shutil.copytree(checkpoints["marian-separate"], tmp_path_factory.mktemp("tiny") / "t5")
    config = transformers.AutoConfig.from_pretrained(folder, decoder_layers=6, decoder_attention_heads=8)
    model = transformers.MarianMTModel(config)
    model.generation_config = transformers.GenerationConfig.from_pretrained(folder)
    model.save_pretrained(folder)
    return folder


@pytest.fixture
def new_hub(t5, checkpoints, tiny_t5, config, tmp_path, monkeypatch):
    """A newcomer's empty cache, and a hub for this process and its children.

    Its OPUS-MT and t5-small are tiny Marian models. Only German to English has learnt anything.
    """
    from tests.hub_server import Hub, files_of

    hub = Hub(
        {
            "Helsinki-NLP/opus-mt-en-de": files_of(checkpoints["marian-separate"]),
            "Helsinki-NLP/opus-mt-de-en": files_of(checkpoints["de-en"]),
            "google-t5/t5-small": files_of(tiny_t5),
        }
    )
    hub.serve_this_process(monkeypatch, tmp_path)
    for name, value in hub.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    yield hub
    hub.close()


@pytest.fixture(scope="session")
def t5_oracle(t5):
    from tests.oracle import Oracle

    return Oracle(t5.info.name)


@pytest.fixture(scope="session")
def data():
    """Public test sets, which are not part of the repository. docs/testing.md lists them."""
    folder = Path(os.environ.get("BEAMSCOPE_TEST_DATA", "/nowhere"))
    if not folder.is_dir():
        pytest.skip("BEAMSCOPE_TEST_DATA names no folder")
    return folder.resolve()


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent / "fixtures"


@pytest.fixture
def german_dictionary(tmp_path):
    """A folder with a Hunspell dictionary of a few words. Those marked N may end in n."""
    words = ["die", "ist", "offen", "rot", "Tür/N", "Türe/N", "Garten", "Hütte/N", "usw.", "und", "Zeitung"]
    (folder := tmp_path / "dictionaries").mkdir()
    (folder / "de_DE.aff").write_text("SET ISO8859-1\nWORDCHARS .\nSFX N Y 1\nSFX N 0 n e\n", "latin-1")
    (folder / "de_DE.dic").write_text("\n".join([str(len(words)), *words, ""]), "latin-1")
    return folder
