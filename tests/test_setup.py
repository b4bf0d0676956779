import runpy
import shutil
import subprocess
import sys
import tomllib
import zipfile
from types import SimpleNamespace

import pytest
from packaging.specifiers import SpecifierSet

import run


@pytest.mark.parametrize(
    ("platform", "cuda", "first"),
    [
        ("linux", 13, "torch===2.13.0"),
        ("linux", 12, "torch==2.13.0+cu126"),
        ("win32", 13, "torch==2.13.0+cu130"),
        ("linux", None, "torch==2.13.0+cpu"),
        ("darwin", None, "torch==2.13.0"),
    ],
)
def test_the_build_of_torch_follows_the_machine(platform, cuda, first):
    assert run.torch_sources("2.13.0", platform, cuda)[0][0] == first


@pytest.mark.skipif(run.os.name == "nt", reason="The stand-in is a shell script")
def test_the_drivers_cuda_version_is_read(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert run.driver_cuda_version() is None
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho '| Driver Version: 570.86   CUDA Version: 12.8 |'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert run.driver_cuda_version() == 12


@pytest.mark.parametrize(
    ("driver", "card", "cuda", "cause"),
    [
        (13, 8.9, 13, ""),
        (13, 7.5, 13, ""),
        (13, 7.0, 12, ""),
        (13, 6.1, 12, ""),
        (13, 5.2, 12, ""),
        (12, 8.6, 12, ""),
        (12, None, 12, ""),
        (None, None, None, ""),
        (12, 12.0, None, "runs CUDA 12, and torch needs 13"),
        (11, None, None, "runs CUDA 11, and torch needs 12"),
        (12, 3.5, None, "as old as this one"),
    ],
)
def test_the_cuda_build_runs_on_both_driver_and_card(capsys, driver, card, cuda, cause):
    assert run.usable_cuda_version(driver, card) == cuda
    said = capsys.readouterr().err
    assert cause in said if cause else not said


@pytest.mark.skipif(run.os.name == "nt", reason="The stand-in is a shell script")
@pytest.mark.parametrize(("report", "capability"), [("6.1\\n12.0", 12.0), ("Not a valid field", None)])
def test_the_best_cards_capability_is_read(tmp_path, monkeypatch, report, capability):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nprintf '{report}\\n'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert run.card_capability() == capability


@pytest.mark.parametrize(
    ("system", "processor", "version", "cause"),
    [
        ("linux", "x86_64", (2, 34), None),
        ("darwin", "arm64", (14, 0), None),
        ("win32", "amd64", (), None),
        ("linux", "x86_64", (2, 31), "glibc 2.34 or newer; this computer has 2.31"),
        ("linux", "aarch64", (2, 36), "glibc 2.39"),
        ("linux", "x86_64", (), "another C library"),
        ("darwin", "arm64", (13, 7), "macOS 14 or newer"),
        ("darwin", "x86_64", (15, 1), "Intel Macs"),
        ("win32", "arm64", (), "no build for arm64"),
    ],
)
def test_a_computer_without_the_wheels_is_told_why(system, processor, version, cause):
    obstacle = run.system_obstacle(system, processor, version)
    assert cause in obstacle if cause else obstacle is None


@pytest.mark.parametrize("version", [(3, 10), (3, 15)])
def test_an_unsupported_python_is_refused_before_anything_is_made(tmp_path, monkeypatch, version):
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "SCRIPTS", tmp_path / ".venv" / "bin")
    monkeypatch.setattr(run, "subprocess", None)
    monkeypatch.setattr(run, "sys", SimpleNamespace(**vars(run.sys) | {"version_info": version}))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14"):
        run.main([])
    assert not run.VENV.exists()


def test_pip_refuses_the_same_pythons():
    allowed = SpecifierSet(
        tomllib.loads((run.ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    )
    for minor in range(8, 20):
        is_refused = run.python_obstacle((3, minor), "cpython", free_threaded=False) is not None
        assert (f"3.{minor}.1" not in allowed) == is_refused


def test_an_install_from_source_names_an_unsupported_computer(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        runpy.run_path(str(run.ROOT / "setup.py"))


def test_a_wheel_built_from_the_source_archive_has_every_file(tmp_path):
    source = tmp_path / "source"
    for name in run.PACKAGES:
        shutil.copytree(run.ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    wanted = {f"beamscope/{path.relative_to(source).as_posix()}" for path in source.rglob("*.*")}
    for name in ("pyproject.toml", "setup.py", "MANIFEST.in", "run.py", "README.md"):
        shutil.copy(run.ROOT / name, source)

    def build(kind, folder):
        code = f"import setuptools.build_meta as backend; backend.build_{kind}({str(tmp_path)!r})"
        subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)

    build("sdist", source)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path / "unpacked")
    build("wheel", next((tmp_path / "unpacked").iterdir()))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
