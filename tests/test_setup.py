import tomllib

import pytest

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


def test_the_wheel_lists_every_package_and_resource():
    settings = tomllib.loads((run.ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    folders = {path.parent for name in run.PACKAGES for path in (run.ROOT / name).rglob("*.py")}
    folders |= {path for path in (run.ROOT / "resources").glob("[!_]*") if path.is_dir()}
    assert {".".join(("beamscope", *each.relative_to(run.ROOT).parts)) for each in folders} == set(
        settings["packages"]
    )
    patterns = ["*.py", "*.pyc", *settings["package-data"]["beamscope.resources"]]
    files = (path for path in (run.ROOT / "resources").rglob("*") if path.is_file())
    assert all(any(map(path.match, patterns)) for path in files)
