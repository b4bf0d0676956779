"""How good each method's evidence for a word is with t5-small, by three tests, and what it costs."""

import argparse
import json
import math
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import torch

from beamscope.engine import Decoding, Trace, Translator
from beamscope.engine.alignment.gold import Spaced, read_gold
from beamscope.engine.evaluation.gender.cases import PRONOUN, Case
from beamscope.engine.evaluation.gender.files import read_winomt
from beamscope.engine.evaluation.gender.findings import judge
from beamscope.engine.events import Capture
from beamscope.engine.findings import DEFAULT_METHOD, Method
from beamscope.engine.inference.scoring import prepare, spaced_words
from beamscope.engine.interpret.attribution_text import spaced_tokens
from beamscope.engine.models.compact.network import CompactNetwork
from beamscope.engine.models.compact.reading import SourceReader
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.translator import job_for

BEAM = Decoding(beams=4)
INTEGRATED = "integrated-gradients"
LONGEST = 25  # In words, of the sentences that are sampled.
TARGETS = {"one word": 2.0, "every word": 10.0}  # In translations of the sentence.
Row = dict[str, float]  # One word's outcome, by the way that its top source word was picked.


@dataclass(frozen=True)
class Item:
    source: str
    translation: str
    word: int
    language: str = "de"
    rival: str | None = None


class Bench:
    def __init__(self, data: Path, stride: int) -> None:
        self.data, self.stride = data, stride
        self.translator = Translator.load(device="cpu")
        self.random = random.Random(0)
        self.errors: list[float] = []

    def top_words(self, item: Item, number: int) -> dict[str, int]:
        """The source word that each method ranks first. Integrated gradients take every `stride`th item."""
        values: dict[str, Sequence[float]] = {}
        for method in get_args(Method):
            if method != INTEGRATED or number % self.stride == 0:
                (word,) = self.translator.attribute(
                    item.source,
                    item.translation,
                    target=item.language,
                    method=method,
                    word=item.word,
                    instead=item.rival,
                ).words
                values[method] = word.source
                if word.completeness_error is not None:
                    self.errors.append(word.completeness_error)
        values["gradient, unsigned"] = [abs(value) for value in values["gradient"]]
        values["mean attention"] = self.mean_attention(item)
        values["random"] = [self.random.random() for _ in item.source.split()]
        return {name: int(np.argmax(each)) for name, each in values.items()}

    @torch.inference_mode()
    def mean_attention(self, item: Item) -> list[float]:
        """Over layers, heads and the word's tokens, summed over each source word's tokens."""
        job = job_for(self.translator, "en", item.language)
        prompt, answer = prepare(job, item.source, item.translation)
        attention = job.model.network.force(prompt, [token.piece.id for token in answer]).source_attention
        assert attention is not None
        own = spaced_tokens(Spaced(item.translation), [token.span for token in answer])[item.word]
        weights = attention[list(own)].mean((0, 1, 2))
        words = spaced_tokens(Spaced(item.source), [token.span for token in prompt.tokens])
        return [float(weights[list(tokens)].sum()) for tokens in words]

    def log_prob(self, item: Item, without: int | None = None) -> float:
        """By `score`, on a source from whose text the word is removed. It shares no code with occlusion."""
        source = " ".join(word for index, word in enumerate(item.source.split()) if index != without)
        scored = self.translator.score(source, item.translation, target=item.language)
        return spaced_words(scored, item.translation)[item.word].log_prob

    def news(self) -> list[str]:
        return (self.data / "wmt" / "newstest2014.en-de.en").read_text("utf-8").splitlines()

    def faithfulness(self) -> Iterator[Row]:
        """The drop in nats, for one random word of the model's translation of each of 200 sentences."""
        texts = self.random.sample([text for text in self.news() if len(text.split()) <= LONGEST], 200)
        for number, trace in enumerate(self.translator.translate_many(texts, target="de", decoding=BEAM)):
            item = Item(trace.source, trace.best.text, self.random.randrange(len(trace.best.text.split())))
            tops, whole = self.top_words(item, number), self.log_prob(item)
            drops = {top: whole - self.log_prob(item, top) for top in set(tops.values())}
            yield {name: drops[top] for name, top in tops.items()}

    def alignments(self) -> Iterator[Row]:
        """100 if people linked the top word, for one random target word with a sure link in each pair."""
        pairs = []
        for language in ("de", "fr"):
            files = [self.data / "alignments" / f"en-{language}.{end}" for end in ("en", language, "gold")]
            rows = read_parallel(files)
            for row, gold in zip(rows, read_gold(rows, files[2].name), strict=True):
                if gold.sure and len(row[0].split()) <= LONGEST:
                    word = self.random.choice(sorted({word for _, word in gold.sure}))
                    pairs.append((Item(row[0], row[1], word, language), gold.possible))
        self.random.shuffle(pairs)
        for number, (item, links) in enumerate(pairs):
            yield {
                name: 100.0 * ((top, item.word) in links)
                for name, top in self.top_words(item, number).items()
            }

    def winomt(self) -> Iterator[Row]:
        """100 if the top word is the pronoun, where changing only that changes the profession's gender."""
        files = (read_winomt(self.data / "winomt" / f"en_{kind}.txt")[::9] for kind in ("pro", "anti"))
        pairs = [(a, b) for a, b in zip(*files, strict=True) if _differ_in_a_pronoun(a.source, b.source)]
        texts = [case.source for pair in pairs for case in pair]
        traces = list(self.translator.translate_many(texts, target="de", decoding=BEAM))
        found = map(_gendered_words, pairs, zip(traces[::2], traces[1::2], strict=True))
        kept = [items for items in found if items]
        self.random.shuffle(kept)
        print(f"The gender follows the pronoun in {len(kept)} of {len(pairs)} pairs.")
        for number, items in enumerate(kept):
            for item in items:
                words, tops = item.source.split(), self.top_words(item, number)
                yield {name: 100.0 * bool(PRONOUN.search(words[top])) for name, top in tops.items()}

    def seconds(self, work: Callable[[], object]) -> float:
        """Processor time, with no encoder output left from the work before."""
        network = job_for(self.translator, "en", "de").model.network
        assert isinstance(network, CompactNetwork)
        assert isinstance(network.reader, SourceReader)
        network.reader.encodings._recent.clear()
        began = time.process_time()
        work()
        return time.process_time() - began

    def cost(self, methods: Sequence[Method], capture: Capture, inseq: Path | None) -> None:
        """Each piece of work follows a translation of its sentence, and is divided by that."""
        ratios: dict[tuple[str, str], list[float]] = {}
        times, tool = [], self.translator
        for method in methods:
            tool.attribute("Warm up.", target="de", method=method, word=0)
        for text in [line for line in self.news() if len(line.split()) == 25][::18][:5]:
            translate = partial(tool.translate, text, target="de", decoding=BEAM, capture=capture)
            translation = translate().best.text
            middle = len(translation.split()) // 2
            for method in methods:
                for scope, word in (("one word", middle), ("every word", None)):
                    if word is not None or method != INTEGRATED:
                        times.append(self.seconds(translate))
                        work = partial(
                            tool.attribute, text, translation, target="de", method=method, word=word
                        )
                        ratios.setdefault((method, scope), []).append(self.seconds(work) / times[-1])
            if inseq and len(times) <= 2 * len(methods):  # The first sentence only: it takes minutes.
                for (name, scope), seconds in _inseq_seconds(inseq, text, translation, middle):
                    ratios[f"Inseq {name}", scope] = [seconds / statistics.median(times)]
        print(f"A translation takes {statistics.median(times):.2f} s. In translations:")
        for (name, scope), each in ratios.items():
            target = f" (target {TARGETS[scope]:.0f})" if name == DEFAULT_METHOD else ""
            print(f"  {name}, {scope}: median {statistics.median(each):.1f}, most {max(each):.1f}{target}")


def _inseq_seconds(python: Path, text: str, translation: str, word: int) -> Iterator[tuple[list[str], float]]:
    script = Path(__file__).with_name("attribution_inseq.py")
    command = [str(python), "-I", str(script), text, translation, str(word)]
    return map(json.loads, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines())


def _differ_in_a_pronoun(first: str, second: str) -> bool:
    return PRONOUN.sub("", first) == PRONOUN.sub("", second) and len(PRONOUN.findall(first)) == 1


def _gendered_words(cases: Sequence[Case], traces: Sequence[Trace]) -> list[Item]:
    """Each translation's first word that differs, against the other's, if it is in the right profession."""
    texts = [Spaced(trace.best.text) for trace in traces]
    pairs = enumerate(zip(texts[0].words, texts[1].words, strict=False))
    word = next((index for index, (a, b) in pairs if a != b), -1)
    for case, trace, text in zip(cases, traces, texts, strict=True):
        reading = judge(case, trace.best.text, trace.review.words if trace.review else (), "de").reading
        if reading.gender != case.gender or not reading.span or word not in text.within(reading.span):
            return []
    return [
        Item(trace.source, trace.best.text, word, rival=other.words[word])
        for trace, other in zip(traces, texts[::-1], strict=True)
    ]


def _report(rows: Sequence[Row]) -> None:
    """Means with two standard errors: on every word, then on those that integrated gradients took too."""
    sample = [row for row in rows if INTEGRATED in row]
    for some in (rows, sample):
        print(f"{len(some)} words")
        for name in (name for name in some[0] if all(name in row for row in some)):
            values = [row[name] for row in some]
            spread = 2 * statistics.stdev(values) / len(values) ** 0.5
            print(f"  {name:22}{statistics.mean(values):6.2f} ± {spread:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("faithfulness", "alignments", "winomt", "cost"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--stride", type=int, default=6, help="integrated gradients take one item in so many")
    parser.add_argument(
        "--methods", nargs="+", choices=get_args(Method), default=get_args(Method), help="for cost"
    )
    parser.add_argument(
        "--capture", choices=get_args(Capture), default="full", help="of the translation, for cost"
    )
    parser.add_argument(
        "--inseq", type=Path, metavar="PYTHON", help="for cost: an interpreter that has Inseq"
    )
    parser.add_argument("--words", type=int, help="stop after so many of the shuffled sample")
    parser.add_argument("--minutes", type=float, default=math.inf, help="or after so long")
    arguments = parser.parse_args()
    end = time.monotonic() + 60 * arguments.minutes
    torch.set_num_threads(1)
    bench = Bench(arguments.data, arguments.stride)
    if arguments.measure == "cost":
        bench.cost(arguments.methods, arguments.capture, arguments.inseq)
        return
    rows = []
    for row in getattr(bench, arguments.measure)():
        rows.append(row)
        if len(rows) == arguments.words or time.monotonic() > end:
            break
    _report(rows)
    median, high = np.percentile(bench.errors, [50, 90])
    print(
        f"Completeness error: median {median:.1%}, 90th percentile {high:.1%}, most {max(bench.errors):.1%}"
    )


if __name__ == "__main__":
    main()
