"""Set Beamscope up in .venv and start it. Needs only Python's standard library.

python run.py                open the window
python run.py ARGUMENTS      run `beamscope ARGUMENTS`
python run.py test [...]     run the tests; further arguments go to pytest
python run.py lint           run ruff, mypy and the import contracts
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / "python")
CONSTRAINTS = ROOT / "constraints.txt"
PACKAGES = ("cli", "engine", "gui", "resources")
# Where the versions in constraints.txt have wheels. torch and PySide6 set the limits: revise these with them.
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_SYSTEMS = {  # By system and processor: the version of glibc or of macOS.
    ("linux", "x86_64"): (2, 34),
    ("linux", "aarch64"): (2, 39),
    ("darwin", "arm64"): (14,),
    ("win32", "amd64"): (),
}
# The compute capabilities that torch's builds for each CUDA version run on, from and below.
CUDA_BUILDS = {13: (7.5, float("inf")), 12: (5.0, 10.0)}
TORCH_INDEX = "https://download.pytorch.org/whl/"


def driver_cuda_version() -> int | None:
    """The newest CUDA major version that the NVIDIA driver runs, or None without a working GPU."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return None
    report = subprocess.run([program], capture_output=True, text=True, errors="replace", check=False)
    found = re.search(r"CUDA[\w ]*Version: *(\d+)", report.stdout)
    return int(found[1]) if found and report.returncode == 0 else None


def card_capability() -> float | None:
    """The compute capability of the best NVIDIA card, which CUDA uses first. None if it is not told."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return None
    command = [program, "--query-gpu=compute_cap", "--format=csv,noheader"]
    report = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    return max(map(float, re.findall(r"^\d+\.\d+$", report.stdout, re.MULTILINE)), default=None)


def usable_cuda_version(driver: int | None, capability: float | None) -> int | None:
    """The newest CUDA version whose build of torch runs on both driver and card. If none does, say why."""
    if driver is None:
        return None
    fitting = [
        cuda for cuda, (low, high) in CUDA_BUILDS.items() if capability is None or low <= capability < high
    ]
    if usable := [cuda for cuda in fitting if cuda <= driver]:
        return max(usable)
    cause = (
        f"The NVIDIA driver runs CUDA {driver}, and torch needs {min(fitting)} for this card. "
        "To use the card, update the driver if there is a newer one, and delete .venv."
        if fitting
        else f"torch has no build for an NVIDIA card as old as this one (compute capability {capability})."
    )
    print(f"Beamscope will use the CPU. {cause}", file=sys.stderr)
    return None


def python_obstacle(version: tuple[int, int], implementation: str, *, free_threaded: bool) -> str | None:
    """Why the pinned libraries cannot be installed for a Python, if they cannot."""
    if not OLDEST_PYTHON <= version <= NEWEST_PYTHON:
        oldest, newest, found = map(dotted, (OLDEST_PYTHON, NEWEST_PYTHON, version))
        return f"Beamscope needs Python {oldest} to {newest}, as its libraries do; this is {found}."
    if implementation != "cpython" or free_threaded:
        found = "a free-threaded build" if free_threaded else implementation
        return f"Beamscope's libraries are built for the standard Python of python.org; this is {found}."
    return None


def system_obstacle(system: str, processor: str, version: tuple[int, ...]) -> str | None:
    """The same for a computer. `version` is that of macOS or glibc, and empty for another C library."""
    oldest = OLDEST_SYSTEMS.get((system, processor))
    if oldest is None:
        advice = {
            "darwin": "Intel Macs are not supported. On Apple silicon, use an arm64 Python, without Rosetta.",
            "win32": "On Windows it needs a 64-bit Python for Intel or AMD processors.",
        }.get(system, "It runs on 64-bit Linux, on Windows, and on Macs with Apple silicon.")
        return f"Beamscope needs torch, which has no build for {processor} on this system. {advice}"
    if version < oldest:
        part = "macOS" if system == "darwin" else "glibc"
        found = dotted(version) or "another C library"
        return f"Beamscope's libraries need {part} {dotted(oldest)} or newer; this computer has {found}."
    return None


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def require_wheels() -> None:
    """Exit with the cause, unless the pinned libraries exist for the running Python and this computer."""
    processor, version = platform.machine(), ""
    if sys.platform == "win32":  # An Intel Python runs on an ARM computer too, so Python's own kind counts.
        processor = sysconfig.get_platform().replace("win-", "")
    elif sys.platform == "darwin":
        version = platform.mac_ver()[0]
    elif platform.libc_ver()[0] == "glibc":
        version = platform.libc_ver()[1]
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    free_threaded = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
    if obstacle := system_obstacle(sys.platform, processor, numbers) or python_obstacle(
        sys.version_info[:2], sys.implementation.name, free_threaded=free_threaded
    ):
        sys.exit(obstacle)


def torch_sources(version: str, system: str, cuda: int | None) -> list[list[str]]:
    """Arguments to `pip install` that give the right build of torch, to be tried in order.

    PyPI has the CUDA 13 build for Linux and the CPU build for Windows and macOS.
    """
    if cuda is not None:
        if system == "linux" and cuda >= 13:
            return [[f"torch==={version}"]]  # Three signs, or a "+cpu" wheel would match too.
        build = "cu130" if cuda >= 13 else "cu126"
        return [[f"torch=={version}+{build}", "--extra-index-url", TORCH_INDEX + build]]
    if system != "linux":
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
    """Install the project with any extras, such as "lint,test", unless the environment is up to date."""
    inputs = CONSTRAINTS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    fingerprint = hashlib.sha256(inputs).hexdigest()
    stamp = VENV / f"installed-{extra or 'app'}"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    has_venv = shutil.which("pip", path=SCRIPTS) is not None
    if not has_venv:
        require_wheels()
    elif subprocess.call([PYTHON, "-B", "-c", "import run; run.require_wheels()"], cwd=ROOT):
        sys.exit(
            f"That was found with the Python in {VENV}. To use another Python, delete that folder first."
        )
    print(f"Setting Beamscope up in {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not has_venv and subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not create .venv. On Debian or Ubuntu, run: sudo apt install python3-venv")
    (version,) = re.findall(r"^torch==(\S+)", CONSTRAINTS.read_text(), re.MULTILINE)
    sources = torch_sources(
        version, sys.platform, usable_cuda_version(driver_cuda_version(), card_capability())
    )
    project = ["--editable", f".[{extra}]" if extra else "."]
    if not (any(map(pip_install, sources)) and pip_install(project)):
        sys.exit("The installation failed; pip's message is above. Check the network, then run this again.")
    for done in (stamp, *(VENV / f"installed-{each or 'app'}" for each in ("", *extra.split(",")))):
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
    if arguments[:1] == ["test"]:
        prepare("test")
        os.environ["PYTHONUTF8"] = "1"  # The tests write UTF-8 files, also where that is not the default.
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
