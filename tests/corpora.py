"""Seeded texts that resemble each other as translations of one source do."""

import random

_WORDS = {
    "latin": ["the", "ferry", "is", "late,", "Fähre", "3.5%", "don't", "„so“", "a-b", "&amp;", "now.", "big"],
    "han": ["渡轮", "晚点", "了", "。", "早上", "好", "PDF", "图书馆", "，", "7"],
}


def noisy_corpus(versions, script="latin", size=40):
    draw, words = random.Random(1), _WORDS[script]
    cores = [draw.choices(words, k=draw.randint(2, 12)) for _ in range(size)]

    def version(core):
        kept = (word if draw.random() < 0.8 else draw.choice(words) for word in core[draw.randint(0, 1) :])
        return (" " * (script == "latin")).join(kept)

    return [list(map(version, cores)) for _ in range(versions)]
