"""How many of the letters that a model cannot write are restored, in references and in its own output."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import regex

from beamscope.engine.inference.batching import Batches
from beamscope.engine.inference.job import Job
from beamscope.engine.inference.steering import tokenise
from beamscope.engine.models.loading import Model, load_model
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.text.gaps import UNKNOWN_MARK, Gap
from beamscope.engine.text.spelling import spell
from beamscope.engine.text.word_lists import Speller, clear_best

MODEL = "google-t5/t5-small"
SETS = (("newstest2013", "de"), ("newstest2014", "de"), ("newsdiscussdev2015", "fr"), ("newsdev2016", "ro"))


def _with_gaps(model: Model, data: Path) -> Iterator[tuple[str, Job, list[tuple[str, ...]]]]:
    """Each test set's pairs whose reference has a letter that the model lacks."""
    for name, language in SETS:
        pairs = read_parallel([data / f"wmt/{name}.en-{language}.{side}" for side in ("en", language)])
        writes = model.speller(language).writes
        lacking = [pair for pair in pairs if any(c.isalpha() and not writes(c) for c in pair[1])]
        yield f"{name} ({language})", Job(model, "en", language), lacking


def references(model: Model, data: Path) -> None:
    """The reference's tokens stand for an output, so the right letter of each unknown token is known."""
    total: Counter[str] = Counter()
    for name, job, pairs in _with_gaps(model, data):
        counts: Counter[str] = Counter()
        misses = []
        for source, reference in pairs:
            prompt = job.build_prompt(source)
            tokens, started = tokenise(model, prompt, reference), job.started(source, prompt)
            pieces = [token.piece for token in tokens]
            spelling = spell(pieces, started, job.restorer(prompt, started).restored([pieces]))
            for token, span in zip(tokens, spelling.spans, strict=True):
                right = reference[slice(*token.span)] if token.span else ""
                if token.piece.kind == "unknown" and span and right.isalpha():
                    got = spelling.text[slice(*span)]
                    outcome = _outcome(got, right, _word_at(spelling.text, span[0]) in source)
                    counts[outcome] += 1
                    if outcome in ("flagged", "wrong"):
                        misses.append(f"{right} in {spelling.text[max(span[0] - 8, 0) : span[1] + 8]!r}")
        print(f"{name}: {_shares(counts)}", *misses, sep="\n    ")
        total += counts
    print(f"All: {_shares(total)}")


def outputs(model: Model, data: Path) -> None:
    """The model's own translations of the same sentences."""
    for name, job, pairs in _with_gaps(model, data):
        best = [trace.best for trace in Batches(job).traces([source for source, _ in pairs])]
        words = Counter(
            _word_at(each.text, token.span[0])
            for each in best
            for token in each.tokens
            if token.span and job.rules.piece(token.id).kind == "unknown"
        )
        left = sum(each.text.count(UNKNOWN_MARK) for each in best)
        print(f"{name}: {words.total()} unknown tokens in {len(best)} outputs, {left} left:", *words)


def chinese(model: Model, data: Path) -> None:
    """A made-up vocabulary lacks every tenth character, of those that the text has at most five times."""
    lines = [line for (line,) in read_parallel([data / "ntrex/zho-CN.txt"])]
    uses = Counter(regex.findall(r"\p{Han}", "".join(lines)))
    lacking = set(sorted(each for each, count in uses.items() if count <= 5)[::10])
    speller, counts = Speller("zh", lambda character: character not in lacking), Counter[str]()
    runs = regex.compile(f"[{''.join(lacking)}]+")
    for line in lines:
        for found in runs.finditer(line):
            sides = (runs.sub(UNKNOWN_MARK, side) for side in (line[: found.start()], line[found.end() :]))
            got = clear_best(speller.whole(Gap(next(sides), next(sides))))
            counts[_outcome(got or UNKNOWN_MARK, found[0], False)] += 1
    print(f"NTREX (zh): {_shares(counts)}")


def _outcome(got: str, right: str, is_in_source: bool) -> str:
    if got == right:
        return "right"
    return "flagged" if got == UNKNOWN_MARK else "as in the source" if is_in_source else "wrong"


def _word_at(text: str, position: int) -> str:
    return next(each[0] for each in regex.finditer(r"[\w⁇]+|.", text) if each.end() > position)


def _shares(counts: Counter[str]) -> str:
    return (
        f"{counts['right']} of {counts.total()} right ({counts['right'] / counts.total():.1%}), "
        f"{counts['as in the source']} in names spelt as in the source, "
        f"{counts['flagged']} left and flagged, {counts['wrong']} wrong"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {each.__name__: each for each in (references, outputs, chinese)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    arguments = parser.parse_args()
    measures[arguments.measure](load_model(MODEL, "cpu", "exact"), arguments.data)


if __name__ == "__main__":
    main()
