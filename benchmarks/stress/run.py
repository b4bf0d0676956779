"""The loop: move, pause, check."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from beamscope.engine.worker.messages import Task
from benchmarks.stress import checks
from benchmarks.stress.moves import Move, User
from benchmarks.stress.scene import Fault, Scene

_PAUSES_MS = (0, 0, 0, 10, 40, 150, 400)  # Most moves land in the middle of the engine's work.
_RESTING = 15  # Moves between checks of the results.


@dataclass
class Outcome:
    moves: Counter[str] = field(default_factory=Counter)
    kills: int = 0
    verified: int = 0  # Results.
    slowest: tuple[float, str] = (0.0, "")  # The seconds for which a move held the window, and its name.


def stress(
    scene: Scene, moves: Sequence[Move], count: int, seed: int, after_move: Callable[[int], object] = int
) -> Outcome:
    """Closes the scene. Raises a Fault that lists the last moves."""
    order, user, outcome = Random(seed), User(scene, Random(seed + 1)), Outcome()
    history: deque[str] = deque(maxlen=12)
    results: list[tuple[Task, str]] = []
    try:
        with checks.faults_caught() as caught:
            for number, move in enumerate(order.choices(moves, [m.weight for m in moves], k=count), 1):
                name, user.detail, began = move.run.__name__, "", time.perf_counter()
                move.run(user)
                history.append(f"{number} {name} {user.detail}")
                outcome.moves[name] += 1
                if name != "reopen":
                    outcome.slowest = max(outcome.slowest, (time.perf_counter() - began, history[-1]))
                scene.pause(order.choice(_PAUSES_MS))
                _check_typed(user, may_be_erased=move.may_erase)
                if number % _RESTING == 0:
                    results += checks.shown_results(scene)
                if caught:
                    raise Fault(caught[0])
                after_move(number)
            scene.close()
            if caught:
                raise Fault(caught[0])
    except Exception as error:
        error.add_note("\n".join(["The last moves:", *history]))
        raise
    outcome.kills, outcome.verified = user.kills, checks.verify(scene, results)
    return outcome


def _check_typed(user: User, *, may_be_erased: bool) -> None:
    work = checks.present_work(user.scene)
    missing = {word for word in user.typed if word not in work}
    if missing and not may_be_erased:
        raise Fault(f"What was typed is lost: {sorted(missing)}.")
    user.typed -= missing
