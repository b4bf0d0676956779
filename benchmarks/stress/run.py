"""The loop: move, pause, check."""

import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from benchmarks.stress.checks import ResultsWitness, WorkWitness, faults_caught
from benchmarks.stress.moves import Move, User
from benchmarks.stress.scene import Fault, Scene
from benchmarks.stress.training_checks import TrainingWitness
from benchmarks.stress.training_moves import stop_long_runs

_PAUSES_MS = (0, 0, 0, 10, 40, 150, 400)  # Most moves land in the middle of the engine's work.
_RESTING = 15  # Moves between rests, in which the disk gets room again and the results are checked.


@dataclass
class Outcome:
    moves: Counter[str] = field(default_factory=Counter)
    kills: int = 0
    on_full_disk: int = 0  # Moves.
    verified: Counter[str] = field(default_factory=Counter)  # Results, by their kind.
    slowest: tuple[float, str] = (0.0, "")  # The seconds for which a move held the window, and its name.


def stress(
    scene: Scene, moves: Sequence[Move], count: int, seed: int, after_move: Callable[[int], object] = int
) -> Outcome:
    """Closes the scene. Raises a Fault that lists the last moves."""
    order, user, outcome = Random(seed), User(scene, Random(seed + 1)), Outcome()
    work, results, training = WorkWitness(scene, user.typed), ResultsWitness(scene), TrainingWitness(scene)
    history: deque[str] = deque(maxlen=_RESTING + 5)
    try:
        with faults_caught() as caught:
            for number, move in enumerate(order.choices(moves, [m.weight for m in moves], k=count), 1):
                name, user.detail, began = move.run.__name__, "", time.perf_counter()
                try:
                    move.run(user)
                finally:
                    history.append(f"{number} {name} {user.detail}")
                outcome.moves[name] += 1
                outcome.on_full_disk += scene.is_disk_full
                if name != "reopen":
                    outcome.slowest = max(outcome.slowest, (time.perf_counter() - began, history[-1]))
                training.after_move()
                scene.pause(order.choice(_PAUSES_MS))
                work.check(may_be_erased=move.may_erase)
                results.after_move()
                if number % _RESTING == 0 or number == count:
                    work.free_disk()
                    stop_long_runs(scene)
                    results.at_rest()
                if caught:
                    raise Fault(caught[0])
                after_move(number)
            scene.close()
            if caught:
                raise Fault(caught[0])
    except Exception as error:
        error.add_note("\n".join(["The last moves:", *history]))
        raise
    outcome.kills, outcome.verified = user.kills, results.verify() + training.verify()
    return outcome
