"""The peer of src/bin/distance_numpy.rs. Prints the seconds taken and the distance."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

FEATURES = 10
NODES = 1024
BATCH = 128

Array = NDArray[np.float64]


def mean_embedding(points: Array, nodes: Array, pool: ThreadPoolExecutor) -> Array:
    def sums(start: int) -> Array:
        phases = points[start : start + BATCH] @ nodes.T
        return np.stack([np.cos(phases).sum(0), np.sin(phases).sum(0)])

    total = np.zeros((2, NODES))
    for part in pool.map(sums, range(0, len(points), BATCH)):
        total += part
    return total / len(points)


def main() -> None:
    values = np.fromfile(sys.argv[1], dtype="<f8").reshape(-1, FEATURES)
    nodes, (a, b) = values[:NODES], np.split(values[NODES:], 2)
    start = time.perf_counter()
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        difference = mean_embedding(a, nodes, pool) - mean_embedding(b, nodes, pool)
    distance = np.mean((difference**2).sum(0) ** 2) ** 0.25
    print(time.perf_counter() - start, distance)


if __name__ == "__main__":
    main()
