"""BLEU of each precision beside plain `generate()`, English to German at beam 4, and the share flagged."""

import argparse
from collections import Counter
from pathlib import Path

import sacrebleu
import transformers

from beamscope.engine import Decoding, Translator
from beamscope.engine.registry.info import PRECISIONS, STARTER_MODEL


def plain_generate(lines: list[str]) -> list[str]:
    """The text goes in as it is, and comes out as the tokenizer decodes it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(STARTER_MODEL)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(STARTER_MODEL)
    ordered = sorted(set(lines), key=lambda line: (len(line), line))
    results: dict[str, str] = {}
    for start in range(0, len(ordered), 16):
        batch = ordered[start : start + 16]
        prompts = [f"translate English to German: {line}" for line in batch]
        ids = model.generate(
            **tokenizer(prompts, return_tensors="pt", padding=True), num_beams=4, max_length=300
        )
        results.update(zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
    return [results[line] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--systems", nargs="+", default=["generate", *PRECISIONS])
    parser.add_argument("--every", type=int, default=1, help="take every n-th line")
    arguments = parser.parse_args()
    lines, references = (
        path.read_text("utf-8").removesuffix("\n").split("\n")[:: arguments.every]
        for path in (arguments.source, arguments.reference)
    )
    for system in arguments.systems:
        flagged: Counter[str] = Counter()
        if system == "generate":
            outputs = plain_generate(lines)
        else:
            translator = Translator.load(precision=system)
            traces = list(translator.translate_many(lines, target="de", decoding=Decoding(beams=4, n_best=1)))
            outputs = [trace.best.text for trace in traces]
            flagged.update(kind for trace in traces for kind in {flag.kind for flag in trace.flags})
        scores = (
            sacrebleu.corpus_bleu(outputs, [references], tokenize=name).score for name in ("intl", "13a")
        )
        print(
            "{}: BLEU {:.2f} intl, {:.2f} 13a".format(system, *scores),
            f"on {len(lines)} lines",
            dict(flagged),
        )


if __name__ == "__main__":
    main()
