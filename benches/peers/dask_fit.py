"""Times one fit on one and two Dask workers of one thread each, beside an ordinary fit on two.

Usage: python benches/peers/dask_fit.py [SVMLIGHT_FILE C GAMMA]

It runs the file, if one is given, and then 500,000 generated rows. rkbs must be a release build.
The client may use two threads throughout; it solves while the workers wait.
"""

import sys
import time
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, wait
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from workloads import rings

import rkbs
import rkbs.dask

GENERATED_ROWS = 500_000
MACHINES = (8, 64)


def spread(
    client: Client, workers: int, svc: rkbs.SVC, X: Any, y: Any
) -> tuple[float, rkbs.SVC, rkbs.dask.Progress]:
    """The seconds of a fit whose rows already lie on the workers, its result and its last round."""
    rows = da.from_array(X, chunks=(-(-len(X) // workers), -1))
    rows, labels = client.persist([rows, da.from_array(y, chunks=rows.chunks[:1])])
    wait([rows, labels])
    rounds: list[rkbs.dask.Progress] = []
    start = time.perf_counter()
    fitted = rkbs.dask.fit(clone(svc), rows, labels, progress=rounds.append)
    return time.perf_counter() - start, fitted, rounds[-1]


def measure(name: str, svc: rkbs.SVC, X: Any, y: Any) -> None:
    start = time.perf_counter()
    alone = clone(svc).fit(X, y)
    ordinary = time.perf_counter() - start
    print(f"\n{name}: {len(X):,} rows, {len(alone.support_):,} support vectors")
    print(f"ordinary fit on two threads: {ordinary:.1f} s", flush=True)
    times = []
    for workers in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with Client(n_workers=workers, **options) as client:
            rkbs.dask.limit_threads(client, 1)
            seconds, fitted, last = spread(client, workers, svc, X, y)
        error = abs(fitted.report_.objective / alone.report_.objective - 1)
        share = last.coordinator_seconds / (last.coordinator_seconds + last.worker_seconds)
        print(
            f"{workers} worker(s): {seconds:.1f} s, {last.rounds} rounds, "
            f"{last.bytes_sent / 1e6:.1f} MB to each worker, {last.bytes_received / 1e6:.1f} MB "
            f"back, coordinator {last.coordinator_seconds:.1f} s or {share:.0%} of the work, "
            f"objective off by {error:.0e}",
            flush=True,
        )
        times.append((seconds, last.worker_seconds))
    (one, divisible), (two, _) = times
    print(f"two workers: {one / two:.2f} times the speed of one, ", end="")
    print(f"{two / ordinary:.2f} times the time of the ordinary fit")
    for machines in MACHINES:
        gain = one / (one - divisible + divisible / machines)
        print(
            f"estimate for {machines} workers, by Amdahl's law: {gain:.1f} times the speed of one"
        )


def main() -> None:
    rkbs.set_threads(2)
    if len(sys.argv) > 1:
        path, c, gamma = sys.argv[1:]
        X, y = load_svmlight_file(path)
        measure(path, rkbs.SVC(C=float(c), gamma=float(gamma), cache_size=1000), X.toarray(), y)
    X, y = rings(np.random.default_rng(0), GENERATED_ROWS)
    measure("rings", rkbs.SVC(C=1, gamma=0.5, cache_size=1000), X, y)


if __name__ == "__main__":
    main()
