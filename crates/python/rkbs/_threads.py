"""How many threads a call may use. The compiled module asks before each call."""

import functools
import multiprocessing
import os
import sys

from . import _core
from ._settings import whole

MOST_THREADS = 1024

_cores = functools.cache(_core.cores)
_chosen = 0


def _count_in(variable: str) -> int:
    """Zero, if the variable holds no count."""
    value = os.environ.get(variable, "").strip()
    return int(value) if value.isdecimal() else 0


def _openmp_limit() -> int:
    """Dask sets its workers' variables in the process that starts them, and leaves them there."""
    limit = _count_in("OMP_NUM_THREADS")
    if not limit or "distributed" not in sys.modules or multiprocessing.parent_process():
        return limit
    for_workers = sys.modules["dask"].config.get("distributed.nanny.pre-spawn-environ", {})
    are_set = all(name in os.environ for name, value in for_workers.items() if value is not None)
    return 0 if are_set and str(for_workers.get("OMP_NUM_THREADS")) == str(limit) else limit


# A limit that was there before any cluster is the user's own, even if it equals Dask's.
_limit_on_import = _openmp_limit()


def set_threads(threads: int) -> None:
    """Limit the threads of each later call in this process. No result depends on them.

    Zero restores the default: ``RAYON_NUM_THREADS``, else ``OMP_NUM_THREADS``, else one per core.
    """
    global _chosen
    _chosen = whole("threads", threads, most=MOST_THREADS)


def get_threads() -> int:
    """The number of threads that a call would use now."""
    is_unchanged = _count_in("OMP_NUM_THREADS") == _limit_on_import
    shared_limit = _limit_on_import if is_unchanged else _openmp_limit()
    return min(_chosen or _count_in("RAYON_NUM_THREADS") or shared_limit or _cores(), MOST_THREADS)
