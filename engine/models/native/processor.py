"""What the kernels must know of the processor."""

from dataclasses import dataclass
from functools import cache

from llvmlite import binding


@dataclass(frozen=True)
class Processor:
    name: str
    features: frozenset[str]  # As LLVM names them.

    @property
    def panel(self) -> int:
        """Outputs that a product computes together. Six rows of them fill three quarters of the registers."""
        return 64 if "avx512f" in self.features else 16

    @property
    def byte_lanes(self) -> int:
        """Outputs of its instruction that multiplies and sums four bytes each (VNNI). 0 if it has none."""
        return 16 if "avx512vnni" in self.features else 8 if "avxvnni" in self.features else 0

    @property
    def is_x86(self) -> bool:
        return "sse2" in self.features

    @property
    def reads_float16(self) -> bool:
        return "f16c" in self.features or not self.is_x86


@cache
def this_processor() -> Processor:
    try:
        features = frozenset(name for name, is_on in binding.get_host_cpu_features().items() if is_on)
    except RuntimeError:  # On Apple silicon LLVM goes by the name alone.
        features = frozenset()
    return Processor(binding.get_host_cpu_name(), features)
