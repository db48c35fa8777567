"""The function that separates two samples, for a kernel that is a function."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Floats
from ._kernel import KernelFunction, count_rows, kernel_matrix


def pooled_matrix(kernel: KernelFunction, a: Any, b: Any) -> Floats:
    """The kernel's values among the inputs of both samples, the first sample's first."""
    blocks = [[kernel_matrix(kernel, left, right) for right in (a, b)] for left in (a, b)]
    return np.block(blocks).astype(np.float64, copy=False)


@dataclass(frozen=True)
class FunctionWitness:
    """The difference of two mean kernel values, shifted and scaled as the library's witness is."""

    kernel: KernelFunction
    a: Any
    b: Any
    distance: float

    def _difference(self, X: Any) -> Floats:
        first, second = (kernel_matrix(self.kernel, X, sample) for sample in (self.a, self.b))
        return np.asarray(first.mean(axis=1) - second.mean(axis=1), dtype=np.float64)

    def __call__(self, X: Any) -> Floats:
        if self.distance == 0:
            return np.zeros(count_rows(X))
        middle = float(self._difference(self.a).mean()) - self.distance**2 / 2
        return (self._difference(X) - middle) / self.distance
