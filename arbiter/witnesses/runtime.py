"""Where models run, in which precision, and how they are loaded."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from arbiter.errors import ArbiterError, ModelError
from arbiter.workers import stop_if_abandoned

# Forward passes already use every core, and tokenizers and hooks are not thread-safe.
_MODEL_LOCK = threading.RLock()


@contextmanager
def running() -> Iterator[None]:
    """Take the models for this thread, and report their failures as `ModelError`."""
    with _MODEL_LOCK, torch.inference_mode():
        stop_if_abandoned()
        try:
            yield
        except ArbiterError:
            raise
        except Exception as error:
            # The message is left to the chained cause: it may quote the user's text.
            raise ModelError(f"A local model failed with {type(error).__name__}.") from error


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


def load_weights(loader: Any, name: str, dtype: torch.dtype | None = None, **options: Any) -> Any:
    """Load a model for inference on this machine's best device."""
    return load(loader, name, dtype=dtype or precision(), **options).to(device()).eval()
