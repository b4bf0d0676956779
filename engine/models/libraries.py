"""Importing transformers without the parts of it that Beamscope never runs.

As it is imported, transformers imports scipy for object detection, torch's distributed tensors, and torch's
compiler. They take longer than torch itself. This is only for a process that is Beamscope's own.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from beamscope.engine.heap import long_lived

_COMPILER = "torch._dynamo"
_MASKING = f"{_COMPILER}._trace_wrapped_higher_order_op"


def import_libraries() -> None:
    """What is passed over here can still be imported afterwards, as training does."""
    if "transformers" in sys.modules or _COMPILER in sys.modules:
        return
    with long_lived():
        torch = import_module("torch")
        with (
            _replaced(sys.modules, {"scipy": None}),
            _replaced(vars(torch.distributed), {"is_available": lambda: False}),
        ):
            utils = import_module("transformers.utils")
            utils.is_scipy_available()  # transformers asks each of these once, and keeps the answer.
            utils.is_torch_distributed_available()
        with _without_compiler(torch):
            import_module("transformers.modeling_utils")
            import_module("transformers.generation.utils")


@contextmanager
def _without_compiler(torch: ModuleType) -> Iterator[None]:
    """Stand in for the decorators that mark functions for torch.compile, which Beamscope never calls.

    Any other use of the compiler ends the pretence, and imports it.
    """
    with ExitStack() as pretence:

        def stand_in(name: str, **members: object) -> ModuleType:
            def from_real(member: str) -> Any:
                # Python asks any module for such names. Only a package's path leads to more of the compiler.
                if member.startswith("__") and (name, member) != (_COMPILER, "__path__"):
                    raise AttributeError(member)
                pretence.close()
                return getattr(import_module(name), member)

            module = ModuleType(name)
            vars(module).update(members, __getattr__=from_real)
            return module

        compiler = stand_in(
            _COMPILER, allow_in_graph=_unmarked, assume_constant_result=_unmarked, disable=_unmarked
        )
        masking = stand_in(
            _MASKING, TransformGetItemToIndex=lambda: import_module(_MASKING).TransformGetItemToIndex()
        )
        pretence.enter_context(_replaced(sys.modules, {_COMPILER: compiler, _MASKING: masking}))
        pretence.enter_context(_replaced(vars(torch), {"_dynamo": compiler}))
        yield


def _unmarked(function: Any = None, *_arguments: object, **_options: object) -> Any:
    """A decorator that does nothing, with or without options."""
    return function or _unmarked


@contextmanager
def _replaced(table: dict[str, Any], entries: dict[str, Any]) -> Iterator[None]:
    before = {name: table[name] for name in entries if name in table}
    table.update(entries)
    try:
        yield
    finally:
        for name in entries:
            del table[name]
        table.update(before)
