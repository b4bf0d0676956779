"""Compiling the kernels, and running a list of operations as one call on torch's own threads."""

import ctypes
import hashlib
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
import platformdirs
import torch
from llvmlite import binding, ir

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.models import operations
from beamscope.engine.models.native import kernels
from beamscope.engine.models.native.arguments import HEADER, RECORD, Task, record
from beamscope.engine.models.native.code import I64, VOID, Code, Pointer, Value, Variable
from beamscope.engine.models.native.processor import Processor, this_processor
from beamscope.engine.models.native.products import TILE, product_kernels
from beamscope.engine.models.operations import Multiply, Operation
from beamscope.engine.storage.atomic import write_file

_ROW_KERNELS: dict[Any, tuple[Callable[[Task], None], int]] = {  # With the fewest rows of a task.
    operations.Normalise: (kernels.normalise, 16),
    operations.Quantise: (kernels.quantise, 16),
    operations.Activate: (kernels.activate, 2),
    operations.Rotate: (kernels.rotate, 16),
    operations.Store: (kernels.store, 16),
    operations.Attend: (kernels.attend, 2),
    operations.Summarise: (kernels.summarise, 1),
}
_PRODUCT_ROWS = 24 * TILE  # Their inputs stay in the cache while the panels go by.
_MOST_TASKS = 32  # Of the other operations. Neighbouring rows read the same keys, and so stay together.
_APART = 16  # Words between two counters, so that they share no cache line.
_TORCH = {"win32": "torch_cpu.dll", "darwin": "libtorch_cpu.dylib"}.get(sys.platform, "libtorch_cpu.so")


class Library:
    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        features = ",".join(f"+{name}" for name in sorted(processor.features))
        # Given its features, the generic processor uses no others, and prefers no narrower vectors.
        name = "generic" if processor.is_x86 else processor.name
        machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            name, features, opt=2, jit=True
        )
        code = _machine_code(processor, machine)
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self._address = cache(self._engine.get_function_address)
        # This function is part of torch's stable C interface.
        self._parallel_for = ctypes.CDLL(str(Path(torch.__file__).parent / "lib" / _TORCH)).torch_parallel_for
        self._parallel_for.argtypes = [ctypes.c_int64] * 5

    def prepare(self, steps: Sequence[Operation]) -> Callable[[int], None]:
        """A function that runs them on so many rows. The caller must keep their tensors alive."""
        records = np.array([self._record(each) for each in steps], np.int64)
        counters = np.zeros((len(steps), 2, _APART), np.int64)
        job = np.array([0, len(steps), records.ctypes.data, counters.ctypes.data], np.int64)
        work, address = self._address("work"), job.ctypes.data

        def run(rows: int, _alive: object = records) -> None:
            job[0] = rows
            counters.fill(0)
            if self._parallel_for(0, torch.get_num_threads(), 1, work, address):
                raise RuntimeError("torch could not start its threads")

        return run

    def _record(self, step: Operation) -> list[int]:
        if isinstance(step, Multiply):
            kernel = self._address(str(step.weight.dtype).removeprefix("torch."))
            return record(kernel, _PRODUCT_ROWS, len(step.weight), step)
        rows = max(_ROW_KERNELS[type(step)][1], len(step[0]) // _MOST_TASKS)
        return record(self._address(type(step).__name__), rows, 1, step)


@cache
def library() -> Library | None:
    """None on a system that forbids making machine code. torch then runs the operations one by one."""
    try:
        binding.check_jit_execution()
        return Library(this_processor())
    except (OSError, AttributeError):
        return None


def _machine_code(processor: Processor, machine: Any) -> bytes:
    """Compiled once for each processor and version of the kernels, and kept on disk after its checksum."""
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(operations.__file__)]
    facts = repr((processor.name, sorted(processor.features), llvmlite.__version__)).encode()
    key = hashlib.sha256(b"".join([facts, *(each.read_bytes() for each in sources)])).hexdigest()[:32]
    path = platformdirs.user_cache_path("beamscope") / "kernels" / key
    with suppress(OSError):
        kept = path.read_bytes()
        if kept[:32] == hashlib.sha256(kept[32:]).digest():
            return kept[32:]
    module = binding.parse_assembly(str(_module(processor)))
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    with suppress(OSError, BeamscopeError):  # It is then compiled again next time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, hashlib.sha256(code).digest() + code)
    return code


def _module(processor: Processor) -> Any:
    module = ir.Module()
    module.triple = binding.get_process_triple()
    writers = {kind.__name__: (kind, write) for kind, (write, _) in _ROW_KERNELS.items()}
    writers |= {name: (Multiply, write) for name, write in product_kernels(processor).items()}
    for name, (kind, write) in writers.items():
        write(Task(code := Code(module, name, 4), kind._fields))
        code.builder.ret_void()
    _work(code := Code(module, "work", 3), processor)
    code.builder.ret_void()
    return module


def _work(code: Code, processor: Processor) -> None:
    """What each thread does. It takes an operation's tasks while there are any, and waits until all are done.

    So a thread that starts late, or that the system holds up between tasks, keeps no other waiting.
    """
    job = code.pointer(code.arguments[2], I64)
    rows, records, counters = job[0], code.pointer(job[2], I64), code.pointer(job[3], I64)
    for step in code.range(0, job[1]):
        _share(records + step * RECORD, counters + step * (2 * _APART), rows, processor)


def _share(operation: Pointer, taken: Pointer, rows: Value, processor: Processor) -> None:
    code, builder, done = rows.code, rows.code.builder, taken + _APART
    kernel, height, parts = (operation[place] for place in range(len(HEADER)))
    function = builder.inttoptr(kernel.raw, ir.FunctionType(VOID, [I64] * 4).as_pointer())
    tasks, task = (rows + height - 1) // height * parts, Variable(_count(taken))
    for _ in code.repeat(lambda: task.get() < tasks):
        first = task.get() // parts * height
        arguments = first, (first + height).at_most(rows), task.get() % parts
        builder.call(function, [builder.ptrtoint(operation.raw, I64), *(each.raw for each in arguments)])
        _count(done)
        task.set(_count(taken))
    for _ in code.repeat(lambda: Value(code, builder.load_atomic(done.raw, "acquire", 8, typ=I64)) < tasks):
        if processor.is_x86:
            code.call("llvm.x86.sse2.pause", VOID)


def _count(counter: Pointer) -> Value:
    """Add 1, and give the value before."""
    return Value(counter.code, counter.code.builder.atomic_rmw("add", counter.raw, I64(1), "acq_rel"))
