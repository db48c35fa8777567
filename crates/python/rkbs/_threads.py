"""How many threads a call may use."""

from . import _core


def set_threads(threads: int) -> None:
    """Limit the threads of each later call in this process. No result depends on them.

    Zero restores the default: ``RAYON_NUM_THREADS``, else ``OMP_NUM_THREADS``, else one per core.
    """
    _core.set_threads(threads)


def get_threads() -> int:
    """The number of threads that a call would use now."""
    return _core.get_threads()
