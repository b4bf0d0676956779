"""A list of operations on fixed tensors, run as one call."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from beamscope.engine.models.native.library import Library, library
from beamscope.engine.models.operations import Operation, Summarise

_LONGEST_NATIVE_LIST = 128  # The kernel sorts by insertion.
_WARM_RUNS = 1  # Before a CUDA graph is captured. cuBLAS sets itself up on its first use.
_MOST_GRAPH_ROWS = 64  # With more, launching the kernels takes little of a step's time.


def kernels_for(device: torch.device) -> Library | None:
    return library() if device.type == "cpu" else None


class Program:
    def __init__(self, steps: Sequence[Operation], device: torch.device) -> None:
        self._steps, self._is_cuda = steps, device.type == "cuda"
        self._native = kernels.prepare(steps) if (kernels := kernels_for(device)) else None
        self._runs = Counter[int]()
        self._graphs: dict[int, torch.cuda.CUDAGraph] = {}  # By the number of rows.

    def run(self, rows: int) -> None:
        if self._native:
            self._native(rows)
        elif self._is_cuda and rows <= _MOST_GRAPH_ROWS and self._runs[rows] >= _WARM_RUNS:
            self._graph(rows).replay()
        else:
            self._runs[rows] += 1
            self._apply(rows)

    def _apply(self, rows: int) -> None:
        for step in self._steps:
            step.apply(rows)

    def _graph(self, rows: int) -> torch.cuda.CUDAGraph:
        if rows not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, capture_error_mode="thread_local"):
                self._apply(rows)
            self._graphs[rows] = graph
        return self._graphs[rows]


def summarised(scores: Tensor, count: int) -> Summarise:
    """For float32 scores [rows, vocabulary], with the `count` best of each row."""
    summary = Summarise.of(scores if scores.stride(1) == 1 else scores.contiguous(), count)
    if count <= _LONGEST_NATIVE_LIST:
        Program([summary], scores.device).run(len(scores))
    else:
        summary.apply(len(scores))
    return summary
