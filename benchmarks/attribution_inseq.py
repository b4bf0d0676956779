"""Inseq's processor time for one pair, in lines of JSON. `attribution.py` runs it with Inseq's Python."""

import json
import sys
import time
from importlib import import_module

import torch

PREFIX = "translate English to German: "
RUNS = (
    ("input_x_gradient", "one word"),
    ("input_x_gradient", "every word"),
    ("occlusion", "one word"),
)


def main() -> None:
    text, translation, word = sys.argv[1], sys.argv[2], int(sys.argv[3])
    torch.set_num_threads(1)
    model = import_module("inseq").load_model("google-t5/t5-small", "input_x_gradient", device="cpu")
    model.attribute(PREFIX + "Warm up.", "Los.", show_progress=False)
    # Inseq counts the decoder's start token.
    start, end = (
        1 + len(model.tokenizer.tokenize(" ".join(translation.split()[:n]))) for n in (word, word + 1)
    )
    for method, scope in RUNS:
        span = {"attr_pos_start": start, "attr_pos_end": end} if scope == "one word" else {}
        began = time.process_time()
        model.attribute(
            PREFIX + text, translation, method, attribute_target=True, show_progress=False, **span
        )
        print(json.dumps([[method, scope], time.process_time() - began]), flush=True)


if __name__ == "__main__":
    main()
