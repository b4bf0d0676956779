"""Training in the Lab and teaching a model, both so small that a run takes a few seconds."""

from typing import TYPE_CHECKING, get_args

from beamscope.engine.models.lab.config import Architecture
from beamscope.engine.training.recipe import Numbers, Recipe
from beamscope.gui.lab.workspace import Lab
from benchmarks.stress.moves import Move, User
from benchmarks.stress.scene import TINY_MODEL, Scene

if TYPE_CHECKING:
    from beamscope.gui.document.teaching.command import Teaching

RECIPES = [Recipe(each, Numbers(longest=1, size=200), steps=40) for each in get_args(Architecture)]
_MOST_RUNS = 4


def train(user: User) -> None:
    """Resume a run or start one. If one is training, pause it or stop it."""
    lab, random = _lab(user.scene), user.random
    trainer = lab.trainer
    own = [run for run in trainer.runs if run.history.recipe in RECIPES]
    unfinished = [run for run in own if not run.history.is_finished]
    if trainer.busy:
        random.choice([lab.pause, lab.pause, lab.stop, lab.new]).trigger()
    elif unfinished:
        lab.show_run(random.choice(unfinished))
        lab.pause.trigger()
    elif len(trainer.runs) >= _MOST_RUNS:
        trainer.delete(trainer.runs[0])
    else:
        trainer.start(random.choice(RECIPES), "cpu")


def try_lab_model(user: User) -> None:
    lab = _lab(user.scene)
    if lab.trainer.runs:
        lab.show_run(user.random.choice(lab.trainer.runs))
        lab.explore.trigger()


def teach(user: User) -> None:
    """Start or resume. If it is learning, pause it or finish it early."""
    document = user.document()
    teaching, state = document.teaching, document.teaching.teacher.state
    if state in ("running", "paused"):
        user.random.choice([teaching.window.pause, teaching.window.pause, teaching.window.finish]).click()
    elif document.bench:
        document.pretranslation.use_model(TINY_MODEL)
        teaching.action.trigger()
        if teaching.teacher.state == "new" and document.drafter.model.name == TINY_MODEL:
            teaching.window.start.click()
        document.pretranslation.use_model(user.random.choice(user.scene.models))
    user.detail = state


def stop_long_runs(scene: Scene) -> None:
    """Those that a random click has started, which would take the processor for minutes."""
    if lab := scene.window.lab.workspace:
        run = lab.trainer.current
        if lab.trainer.trial or (run and run.history.recipe not in RECIPES):
            lab.trainer.stop()
    teaching = teaching_of(scene)
    if teaching and teaching.teacher.request and teaching.teacher.request.plan.model in scene.models:
        teaching.teacher.reset()


def teaching_of(scene: Scene) -> "Teaching | None":
    return scene.window.projects.document.teaching if "Document" in scene.window.workspaces.pages else None


def _lab(scene: Scene) -> Lab:
    scene.window.workspaces.go_to("Lab")
    assert scene.window.lab.workspace is not None
    return scene.window.lab.workspace


TRAINING = [Move(5, train), Move(1, try_lab_model, may_erase=True), Move(3, teach)]
