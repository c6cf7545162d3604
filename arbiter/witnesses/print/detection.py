"""RapidOCR's detector of print, run with subnormal numbers taken as zero.

Such numbers arise in two of its layers, and take an Intel CPU more than half of a pass.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from omegaconf import OmegaConf
from onnxruntime import InferenceSession, SessionOptions
from rapidocr.ch_ppocr_det import TextDetector


class LineFinder:
    """Finds the lines of print, with the settings of a `RapidOCR` engine."""

    def __init__(self, settings: Any) -> None:
        name = f"{settings.Det.ocr_version.value}_det_{settings.Det.model_type.value}.onnx"
        options = SessionOptions()
        options.enable_cpu_mem_arena = False  # It would keep what the largest page needed.
        options.add_session_config_entry("session.set_denormal_as_zero", "1")
        with _without_subnormals():
            session = InferenceSession(
                settings.Global.model_root_dir / name, options, ["CPUExecutionProvider"]
            )
        own: Any = OmegaConf.create(
            {**settings.Det, "session": session}, flags={"allow_objects": True}
        )
        self._detect = TextDetector(own)

    def lines(self, pixels: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        """Return the four corners of each line."""
        with _without_subnormals():
            boxes = self._detect(np.ascontiguousarray(pixels)).boxes
        return [] if boxes is None else list(np.asarray(boxes, np.float32))


@contextmanager
def _without_subnormals() -> Iterator[None]:
    """ONNX Runtime sets this for its own threads, and leaves it set on the one that loads it."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
