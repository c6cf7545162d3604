"""Keeping the process small and its passes quick, where the C library is glibc."""

import ctypes
import gc
import mmap
import os
import platform
import time
from functools import cache

import torch

# Handing each layer's buffers back to the kernel costs a fifth of a pass. Every arena may then
# keep that much, so there must be few.
_MALLOC = {
    "MALLOC_MMAP_THRESHOLD_": (-3, 32 << 20),
    "MALLOC_TRIM_THRESHOLD_": (-1, 128 << 20),
    "MALLOC_ARENA_MAX": (-8, 2),
}
_PAUSE_SOFTLY = 1
_TIDY_SECONDS = 15
_tidied = time.monotonic()


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def configure() -> None:
    """Set the process up for passes of ever-changing lengths, where its owner has not."""
    # oneDNN keeps a kernel of most of a megabyte for every shape, by default a thousand of them.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "96")
    for name, (option, value) in _MALLOC.items():
        if (library := _glibc()) and name not in os.environ:
            library.mallopt(option, value)


def return_free_memory() -> None:
    """Give back what loading a model left behind."""
    gc.collect()
    if library := _glibc():
        library.malloc_trim(0)


def tidy_now_and_then() -> None:
    """Give back the holes that buffers of many sizes leave in the heap."""
    global _tidied
    if (library := _glibc()) and time.monotonic() - _tidied > _TIDY_SECONDS:
        _tidied = time.monotonic()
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
