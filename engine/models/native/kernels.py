"""The kernels of the operations that take one row at a time. `operations.py` says what each computes."""

import math
from collections.abc import Callable
from itertools import product

from beamscope.engine.models.native.arguments import Task
from beamscope.engine.models.native.code import F32, I8, I32, I64, Pointer, Value, Variable, polynomial
from beamscope.engine.models.operations import ACTIVATIONS

_ROUNDER = 1.5 * 2**23  # Adding it rounds a float to a whole number, which is then in its lowest bits.
_NEGLIGIBLE = -80.0  # Below this, exp gives 0 and not a subnormal number, on which processors are slow.
_HEAD = 64  # Lanes. Most heads have this size, and are then one vector.
_LINE = 16  # Floats in a cache line.


def exp(x: Value) -> Value:
    """For x up to 88, as 2ⁿ · exp(x − n ln 2), with the second factor from its Taylor series."""
    bounded = x.at_least(_NEGLIGIBLE)
    shifted = bounded.times_plus(1 / math.log(2), _ROUNDER)
    n = shifted - _ROUNDER
    rest = n.times_plus(0.693359375 - math.log(2), n.times_plus(-0.693359375, bounded))  # ln 2, in two parts.
    power = ((shifted.cast("bitcast", I32) + 127) << 23).cast("bitcast", F32)
    series = polynomial(rest, [1 / math.factorial(degree) for degree in range(7, -1, -1)])
    return (x < _NEGLIGIBLE).choose(0.0, series * power)


def _times_sigmoid(x: Value, of: Value) -> Value:
    return x / (exp((of * -1.0).at_most(80.0)) + 1.0)


def _gelu(x: Value) -> Value:
    """With erfc by Abramowitz and Stegun's 7.1.26, which is within 1.5e-7."""
    z = x.function("fabs") * math.sqrt(0.5)
    t = z.like(1.0) / z.times_plus(0.3275911, 1.0)
    series = polynomial(t, [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0.0])
    tail = series * exp(z * z * -1.0) * 0.5
    return x * (x < 0.0).choose(tail, tail.like(1.0) - tail)


_FORMULAS: dict[str, Callable[[Value], Value]] = {
    "relu": lambda x: x.at_least(0.0),
    "silu": lambda x: _times_sigmoid(x, x),
    "gelu": _gelu,
    "gelu_tanh": lambda x: _times_sigmoid(x, (x * x).times_plus(0.044715, 1.0) * x * math.sqrt(8 / math.pi)),
}


def activate(task: Task) -> None:
    code, x, factor = task.code, task.rows("x"), task.rows("factor")
    for row in code.range(task.first, task.last):
        for kind, name in enumerate(ACTIVATIONS):
            with code.when(task.whole("kind").equals(kind)):
                for chunk in code.chunks(x.width):
                    chunk.store(x[row], _FORMULAS[name](chunk.load(x[row])))
        with code.when(factor.is_given):
            for chunk in code.chunks(x.width):
                chunk.store(x[row], chunk.load(x[row]) * chunk.load(factor[row]))


def normalise(task: Task) -> None:
    code, (x, out, gain, bias) = task.code, map(task.rows, ("x", "out", "gain", "bias"))
    size = gain.width.cast("sitofp", F32)
    for row in code.range(task.first, task.last):
        for part in code.range(0, x.width // gain.width):
            source, target = x[row] + part * gain.width, out[row] + part * gain.width
            total, squares = code.vector(0.0), code.vector(0.0)
            with code.when(bias.is_given):
                for chunk in code.chunks(gain.width):
                    total.set(total.get() + chunk.load(source))
            mean = total.get().reduced() / size
            for chunk in code.chunks(gain.width):
                centred = chunk.only(chunk.load(source) - mean)
                squares.set(centred.times_plus(centred, squares.get()))
            scale = size.like(1.0) / (squares.get().reduced() / size + task.real("epsilon")).function("sqrt")
            for chunk in code.chunks(gain.width):
                result = Variable((chunk.load(source) - mean) * scale * chunk.load(gain[0]))
                with code.when(bias.is_given):
                    result.set(result.get() + chunk.load(bias[0]))
                chunk.store(target, result.get())


def quantise(task: Task) -> None:
    code, x, out, ranges = task.code, task.rows("x"), task.rows("out", I8), task.rows("ranges")
    for row in code.range(task.first, task.last):
        low, high = code.vector(math.inf), code.vector(-math.inf)
        for chunk in code.chunks(x.width):
            low.set(low.get().at_most(chunk.load(x[row], math.inf)))
            high.set(high.get().at_least(chunk.load(x[row], -math.inf)))
        lowest = low.get().reduced(Value.at_most)
        step = ((high.get().reduced(Value.at_least) - lowest) / 255.0).at_least(1e-30)
        ranges[row][0], ranges[row][1] = lowest, step
        for chunk in code.chunks(x.width):
            rounded = (chunk.load(x[row]) - lowest).times_plus(step.like(1.0) / step, _ROUNDER)
            chunk.store(out[row], rounded.cast("bitcast", I32).cast("trunc", I8))


def rotate(task: Task) -> None:
    code, x, angles = task.code, task.rows("x"), task.rows("angles")
    half = angles.width // 2
    for row in code.range(task.first, task.last):
        for head in code.range(0, x.width // angles.width):
            start = x[row] + head * angles.width
            for chunk in code.chunks(half):
                first, second, cos, sin = map(
                    chunk.load, (start, start + half, angles[row], angles[row] + half)
                )
                chunk.store(start, first * cos - second * sin)
                chunk.store(start + half, second * cos + first * sin)


def store(task: Task) -> None:
    code, x, cache, slots = task.code, task.rows("x"), task.rows("cache"), task.rows("slots", I64)
    for row in code.range(task.first, task.last):
        slot = cache[slots[row][0]]
        for chunk in code.chunks(x.width):
            chunk.store(slot, chunk.load(x[row]))


def attend(task: Task) -> None:
    code, (out, cache, weights, gates) = task.code, map(task.rows, ("out", "cache", "weights", "gates"))
    visible, counts = task.rows("visible", I64), task.rows("counts", I64)
    values = cache.width // 2  # Their offset in a slot.
    size, sharing = out.width // gates.width, out.width // values
    for row in code.range(task.first, task.last):
        count = counts[row][0]
        _score_keys(task, row, size, sharing)
        for head in code.range(0, gates.width):
            own, column = weights[row] + head * weights.width, values + head // sharing * size
            _add_relative_bias(task, row, head, own, count)
            _softmax(own, count, weights.width)
            for chunk in code.chunks(size, _HEAD):
                mixed = code.vector(0.0, _HEAD)
                for key in code.range(0, count):
                    mixed.set(chunk.load(cache[visible[row][key]] + column).times_plus(own[key], mixed.get()))
                chunk.store(out[row] + head * size, mixed.get() * gates[head][0])


def _score_keys(task: Task, row: Value, size: Value, sharing: Value) -> None:
    """Slot by slot, so that memory is read in order. The slot's values are fetched meanwhile."""
    code, (queries, cache, weights) = task.code, map(task.rows, ("queries", "cache", "weights"))
    visible, scaling, values = task.rows("visible", I64), task.real("scaling"), cache.width // 2
    count, shared_heads = task.rows("counts", I64)[row][0], values // size
    for key in code.range(0, count):
        slot, following = (cache[visible[row][each]] for each in (key, (key + 1).at_most(count - 1)))
        for shared in code.range(0, shared_heads):
            for head in code.range(shared * sharing, (shared + 1) * sharing):
                products = code.vector(0.0, _HEAD)
                for chunk in code.chunks(size, _HEAD):
                    query = chunk.load(queries[row] + head * size)
                    products.set(query.times_plus(chunk.load(slot + shared * size), products.get()))
                    for start, line in product((slot + values, following), range(0, _HEAD, _LINE)):
                        (start + shared * size + chunk.start + line).prefetch()
                weights[row][head * weights.width + key] = products.get().reduced() * scaling


def _add_relative_bias(task: Task, row: Value, head: Value, scores: Pointer, count: Value) -> None:
    relative = task.rows("relative")
    with task.code.when(relative.is_given):
        first = relative.width // 2 - task.rows("positions", I64)[row][0]
        for key in task.code.range(0, count):
            scores[key] = scores[key] + relative[head][(first + key).at_least(0).at_most(relative.width - 1)]


def _softmax(scores: Pointer, count: Value, width: Value) -> None:
    """In place, and with zeros from `count` to `width`."""
    code = scores.code
    highest, total = code.vector(-math.inf), code.vector(0.0)
    for chunk in code.chunks(count):
        highest.set(highest.get().at_least(chunk.load(scores, -math.inf)))
    peak = highest.get().reduced(Value.at_least)
    for chunk in code.chunks(count):
        chunk.store(scores, odds := exp(chunk.load(scores, -math.inf) - peak))
        total.set(total.get() + odds)
    whole = total.get().reduced()
    for chunk in code.chunks(count):
        chunk.store(scores, chunk.load(scores) / whole)
    for chunk in code.chunks(width - count):
        chunk.store(scores + count, code.vector(0.0).get())


def summarise(task: Task) -> None:
    code, (scores, best_scores, sums) = task.code, map(task.rows, ("scores", "best_scores", "sums"))
    best = task.rows("best", I64)
    for row in code.range(task.first, task.last):
        own, places, highest, last = scores[row], best[row], best_scores[row], best.width - 1
        for place in code.range(0, best.width):
            _insert(places, highest, place, place, own[place])
        rest = scores.width - best.width
        for chunk in code.chunks(rest, 32):  # Nearly all are passed over after one comparison.
            is_higher = chunk.load(own + best.width, -math.inf) > highest[last]
            with code.when(is_higher.cast("bitcast", I32, 0).cast("zext", I64) > 0):
                for place in code.range(
                    best.width + chunk.start, best.width + (chunk.start + 32).at_most(rest)
                ):
                    with code.when(own[place] > highest[last]):
                        _insert(places, highest, last, place, own[place])
        peak, total, moment = highest[0], code.vector(0.0, 32), code.vector(0.0, 32)
        for chunk in code.chunks(scores.width, 32):
            below = (chunk.load(own, -math.inf) - peak).at_least(2 * _NEGLIGIBLE)
            total.set(total.get() + (odds := exp(below)))
            moment.set(odds.times_plus(below, moment.get()))
        sums[row][0], sums[row][1] = total.get().reduced(), moment.get().reduced()


def _insert(places: Pointer, highest: Pointer, free: Value, place: Value, score: Value) -> None:
    """Into a list that is sorted up to the rank `free`, whose entry is given up."""
    rank = Variable(free)
    for _ in free.code.repeat(lambda: (rank.get() > 0) & (highest[(rank.get() - 1).at_least(0)] < score)):
        places[rank.get()], highest[rank.get()] = places[rank.get() - 1], highest[rank.get() - 1]
        rank.set(rank.get() - 1)
    places[rank.get()], highest[rank.get()] = place, score
