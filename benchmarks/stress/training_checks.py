"""No step of training is lost, however a run was paused, killed or short of room."""

import hashlib
from collections import Counter
from functools import cache
from pathlib import Path

from beamscope.engine.registry.taught import read_taught
from beamscope.engine.training.history import read_history
from beamscope.engine.training.recipe import Recipe
from beamscope.engine.training.runs import list_runs, runs_folder
from beamscope.engine.training.teaching.naming import is_unfinished
from beamscope.engine.training.teaching.plan import Plan
from beamscope.gui.lab.trainer import training_threads
from benchmarks.stress.scene import TINY_MODEL, Fault, Scene
from benchmarks.stress.training_moves import RECIPES, teaching_of


class TrainingWitness:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._finished: dict[Path, tuple[Recipe, str]] = {}  # With a digest of its weights.
        self._plans: dict[Path, Plan] = {}

    def after_move(self) -> None:
        """A run at rest is on disk as far as it is shown."""
        lab = self._scene.window.lab.workspace
        for run in lab.trainer.runs if lab and not lab.trainer.busy else ():
            stored = read_history(run.folder)
            if stored is None or stored.step < run.history.step:
                raise Fault(f"{run.name} is shown at step {run.history.step}, which is not saved.")
            if stored.is_finished and stored.recipe in RECIPES:
                self._finished[run.folder] = stored.recipe, _digest(run.folder)
        teaching = teaching_of(self._scene)
        if teaching and (request := teaching.teacher.request):
            self._plans[request.folder] = request.plan

    def verify(self) -> Counter[str]:
        """Every run can be finished, and a Lab run then has the very weights of one that was never broken."""
        runs, problems = list_runs()
        if problems:
            raise Fault(problems[0])
        for run in runs:
            if (recipe := run.history.recipe) in RECIPES:
                self._finished[run.folder] = recipe, _trained(recipe, run.folder, resume=True)
        unbroken = cache(lambda recipe: _trained(recipe, self._scene.client.with_name(recipe.architecture)))
        for folder, (recipe, digest) in self._finished.items():
            if digest != unbroken(recipe):
                raise Fault(f"{folder.name} has other weights than an unbroken run.")
        taught = [each for each in runs_folder().with_name("taught").glob("*/") if self._is_tiny(each)]
        for folder in taught:
            _finish_teaching(self._plans[folder], folder)
        return Counter({"Lab runs": len(self._finished), "taught models": len(taught)})

    def _is_tiny(self, folder: Path) -> bool:
        record = read_taught(folder)
        return record is not None and record.base == self._plans[folder].model == TINY_MODEL


def _trained(recipe: Recipe, folder: Path, *, resume: bool = False) -> str:
    import torch

    from beamscope.engine.training.run import train

    earlier = torch.get_num_threads()
    torch.set_num_threads(training_threads())
    try:
        list(train(recipe, folder, device="cpu", resume=resume))
    finally:
        torch.set_num_threads(earlier)
    return _digest(folder)


def _finish_teaching(plan: Plan, folder: Path) -> None:
    from beamscope.engine import Translator
    from beamscope.engine.training.teaching.run import teaching

    if is_unfinished(folder):
        list(teaching(plan, folder, resume=True))
    Translator.load(folder).translate("The ferry is late.", target="de")


def _digest(folder: Path) -> str:
    return hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()
