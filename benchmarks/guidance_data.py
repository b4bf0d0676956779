"""Memories, each with sentences to translate, for fitting and for measuring the memory's guidance."""

import os
from pathlib import Path
from typing import NamedTuple

Pairs = list[tuple[str, str]]


class Domain(NamedTuple):
    memory: Pairs
    sentences: Pairs
    target: str = "de"


def read_pairs(stem: str, target: str = "de") -> Pairs:
    folder = Path(os.environ["BEAMSCOPE_TEST_DATA"])
    sides = [(folder / f"{stem}.{code}").read_text("utf-8").splitlines() for code in ("en", target)]
    return list(zip(*sides, strict=True))


def for_tuning() -> dict[str, Domain]:
    """None of these sentences is in a reported test. They range from many close matches to none."""
    messages, captions = read_pairs("domain/postgresql-memory"), read_pairs("multi30k/train")
    news, talk = read_pairs("wmt/newsdev2016.en-ro", "ro"), read_pairs("wmt/newsdiscussdev2015.en-fr", "fr")
    return {
        "messages": Domain(messages[200:], messages[:200]),
        "few messages": Domain(messages[400:700], messages[200:300]),
        "captions": Domain(captions[100:], captions[:100]),
        "news": Domain([pair for n, pair in enumerate(news) if n % 25], news[::25], "ro"),
        "discussions": Domain([pair for n, pair in enumerate(talk) if n % 20], talk[::20], "fr"),
    }
