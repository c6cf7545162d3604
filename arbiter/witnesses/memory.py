"""Keeping the process small and its passes quick, where the C library is glibc."""

import ctypes
import gc
import mmap
import os
import platform
from functools import cache

import torch

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_PAUSE_SOFTLY = 1


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_working_memory() -> None:
    """Stop malloc from handing each layer's buffers back to the kernel, at a fifth of a pass."""
    is_configured = any(name.startswith("MALLOC_") and "THRESHOLD" in name for name in os.environ)
    if (library := _glibc()) and not is_configured:
        library.mallopt(_MMAP_THRESHOLD, 32 << 20)
        library.mallopt(_TRIM_THRESHOLD, 128 << 20)


def return_free_memory() -> None:
    """Give back what loading a model left behind."""
    gc.collect()
    if library := _glibc():
        library.malloc_trim(0)


def discard(weight: torch.Tensor) -> None:
    """Free the pages of a weight that will never be read again, even if a mapped file holds it."""
    start = -(-weight.data_ptr() // mmap.PAGESIZE) * mmap.PAGESIZE
    size = (weight.data_ptr() + weight.nbytes - start) // mmap.PAGESIZE * mmap.PAGESIZE
    if (library := _glibc()) and size > 0 and weight.is_contiguous():
        library.madvise(ctypes.c_void_p(start), ctypes.c_size_t(size), mmap.MADV_DONTNEED)


def dismiss_workers() -> None:
    """End this thread's OpenMP team. While two teams exist, both run a fifth slower."""
    if pause := getattr(_glibc(), "omp_pause_resource_all", None):
        pause(_PAUSE_SOFTLY)
