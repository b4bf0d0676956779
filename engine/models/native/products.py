"""The kernels of `Multiply`. A decoding step is bound by reading its weights, so they stay narrow in memory.

A task takes one panel of the weights, and goes through its rows in tiles whose sums stay in registers. Each
output is summed in the order of its inputs, so it is the same to the last bit in any batch.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from beamscope.engine.models.native.arguments import Task
from beamscope.engine.models.native.code import F16, F32, I8, I16, I32, Pointer, Value, Variable, typed
from beamscope.engine.models.native.processor import Processor

TILE = 6  # Rows.
_AHEAD = 4096  # Bytes of weights that are fetched before they are needed.
_LINE = 64

_WIDENINGS: dict[str, tuple[Any, int, Callable[[Value], Value]]] = {  # The stored type, and its bytes.
    "float32": (F32, 4, lambda weights: weights),
    "float16": (F16, 2, lambda weights: weights.cast("fpext", F32)),
    "bfloat16": (I16, 2, lambda weights: (weights.cast("zext", I32) << 16).cast("bitcast", F32)),
    "int8": (I8, 1, lambda weights: weights.cast("sitofp", F32)),
}


def product_kernels(processor: Processor) -> dict[str, Callable[[Task], None]]:
    """By the type of the weights."""
    tiles = {name: partial(_float_tile, processor, name) for name in _WIDENINGS}
    if processor.byte_lanes:
        tiles["int8"] = partial(_byte_tile, processor)
    if not processor.reads_float16:
        del tiles["float16"]
    return {name: partial(_in_tiles, tile) for name, tile in tiles.items()}


def _in_tiles(write_tile: Callable[[Task, Value, int], None], task: Task) -> None:
    code, row = task.code, Variable(task.first)
    for _ in code.repeat(lambda: row.get() < task.last):
        left = task.last - row.get()
        tiles = (left + (TILE - 1)) // TILE
        height = (left + tiles - 1) // tiles  # Eight rows are two tiles of four.
        for rows in range(1, TILE + 1):
            with code.when(height.equals(rows)):
                write_tile(task, row.get(), rows)
        row.set(row.get() + height)


def _float_tile(processor: Processor, kind: str, task: Task, first: Value, rows: int) -> None:
    """The panel is [inputs, outputs]."""
    (element, size, widen), code, width = _WIDENINGS[kind], task.code, processor.panel
    x, panel = task.rows("x"), task.rows("weight", element)[task.part]
    inputs, sums = [x[first + row] for row in range(rows)], [code.vector(0.0, width) for _ in range(rows)]
    for place in code.range(0, x.width):
        _prefetch(weights := panel + place * width, width, size)
        widened = widen(weights.load(width))
        for own, total in zip(inputs, sums, strict=True):
            total.set(widened.times_plus(own[place], total.get()))
    results = [total.get() for total in sums]
    if kind == "int8":
        results = [each * (task.rows("scales")[0] + task.part * width).load(width) for each in results]
    for row, result in enumerate(results):
        _write(task, first + row, task.part * width, result)


def _byte_tile(processor: Processor, task: Task, first: Value, rows: int) -> None:
    """Inputs are bytes too. The panel is [inputs / 4, outputs, 4], and an instruction takes four inputs."""
    code, width, lanes = task.code, processor.panel, processor.byte_lanes
    x, panel = task.rows("x", I8), task.rows("weight", I8)[task.part]
    columns, zero = range(0, width, lanes), code.constant(0, I32).repeated(lanes)
    sums = [[Variable(zero) for _ in columns] for _ in range(rows)]
    instruction = f"llvm.x86.avx512.vpdpbusd.{32 * lanes}"
    for place in code.range(0, x.width, 4):
        _prefetch(start := panel + place * width, 4 * width, 1)
        weights = [(start + 4 * column).load(4 * lanes) for column in columns]
        for row, totals in enumerate(sums):
            four = (x[first + row] + place).load(4).cast("bitcast", I32, 0)
            inputs = four.repeated(lanes).cast("bitcast", I8, 4 * lanes)
            for total, own in zip(totals, weights, strict=True):
                total.set(code.call(instruction, typed(I32, lanes), total.get(), inputs, own))
    for row, totals in enumerate(sums):
        lowest, step = (task.rows("ranges")[first + row][place] for place in range(2))
        for column, total in zip(columns, totals, strict=True):
            output = task.part * width + column
            scale, weight_sum = ((task.rows("scales")[place] + output).load(lanes) for place in range(2))
            _write(
                task,
                first + row,
                output,
                (total.get().cast("sitofp", F32) * step + weight_sum * lowest) * scale,
            )


def _prefetch(weights: Pointer, count: int, size: int) -> None:
    for offset in range(_AHEAD, _AHEAD + count * size, _LINE):
        (weights + offset // size).prefetch()


def _write(task: Task, row: Value, column: Value, sums: Value) -> None:
    """Rows of `out` have room for a whole last panel."""
    code, bias, out, result = task.code, task.rows("bias"), task.rows("out")[row] + column, Variable(sums)
    with code.when(bias.is_given):
        result.set(result.get() + (bias[0] + column).load(sums.lanes))
    with code.when(task.whole("adds") > 0):
        result.set(result.get() + out.load(sums.lanes))
    out.store(result.get())
