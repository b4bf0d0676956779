"""The metrics that compare spellings: BLEU, chrF and TER by sacrebleu, and ROUGE by rouge-score."""

import unicodedata
from collections.abc import Collection, Sequence
from importlib import metadata
from typing import Any

import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.measures import TOKENISERS, Mean, ScoredSegment, Settings, reference_count
from beamscope.engine.text.words import SPACED_LETTER

_BY_LANGUAGE = {"zh": "zh", "yue": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
_ROUGE_WORD = regex.compile(rf"(?:{SPACED_LETTER}(?<!_))+|(?=[^\W_])\X")


def tokeniser_for(language: str) -> str:
    spaced = not language or languages.writes_spaces(language)
    return _BY_LANGUAGE.get(languages.base(language), "13a" if spaced else "char")


def make_bleu(settings: Settings, *, sentence: bool) -> BLEU:
    """For one sentence, orders longer than the output are left out, as in `sacrebleu --sentence-level`."""
    name = settings.tokenize or tokeniser_for(settings.language)
    if name not in TOKENISERS:
        raise BeamscopeError(f"BLEU has no tokeniser {name!r} here. Choose from {', '.join(TOKENISERS)}.")
    try:
        return BLEU(tokenize=name, effective_order=sentence, force=True)
    except (RuntimeError, ImportError) as error:
        raise BeamscopeError(
            f"BLEU's {name} tokeniser needs an extra package. "
            f'Run pip install "sacrebleu[{name[:2]}]", or choose the tokeniser char.'
        ) from error


class Sacre:
    """sacrebleu keeps statistics apart from their sum, but under private names. Tests compare the scores."""

    def __init__(self, metric: str, settings: Settings, *, sentence: bool = False) -> None:
        self._corpus: Any
        self._sentence: Any
        if metric == "bleu":
            self._corpus, self._sentence = (make_bleu(settings, sentence=each) for each in (sentence, True))
        else:
            asian = settings.ter_asian
            own = CHRF() if metric == "chrf" else TER(normalized=asian, asian_support=asian)
            self._corpus = self._sentence = own

    def statistics(self, segments: Sequence[ScoredSegment]) -> list[list[float]]:
        extract = self._corpus._extract_corpus_statistics
        return [extract([each.output], [[text] for text in each.references])[0] for each in segments]

    def corpus_score(self, totals: Sequence[float]) -> float:
        return float(self._corpus._compute_score_from_stats(list(totals)).score)

    def segment_score(self, statistics: Sequence[float]) -> float:
        return float(self._sentence._compute_score_from_stats(list(statistics)).score)

    def signature(self, references: Collection[int]) -> str:
        self._corpus.num_refs = min(references) if len(references) == 1 else -1
        return str(self._corpus.get_signature())


class Rouge(Mean):
    """F1 against the best reference, without stemming."""

    def __init__(self, metric: str) -> None:
        from rouge_score.rouge_scorer import RougeScorer  # Takes a second.

        self._kind = "rougeL" if metric == "rouge" else metric
        self._scorer = RougeScorer([self._kind], tokenizer=self)

    @staticmethod
    def tokenize(text: str) -> list[str]:
        """The library's own keeps only a-z and 0-9. In a script without spaces, each character is a word."""
        return _ROUGE_WORD.findall(unicodedata.normalize("NFC", text).lower())

    def statistics(self, segments: Sequence[ScoredSegment]) -> list[list[float]]:
        best = (self._scorer.score_multi(each.references, each.output) for each in segments)
        return [[100.0 * each[self._kind].fmeasure, 1] for each in best]

    def signature(self, references: Collection[int]) -> str:
        return (
            f"{reference_count(references)}|{self._kind}:f1|case:lc|tok:unicode|stem:no|"
            f"rouge-score:{metadata.version('rouge-score')}"
        )
