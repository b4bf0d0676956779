"""Weights that are still a view of their file, and cost no memory until they are read."""

import ctypes
import mmap
import sys
from collections.abc import Iterable
from pathlib import Path

from torch import Tensor


class Mapped:
    """Those among some tensors that are views of a file. Only Linux is asked."""

    def __init__(self, tensors: Iterable[Tensor]) -> None:
        files = _mapped_files()
        # Holding on to them ensures that their addresses cannot pass to other data.
        self._tensors = {
            tensor.data_ptr(): tensor
            for tensor in tensors
            if tensor.is_cpu
            and any(start <= tensor.data_ptr() <= end - tensor.nbytes for start, end in files)
        }
        self._storages = {tensor.untyped_storage().data_ptr() for tensor in self._tensors.values()}

    def __contains__(self, tensor: Tensor) -> bool:
        return tensor.untyped_storage().data_ptr() in self._storages

    def unload(self, tensor: Tensor) -> None:
        """Give up the pages of a mapped tensor or of some of its rows. They are read again when used."""
        if sys.platform == "linux" and tensor in self:
            start = -(-tensor.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
            length = (tensor.data_ptr() + tensor.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
            if length > 2**16:
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_DONTNEED)

    def unload_all(self) -> None:
        for tensor in self._tensors.values():
            self.unload(tensor)


def _mapped_files() -> list[tuple[int, int]]:
    """Where each starts and ends in this process's memory."""
    ranges = []
    for line in Path("/proc/self/maps").read_bytes().splitlines() if sys.platform == "linux" else ():
        addresses, _, _, _, inode, *_ = line.split()
        if inode != b"0":
            start, end = addresses.split(b"-")
            ranges.append((int(start, 16), int(end, 16)))
    return ranges
