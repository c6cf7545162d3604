"""Small fitted classifiers, stored as safetensors."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from arbiter.errors import ModelError
from arbiter.witnesses.scores import log_softmax

FORMAT_VERSION = 1


def standardisation(features: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each feature's centre and spread, floored so that a dead one is not blown up."""
    spread = features.std(0)
    return features.mean(0), np.maximum(spread, 0.05 * np.median(spread) + 1e-9)


@dataclass(frozen=True, kw_only=True)
class Head:
    """A multinomial logistic regression."""

    labels: tuple[str, ...]
    arrays: Mapping[str, NDArray[np.float32]]
    """`weights` and `bias`, and whatever else its user keeps beside them."""
    notes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, features: NDArray[Any], labels: Sequence[str], regularisation: float) -> Self:
        """Fit on standardised features, with every label weighted alike."""
        from sklearn.linear_model import LogisticRegression

        centre, spread = standardisation(features)
        model: Any = LogisticRegression(
            C=1 / regularisation, max_iter=2000, class_weight="balanced"
        )
        model.fit((features - centre) / spread, labels)
        weights = model.coef_.astype(np.float64) / spread
        bias = model.intercept_ - weights @ centre
        if len(model.classes_) == 2:
            weights, bias = np.vstack([0 * weights, weights]), np.array([0, bias[0]])
        arrays = {"weights": weights.astype(np.float32), "bias": bias.astype(np.float32)}
        return cls(labels=tuple(map(str, model.classes_)), arrays=arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a head that `save` wrote."""
        try:
            with safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["arbiter"])
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (OSError, SafetensorError) as error:
            raise ModelError(f"The fitted file {path} cannot be read: {error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path} was not written by `arbiter sounds fit`.") from error
        if about["format"] != FORMAT_VERSION:
            raise ModelError(f"{path} has format {about['format']}; upgrade Arbiter to read it.")
        return cls(labels=tuple(about["labels"]), arrays=arrays, notes=about["notes"])

    def save(self, path: str | Path) -> None:
        """Write the head; the file holds numbers and names, never code."""
        about = {"format": FORMAT_VERSION, "labels": self.labels, "notes": dict(self.notes)}
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        Path(path).write_bytes(save(arrays, metadata={"arbiter": json.dumps(about)}))

    def log_probabilities(self, features: ArrayLike) -> NDArray[np.float64]:
        """Return one score for each label, along the last axis."""
        # Not a BLAS product: its threads would spin on the cores that torch needs next.
        scores = np.einsum("...f,lf->...l", np.asarray(features), self.arrays["weights"])
        return log_softmax(scores + self.arrays["bias"])
