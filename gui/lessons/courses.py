"""The built-in lessons, in the order of the two courses that they make."""

from importlib import resources
from pathlib import Path

from beamscope.engine.formats.registry import LESSON

# Each course's topics, and each topic's lessons by the names of their files.
COURSES = {
    "Encoder-decoder models": {
        "Recurrent models": ("bottleneck", "reversed-source"),
        "Attention": ("reordering", "attention-is-not-explanation"),
        "The Transformer": ("queries-keys-values", "encoder-attention", "decoder-attention"),
        "Pre-training": ("barts-noise",),
        "Decoding": (
            "greedy-and-beam",
            "length-penalty",
            "empty-optimum",
            "top-k-and-nucleus",
            "temperature",
        ),
    },
    "Translation": {
        "Statistical translation": ("ibm-model-1", "noisy-channel"),
        "Many languages": ("pivot-errors", "little-data", "zero-shot"),
        "Evaluation": ("bleu",),
        "Bias": ("gender-bias", "gendered-word"),
    },
}


def lesson_path(name: str) -> Path:
    return Path(str(resources.files("beamscope.resources"))) / "lessons" / f"{name}{LESSON.suffix}"


def lessons_of(course: str) -> list[Path]:
    return [lesson_path(name) for names in COURSES[course].values() for name in names]


def shipped_lessons() -> list[Path]:
    return [path for course in COURSES for path in lessons_of(course)]


def neighbour(path: Path | None, by: int) -> Path | None:
    """The lesson `by` places on in the same course. None past either end, and for a lesson of the user's."""
    for lessons in map(lessons_of, COURSES) if path else ():
        if path in lessons and 0 <= (place := lessons.index(path) + by) < len(lessons):
            return lessons[place]
    return None
