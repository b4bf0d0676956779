"""Making one input, and telling what its reader did with it."""

import os
import shutil
import traceback
from pathlib import Path
from random import Random

from beamscope.engine.errors import BeamscopeError, MemoryExhaustedError
from benchmarks.fuzz.mutations import mutated
from benchmarks.fuzz.readers import READERS, RoundTripError

_LARGEST_SEED = 75_000  # Bytes. Larger files take longer, and reach no other code.
_ROOT = Path(__file__).resolve().parents[2]


def seeds_of(name: str) -> list[Path]:
    folders = [_ROOT / "tests" / "fixtures", _ROOT / "resources" / "lessons"]
    if data := os.environ.get("BEAMSCOPE_TEST_DATA"):
        folders.append(Path(data, "formats"))
    patterns = READERS[name].patterns.split()
    found = (path for folder in folders for pattern in patterns for path in folder.rglob(pattern))
    return sorted(path for path in found if path.stat().st_size <= _LARGEST_SEED)


def write_input(seeds: list[Path], key: str, folder: Path) -> Path:
    random = Random(key)
    (seed,) = random.choices(seeds, [1 / (each.stat().st_size + 2000) for each in seeds])  # Small is quick.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    path = changed = folder / seed.name
    (shutil.copytree if seed.is_dir() else shutil.copyfile)(seed, path)
    if seed.is_dir():  # A taught model's base is transformers' to read, and an unfinished run is no model.
        files = (each for each in path.rglob("*.*") if each.parent.name not in ("base", "unfinished"))
        changed = random.choice(sorted(files))
    changed.write_bytes(mutated(changed.read_bytes(), random))
    return path


def outcome_of(name: str, path: Path) -> str:
    """Either "read" or "refused", or else the kind of fault and the place in the product where it arose."""
    try:
        READERS[name].read(path)
    except RoundTripError as error:
        return f"Round trip: {str(error).partition(':')[0]}"
    except Exception as error:
        if isinstance(error, MemoryExhaustedError) or "allocate memory" in str(error):
            return "Over the cap on memory"
        if isinstance(error, BeamscopeError):
            return "refused"
        last = [each for each in traceback.extract_tb(error.__traceback__) if _is_ours(each)][-1]
        return f"{type(error).__name__} in {'/'.join(Path(last.filename).parts[-2:])}:{last.lineno}"
    return "read"


def _is_ours(frame: traceback.FrameSummary) -> bool:
    return Path(frame.filename).resolve().is_relative_to(_ROOT) and "site-packages" not in frame.filename
