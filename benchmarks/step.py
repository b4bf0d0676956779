"""The time of a fully recorded step at beam 4, beside the time to read its weights once from memory."""

import argparse
import statistics
import time
from pathlib import Path

import torch
import transformers

from beamscope.engine import Decoding, Step, Translator
from benchmarks.systems import BEAMS, Subject, opus_shape, t5_small


def weights_per_step(subject: Subject) -> int:
    """The decoder's matrices and the output layer. Cross-attention's keys and values are made only once."""
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(subject.folder)
    once = ("EncDecAttention.k", "EncDecAttention.v", "encoder_attn.k_proj", "encoder_attn.v_proj")
    return sum(
        part.weight.numel()
        for name, part in model.named_modules()
        if isinstance(part, torch.nn.Linear) and "encoder." not in name and not name.endswith(once)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path, help="English, one a line")
    path = parser.parse_args().sentences
    for model, subject, exact_size in (("t5", t5_small(), 2), ("opus", opus_shape(path), 4)):
        decoding = Decoding(beams=BEAMS, min_length=subject.shortest, max_length=subject.longest)
        for precision, size in (("exact", exact_size), ("fast", 1)):
            translator = Translator.load(subject.folder, device="cpu", precision=precision)
            ballast = torch.ones(weights_per_step(subject) * size // 4)
            steps, reads = [], []
            for line in path.read_text("utf-8").splitlines()[::150]:
                events = translator.stream(line, target="de", decoding=decoding)
                times = [time.perf_counter() for event in events if isinstance(event, Step)]
                steps.append((times[-1] - times[0]) / (len(times) - 1))
                began = time.perf_counter()
                for _ in range(10):
                    ballast.sum()
                reads.append((time.perf_counter() - began) / 10)
            step, read = (1000 * statistics.median(each) for each in (steps, reads))
            ratio = statistics.median(a / b for a, b in zip(steps, reads, strict=True))
            print(f"{model} {precision}: {step:.1f} ms; floor {read:.1f} ms; {ratio:.2f}x")


if __name__ == "__main__":
    main()
