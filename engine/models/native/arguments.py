"""How an operation reaches its kernel: as a record of 64-bit words.

A record begins with the words of `HEADER`. Each field of the operation follows as three words: for a tensor
its address, the step from row to row, and the length of a row; for a number its value; for None, zeros.
"""

import struct
from dataclasses import dataclass
from typing import Any

from beamscope.engine.models.native.code import F32, I32, I64, Code, Operand, Pointer, Value

HEADER = ("kernel", "rows per task", "parts")
"""An operation is cut into tasks. Each takes some rows, and one of `parts` groups of columns."""

RECORD = 40  # Words.


def record(kernel: int, rows_per_task: int, parts: int, operation: tuple[Any, ...]) -> list[int]:
    words = [kernel, rows_per_task, parts]
    for field in operation:
        if field is None or isinstance(field, int):
            words += field or 0, 0, 0
        elif isinstance(field, float):
            words += struct.unpack("i", struct.pack("f", field))[0], 0, 0
        else:
            words += field.data_ptr(), field.stride(0), field.shape[-1]
    return words + [0] * (RECORD - len(words))


@dataclass(frozen=True)
class Rows:
    """A tensor, within a kernel."""

    start: Pointer
    stride: Value
    width: Value
    is_given: Value

    def __getitem__(self, row: Operand) -> Pointer:
        return self.start + self.stride * row


class Task:
    """What a kernel is to do: `operation`'s work on the rows from `first` to before `last`."""

    def __init__(self, code: Code, fields: tuple[str, ...]) -> None:
        address, self.first, self.last, self.part = code.arguments
        self.code, self._fields, self._words = code, fields, code.pointer(address, I64)

    def rows(self, name: str, element: Any = F32) -> Rows:
        address, stride, width = (self._word(name, place) for place in range(3))
        return Rows(self.code.pointer(address, element), stride, width, address > 0)

    def whole(self, name: str) -> Value:
        return self._word(name, 0)

    def real(self, name: str) -> Value:
        return self._word(name, 0).cast("trunc", I32).cast("bitcast", F32)

    def _word(self, name: str, place: int) -> Value:
        return self._words[len(HEADER) + 3 * self._fields.index(name) + place]
