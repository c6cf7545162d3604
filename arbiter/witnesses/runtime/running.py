"""Where models run, in which precision, and how they are loaded."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers.utils.logging import set_tqdm_hook

from arbiter.errors import ArbiterError, ModelError
from arbiter.support import lifetime
from arbiter.support.workers import Job, stop_if_abandoned
from arbiter.witnesses.runtime import memory
from arbiter.witnesses.runtime.turns import Turns

_lock = threading.RLock()  # Tokenizers and hooks are not thread-safe.
_local = threading.local()


@contextmanager
def held() -> Iterator[None]:
    """Take the models for this thread, and report their failures as `ModelError`."""
    with _locked(), _explained():
        yield


def run[Result](work: Callable[[], Result]) -> Result:
    """Do `work` on the models' own thread, in turns with other requests."""

    def explained() -> Result:
        with _explained():
            return work()

    if _depth():
        return explained()
    if threading.current_thread() is threading.main_thread():
        return Job(lambda: _turns.submit(explained).result()).result()  # Ctrl-C then ends it.
    return _turns.submit(explained).result()


def pause() -> None:
    """Mark the end of a small piece of work: here it may wait for others, or be given up."""
    _turns.pause()
    stop_if_abandoned()


@contextmanager
def _locked() -> Iterator[None]:
    with _lock, torch.inference_mode():
        _local.depth = _depth() + 1
        try:
            yield
        finally:
            _local.depth -= 1
            if not _local.depth:
                memory.dismiss_workers()
                memory.tidy_now_and_then()


@contextmanager
def _explained() -> Iterator[None]:
    stop_if_abandoned()
    try:
        yield
    except ArbiterError:
        raise
    except ImportError as error:
        raise ModelError(f"A local model needs another package: {error}") from error
    except Exception as error:
        # The message is left to the chained cause: it may quote the user's text.
        raise ModelError(f"A local model failed with {type(error).__name__}.") from error


def _after_fork() -> None:
    """The lock's holder and OpenMP's threads are gone, and waiting for either would never end."""
    global _lock, _turns
    _lock, _turns = threading.RLock(), Turns(_locked)
    if hasattr(_local, "depth"):
        torch.set_num_threads(1)


_turns = Turns(_locked)
lifetime.after_fork(_after_fork)


def _depth() -> int:
    return getattr(_local, "depth", 0)


def device() -> torch.device:
    """Return the accelerator if there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def precision() -> torch.dtype:
    """Return bfloat16 where the hardware computes it natively, else float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device().type == "cpu" and any(
            features.get(name) for name in ("avx512_bf16", "amx_bf16")
        )
    return torch.bfloat16 if native else torch.float32


def load(loader: Any, name: str, **options: Any) -> Any:
    """Call `loader.from_pretrained` for a hub name or folder."""
    if (name.startswith(".") or Path(name).is_absolute()) and not Path(name).exists():
        raise ModelError(f"The model {name!r} cannot be loaded: there is no such folder.")
    try:
        return loader.from_pretrained(name, **options)
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise ModelError(f"The model {name!r} cannot be loaded: {cause}") from error


def load_weights(
    loader: Any, name: str, dtype: torch.dtype | str | None = None, **options: Any
) -> Any:
    """Load a model for inference on this machine's best device."""
    if lifetime.is_ours():
        memory.configure()
    # Only the bar for reading weights goes; the hub's own, for a download, stays.
    former = set_tqdm_hook(lambda bar, given, more: bar(*given, **more | {"disable": True}))
    try:
        return load(loader, name, dtype=dtype or precision(), **options).to(device()).eval()
    finally:
        set_tqdm_hook(former)
