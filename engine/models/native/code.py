"""Writing LLVM's intermediate code as if it were Python.

Running a kernel's Python function computes nothing: each operator on a `Value` adds an instruction, and the
body of a `for` over `Code.range` runs once, to write a loop. Vectors may have any length, since LLVM splits
them into this processor's registers.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeAlias

from llvmlite import ir

F16, F32 = ir.HalfType(), ir.FloatType()
BIT, I8, I16, I32, I64 = map(ir.IntType, (1, 8, 16, 32, 64))
POINTER, VOID = ir.PointerType(), ir.VoidType()
LANES = 16  # Of a vector, where a kernel does not say.

Operand: TypeAlias = "Value | int | float"


def _operator(for_integers: str, for_floats: str = "") -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        first, second = self.matched(other)
        if first.element != F32:
            return Value(self.code, getattr(self.code.builder, for_integers)(first.raw, second.raw))
        return Value(self.code, getattr(self.code.builder, for_floats)(first.raw, second.raw))

    return apply


def _comparison(sign: str) -> Callable[["Value", Operand], "Value"]:
    def apply(self: "Value", other: Operand) -> "Value":
        (first, second), builder = self.matched(other), self.code.builder
        compare = builder.fcmp_ordered if first.element == F32 else builder.icmp_signed
        return Value(self.code, compare(sign, first.raw, second.raw))

    return apply


class Value:
    """A number or a vector that the machine code will have. A number is repeated to meet a vector."""

    def __init__(self, code: "Code", raw: Any) -> None:
        self.code, self.raw = code, raw
        self.lanes: int = getattr(raw.type, "count", 0)  # 0 for a number.
        self.element = raw.type.element if self.lanes else raw.type

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__, __truediv__ = _operator("sub", "fsub"), _operator("sdiv", "fdiv")
    __floordiv__, __mod__ = _operator("sdiv"), _operator("srem")
    __and__, __or__, __lshift__ = _operator("and_"), _operator("or_"), _operator("shl")
    __lt__, __gt__, __ge__, equals = map(_comparison, ("<", ">", ">=", "=="))

    def like(self, number: Operand) -> "Value":
        """`number` with this value's type and lanes."""
        if not isinstance(number, Value):
            number = self.code.constant(number, self.element)
        return number.repeated(self.lanes)

    def matched(self, other: Operand) -> tuple["Value", "Value"]:
        second = self.like(other)
        return self.repeated(second.lanes), second

    def repeated(self, lanes: int) -> "Value":
        if self.lanes or not lanes:
            return self
        builder, one = self.code.builder, ir.Constant(ir.VectorType(self.element, 1), None)
        one = builder.insert_element(one, self.raw, I32(0))
        return Value(self.code, builder.shuffle_vector(one, one, ir.Constant(typed(I32, lanes), None)))

    def part(self, first: int, lanes: int) -> "Value":
        places = ir.Constant(typed(I32, lanes), list(range(first, first + lanes)))
        return Value(self.code, self.code.builder.shuffle_vector(self.raw, self.raw, places))

    def cast(self, instruction: str, element: Any, lanes: int | None = None) -> "Value":
        """`instruction` is LLVM's, such as "sitofp" or "bitcast"."""
        kind = typed(element, self.lanes if lanes is None else lanes)
        return Value(self.code, getattr(self.code.builder, instruction)(self.raw, kind))

    def choose(self, if_true: Operand, if_false: Operand) -> "Value":
        """For a condition. One of the two must be a Value."""
        model = if_true if isinstance(if_true, Value) else if_false
        assert isinstance(model, Value)
        first, second = model.repeated(self.lanes).like(if_true).matched(if_false)
        return Value(self.code, self.code.builder.select(self.raw, first.raw, second.raw))

    def at_least(self, other: Operand) -> "Value":
        """As with `at_most`, a NaN in this value stays."""
        return (self < other).choose(other, self)

    def at_most(self, other: Operand) -> "Value":
        return (self > other).choose(other, self)

    def times_plus(self, factor: Operand, addend: Operand) -> "Value":
        """self * factor + addend, in one instruction where the processor has it."""
        first, second = self.matched(factor)
        return first.function("fmuladd", second, first.like(addend))

    def function(self, name: str, *others: "Value") -> "Value":
        """One of LLVM's own, such as "sqrt", whose result has this value's type."""
        return self.code.call(f"llvm.{name}.{spelled(self.raw.type)}", self.raw.type, self, *others)

    def reduced(self, combine: Callable[["Value", "Value"], "Value"] = __add__) -> "Value":
        """A vector's lanes, summed or otherwise combined, always in the same order."""
        value = self
        while (half := value.lanes // 2) > 0:
            value = combine(value.part(0, half), value.part(half, half))
        return Value(self.code, self.code.builder.extract_element(value.raw, I32(0)))


@dataclass(frozen=True)
class Pointer:
    code: "Code"
    raw: Any
    element: Any

    def __add__(self, offset: Operand) -> "Pointer":
        index = offset.raw if isinstance(offset, Value) else I64(offset)
        return Pointer(
            self.code, self.code.builder.gep(self.raw, [index], source_etype=self.element), self.element
        )

    def __getitem__(self, index: Operand) -> Value:
        return (self + index).load()

    def __setitem__(self, index: Operand, value: Value) -> None:
        (self + index).store(value)

    def load(self, lanes: int = 0) -> Value:
        return Value(self.code, self.code.builder.load(self.raw, align=1, typ=typed(self.element, lanes)))

    def store(self, value: Value) -> None:
        self.code.builder.store(value.raw, self.raw, align=1)

    def prefetch(self) -> None:
        hints = (self.code.constant(each, I32) for each in (0, 2, 1))  # To read; into the second cache; data.
        self.code.call("llvm.prefetch.p0", VOID, Value(self.code, self.raw), *hints)


class Variable:
    def __init__(self, first: Value) -> None:
        self._code, self._type, builder = first.code, first.raw.type, first.code.builder
        with builder.goto_entry_block():
            self._place = builder.alloca(self._type)
        self.set(first)

    def get(self) -> Value:
        return Value(self._code, self._code.builder.load(self._place, typ=self._type))

    def set(self, value: Value) -> None:
        self._code.builder.store(value.raw, self._place)


@dataclass(frozen=True)
class Chunk:
    """One vector's worth of a row. The last may reach past the row's end, and has a mask."""

    start: Value
    lanes: int
    mask: Value | None = None

    def load(self, row: Pointer, beyond: float = 0.0) -> Value:
        if self.mask is None:
            return (row + self.start).load(self.lanes)
        code, kind = row.code, typed(row.element, self.lanes)
        fill = code.constant(beyond, row.element).repeated(self.lanes)
        place = Value(code, (row + self.start).raw)
        return code.call(
            f"llvm.masked.load.{spelled(kind)}.p0", kind, place, code.constant(1, I32), self.mask, fill
        )

    def store(self, row: Pointer, value: Value) -> None:
        if self.mask is None:
            (row + self.start).store(value)
            return
        code, name = row.code, f"llvm.masked.store.{spelled(value.raw.type)}.p0"
        code.call(name, VOID, value, Value(code, (row + self.start).raw), code.constant(1, I32), self.mask)

    def only(self, value: Value) -> Value:
        """With zeros past the row's end."""
        return value if self.mask is None else self.mask.choose(value, 0.0)


class Code:
    """One function, while it is written. It returns nothing, and its arguments are 64-bit integers."""

    def __init__(self, module: Any, name: str, arguments: int) -> None:
        self.function = ir.Function(module, ir.FunctionType(VOID, [I64] * arguments), name)
        self.function.attributes.add("nounwind")
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self.arguments = [Value(self, each) for each in self.function.args]
        body = self.function.append_basic_block()  # The first block is for variables.
        self.builder.branch(body)
        self.builder.position_at_end(body)

    def constant(self, number: float, element: Any = F32) -> Value:
        return Value(self, ir.Constant(element, number))

    def vector(self, number: float, lanes: int = LANES) -> Variable:
        return Variable(self.constant(number).repeated(lanes))

    def pointer(self, address: Value, element: Any) -> Pointer:
        return Pointer(self, self.builder.inttoptr(address.raw, POINTER), element)

    def call(self, name: str, result: Any, *arguments: Value) -> Value:
        module, raw = self.function.module, [each.raw for each in arguments]
        kind = ir.FunctionType(result, [each.type for each in raw])
        return Value(
            self, self.builder.call(module.globals.get(name) or ir.Function(module, kind, name), raw)
        )

    def when(self, condition: Value) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.builder.if_then(condition.raw)
        return context

    def repeat(self, condition: Callable[[], Value]) -> Iterator[None]:
        """A while loop."""
        test, body, after = (self.function.append_basic_block() for _ in range(3))
        self.builder.branch(test)
        self.builder.position_at_end(test)
        self.builder.cbranch(condition().raw, body, after)
        self.builder.position_at_end(body)
        yield
        self.builder.branch(test)
        self.builder.position_at_end(after)

    def range(self, start: Operand, stop: Operand, step: int = 1) -> Iterator[Value]:
        index = Variable(self.constant(0, I64) + start)
        for _ in self.repeat(lambda: index.get() < stop):
            yield index.get()
            index.set(index.get() + step)

    def chunks(self, length: Value, lanes: int = LANES) -> Iterator[Chunk]:
        """A loop over a row. Its body is written twice: for the whole vectors, and for what is left."""
        whole = length & -lanes
        for start in self.range(0, whole, lanes):
            yield Chunk(start, lanes)
        with self.when(whole < length):
            places = Value(self, ir.Constant(typed(I32, lanes), list(range(lanes))))
            yield Chunk(whole, lanes, places < (length - whole).cast("trunc", I32))


def typed(element: Any, lanes: int) -> Any:
    return ir.VectorType(element, lanes) if lanes else element


def spelled(kind: Any) -> str:
    """A type, as the names of LLVM's own functions have it."""
    if isinstance(kind, ir.VectorType):
        return f"v{kind.count}{kind.element.intrinsic_name}"
    return str(kind.intrinsic_name)


def polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """The highest power's comes first."""
    result = x.like(coefficients[0])
    for coefficient in coefficients[1:]:
        result = result.times_plus(x, coefficient)
    return result
