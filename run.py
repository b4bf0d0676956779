"""Set Beamscope up in .venv and start it. Needs only Python's standard library.

python run.py                open the window
python run.py ARGUMENTS      run `beamscope ARGUMENTS`
python run.py test [...]     run the tests; further arguments go to pytest
python run.py lint           run ruff, mypy and the import contracts
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
CONSTRAINTS = ROOT / "constraints.txt"
PACKAGES = ("cli", "engine", "gui", "resources")
OLDEST_PYTHON = (3, 11)
TORCH_INDEX = "https://download.pytorch.org/whl/"


def driver_cuda_version() -> int | None:
    """The newest CUDA major version that the NVIDIA driver runs, or None without a working GPU."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return None
    report = subprocess.run([program], capture_output=True, text=True, errors="replace", check=False)
    found = re.search(r"CUDA[\w ]*Version: *(\d+)", report.stdout)
    return int(found[1]) if found and report.returncode == 0 else None


def torch_sources(version: str, platform: str, cuda: int | None) -> list[list[str]]:
    """Arguments to `pip install` that give the right build of torch, to be tried in order.

    PyPI has the CUDA 13 build for Linux and the CPU build for Windows and macOS.
    """
    if cuda is not None:
        if platform == "linux" and cuda >= 13:
            return [[f"torch==={version}"]]  # Three signs, or a "+cpu" wheel would match too.
        build = "cu130" if cuda >= 13 else "cu126"
        return [[f"torch=={version}+{build}", "--extra-index-url", TORCH_INDEX + build]]
    if platform != "linux":
        return [[f"torch=={version}"]]
    cpu = f"torch=={version}+cpu"
    return [
        [cpu, "--no-index", "--no-deps"],  # Already installed, or in one of pip's find-links folders.
        [cpu, "--extra-index-url", TORCH_INDEX + "cpu"],
        [f"torch=={version}"],
    ]


def pip_install(arguments: list[str]) -> bool:
    command = [PYTHON, "-m", "pip", "install", "--constraint", CONSTRAINTS.name, *arguments]
    errors = subprocess.DEVNULL if "--no-index" in arguments else None
    return subprocess.run(command, cwd=ROOT, stdout=sys.stderr, stderr=errors, check=False).returncode == 0


def prepare(extra: str) -> None:
    """Install the project with one optional extra, unless the environment is up to date."""
    inputs = CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    fingerprint = hashlib.sha256(inputs).hexdigest()
    stamp = VENV / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Setting Beamscope up in {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not shutil.which("pip", path=SCRIPTS) and subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not create .venv. On Debian or Ubuntu, run: sudo apt install python3-venv")
    (version,) = re.findall(r"^torch==(\S+)", CONSTRAINTS.read_text(), re.MULTILINE)
    sources = torch_sources(version, sys.platform, driver_cuda_version())
    project = ["--editable", f".[{extra}]" if extra else "."]
    if not (any(map(pip_install, sources)) and pip_install(project)):
        sys.exit("The installation failed; pip's message is above. Check the network, then run this again.")
    for done in (stamp, VENV / "installed-app"):
        done.write_text(fingerprint)


def lint() -> int:
    # mypy and import-linter cannot see through an editable install, so they get a folder of links.
    links = VENV / "links"
    (links / "beamscope").mkdir(parents=True, exist_ok=True)
    for name in PACKAGES:
        (links / "beamscope" / name).unlink(missing_ok=True)
        (links / "beamscope" / name).symlink_to(ROOT / name, target_is_directory=True)
    environment = {**os.environ, "MYPYPATH": str(links), "PYTHONPATH": str(links)}
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy", "-p", "beamscope", "-p", "benchmarks", "-m", "run"],
        ["lint-imports"],
    ]
    return max(subprocess.call([SCRIPTS / tool, *rest], cwd=ROOT, env=environment) for tool, *rest in checks)


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Beamscope needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        prepare("test")
        if arguments[1:]:
            return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
        # Two processes of one thread each: torch's threads spin while they wait for a busy core.
        command = [str(PYTHON), "-m", "pytest", "--numprocesses=2", "--dist=loadfile"]
        return subprocess.call(command, cwd=ROOT, env={**os.environ, "OMP_NUM_THREADS": "1"})
    if arguments == ["lint"]:
        prepare("lint")
        return lint()
    prepare("")
    command = [str(SCRIPTS / "beamscope"), *arguments]
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
