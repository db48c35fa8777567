"""Seeded kinds of workload, beyond those of real data sets, on which a solver might fall behind."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import dump_svmlight_file

Sample = tuple[Any, Any]
Draw = Callable[[np.random.Generator, int], Sample]

TEST_ROWS = 2000


def curved(features: int, noise: float) -> Draw:
    """Normal features, labelled by a curved function of four of them plus noise."""

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x = rng.normal(size=(rows, features))
        signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3]
        return x, np.sign(signal + noise * rng.normal(size=rows))

    return draw


def shifted(features: int, distance: float) -> Draw:
    """Two standard normal clouds whose means lie the given distance apart."""

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        y = rng.choice([-1.0, 1.0], rows)
        return rng.normal(size=(rows, features)) + y[:, None] * distance / (
            2 * np.sqrt(features)
        ), y

    return draw


def binary(rng: np.random.Generator, rows: int) -> Sample:
    """About 25 of 2,000 features set, the common ones following Zipf's law."""
    x = (rng.random((rows, 2000)) < 4 / (5 + np.arange(2000))).astype(float)
    return x, np.sign(x @ np.sin(np.arange(2000) ** 2) + rng.normal(size=rows))


def rings(rng: np.random.Generator, rows: int) -> Sample:
    """Four noisy rings of alternating class."""
    ring, angle = rng.integers(4, size=rows), rng.uniform(0, 2 * np.pi, rows)
    radius = 1.5 * (ring + 1) + rng.normal(0, 0.33, rows)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)], ring % 2 * 2.0 - 1


KINDS: dict[str, tuple[Draw, int, dict[str, Any]]] = {
    "200 rows": (curved(10, 0.3), 200, {"C": 1, "gamma": 0.1}),
    "C = 10,000": (curved(6, 0.5), 3000, {"C": 1e4, "gamma": 0.1}),
    "few support vectors": (shifted(10, 7), 200_000, {"C": 1, "gamma": 0.05}),
    "wide dense": (shifted(2000, 4), 3000, {"C": 1, "gamma": 1 / 2000}),
    "sparse binary": (binary, 10_000, {"C": 4, "gamma": 0.02}),
    "linear": (shifted(50, 3), 15_000, {"C": 1, "kernel": "linear"}),
}

GROWTH: dict[str, tuple[Draw, int, dict[str, Any]]] = {
    f"{rows:,} rings": (rings, rows, {"C": 1, "gamma": 0.5})
    for rows in (10_000, 100_000, 1_000_000)
}


def write(name: str, folder: Path) -> dict[str, Any]:
    """Writes a workload's training and test files, and returns its case."""
    draw, rows, settings = (KINDS | GROWTH)[name]
    x, y = draw(np.random.default_rng(0), rows + TEST_ROWS)
    case = {"kernel": "rbf", **settings}
    for part, chosen in (("train", slice(rows)), ("test", slice(rows, None))):
        case[part] = str(folder / f"workload.{part}")
        dump_svmlight_file(x[chosen].round(4), y[chosen], case[part], zero_based=False)
    return case
