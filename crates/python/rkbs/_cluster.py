"""One SVM fit across the workers of Dask. The compiled module does the arithmetic."""

import sys
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

import dask
import numpy as np
from distributed import futures_of
from numpy.typing import ArrayLike
from sklearn.base import clone

from . import _core
from ._arrays import Matrix, to_points
from ._blocks import in_parts
from ._cell_fit import fit_table
from ._columns import Names, column_names
from ._report import warn_all
from ._settings import Rows, Settings, label_names
from ._survey import Block, Survey
from ._svc import SVC
from ._svr import SVR
from ._table_model import TableClassifier, TableModel, TableRegressor

Fitted = TypeVar("Fitted", SVC, SVR, TableClassifier, TableRegressor)

# With fewer rows in a round, its solve would take less time than Dask does to schedule it.
LEAST_INTAKE = 2048

# A fit that ends sooner shows no progress.
QUIET_SECONDS = 1.0

# A shard, its offer, and the seconds that the round took it.
Step = tuple[_core.Shard, bytes, float]


@dataclass(frozen=True, kw_only=True)
class Progress:
    """How far a fit across workers has come.

    Attributes
    ----------
    rounds : int
        The rounds so far.
    gap : float
        The largest violation of optimality among the rows that the last round looked at.
    bytes_sent, bytes_received : int
        What the coordinator has sent to each worker, and has received from all.
    coordinator_seconds, worker_seconds : float
        The time of the coordinator's solves, and that of all the workers' rounds added up.
    """

    rounds: int
    gap: float
    bytes_sent: int
    bytes_received: int
    coordinator_seconds: float
    worker_seconds: float


def fit(
    estimator: Fitted,
    X: Matrix,
    y: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    progress: bool | Callable[[Progress], object] = True,
) -> Fitted:
    """Fit a table model, an `rkbs.SVC` or an `rkbs.SVR` across the workers, and return it.

    The table model takes raw frames, and fits its cells as tasks. For an SVM each block of rows
    stays on its worker, while this process solves for a few thousand at a time. `progress` is
    whether to show a line on stderr, or a function that gets a `Progress` after each round of an
    SVM. A fit that fails leaves the estimator as it was.
    """
    _refuse_others(estimator)
    if y is None:
        raise ValueError(f"{type(estimator).__name__} requires y to be passed, but y is None")
    fitted = clone(estimator)
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        # What a task needs is part of the graph, so that Dask can run a lost one again.
        warnings.filterwarnings("ignore", "Sending large graph")
        show = _line(stack) if progress is True else lambda _: None
        if isinstance(fitted, TableModel):
            fit_table(fitted, in_parts(X, y, sample_weight, as_table=True), show)
        else:
            tell = (
                progress
                if callable(progress)
                else lambda it: show(f"round {it.rounds}, gap {it.gap:.1e}")
            )
            _fit_exactly(fitted, column_names(X), in_parts(X, y, sample_weight), tell)
    if isinstance(label_name := getattr(y, "name", None), str):
        fitted._label_name = label_name
    estimator.__dict__ = vars(fitted)
    return estimator


def _fit_exactly(
    fitted: SVC | SVR, names: Names, parts: list[Any], show: Callable[[Progress], object]
) -> None:
    blocks = [dask.delayed(Block.checked)(part, isinstance(fitted, SVC)) for part in parts]
    with ExitStack() as stack:
        # Dask would keep the tasks for as long as a traceback refers to them.
        held: list[Any] = []
        stack.callback(_cancel, held)
        held[:] = dask.persist(*blocks)
        survey = Survey(held)
        settings, sample = _settings(fitted, survey)
        sizes = survey.counts.tolist(), survey.totals.tolist()
        coordinator = _core.Coordinator(settings, sample, survey.spread, sizes, LEAST_INTAKE)
        # Nothing else may refer to the blocks, so that each goes once its shard has its rows.
        held[:] = _shards(held, coordinator.plan(), survey)
        _run_rounds(coordinator, held, show)
    if names and all(isinstance(name, str) for name in names):
        fitted.feature_names_in_ = np.array(names, dtype=object)
    fitted._adopt(coordinator.model(_rows(survey.probes, survey.labels)))
    fitted._finish(None)
    warn_all(fitted._model.warnings())


def _shards(blocks: list[Any], plan: bytes, survey: Survey) -> list[Any]:
    places = zip(blocks, survey.first_rows, survey.checksums, survey.block_rows, strict=True)
    return [
        dask.delayed(_start)(block, plan, survey.labels, first, checksum)
        for block, first, checksum, rows in places
        if rows
    ]


def _refuse_others(estimator: Any) -> None:
    if isinstance(estimator, TableModel):
        return
    if not isinstance(estimator, SVC | SVR):
        kind = type(estimator)
        raise TypeError(
            f"rkbs.dask.fit takes a table model, SVC or SVR of rkbs, not {kind.__name__}"
        )
    if callable(estimator.kernel):
        raise ValueError("a fit across machines cannot take a function as its kernel")
    if estimator.cell_rows is not None or getattr(estimator, "threshold", None) is not None:
        raise ValueError("an exact fit across machines cannot take cell_rows or threshold")
    if estimator.warm_start:
        raise ValueError("a fit across machines cannot take warm_start=True")


def _settings(estimator: SVC | SVR, survey: Survey) -> tuple[Settings, Rows]:
    """Record the shape and classes in the estimator, and give its settings and the sample."""
    estimator.shape_fit_ = sum(survey.block_rows), survey.sample.shape[1]
    estimator.n_features_in_ = survey.sample.shape[1]
    if survey.labels is None:
        sample = Rows(to_points(survey.sample), np.empty(0), [], np.empty(0))
        return estimator._settings(sample), sample
    assert isinstance(estimator, SVC)
    estimator.classes_, count = survey.labels, len(survey.labels)
    targets = np.arange(count, dtype=np.float64)
    sample = Rows(to_points(survey.sample), targets, label_names(survey.labels), np.ones(count))
    settings = estimator._settings(sample)
    if estimator.class_weight == "balanced":
        estimator.class_weight_ = survey.class_rows.mean() / survey.class_rows
        settings.balanced, settings.class_weights = False, estimator.class_weight_.tolist()
    return settings, sample


def _rows(block: Block, labels: Any) -> Rows:
    targets = block.y if labels is None else np.searchsorted(labels, block.y).astype(np.float64)
    return Rows(to_points(block.X), targets, [], block.weights)


def _start(block: Block, plan: bytes, labels: Any, first_row: int, checksum: int) -> Step:
    # The coordinator knows a row only by its number.
    if block.checksum() != checksum:
        raise RuntimeError(
            "a block was lost with its worker, and Dask made it again with other rows or in "
            "another order; fit again, or first write the rows to files and fit on those"
        )
    return _core.new_shard(plan, _rows(block, labels), first_row), b"", 0.0


def _advance(last: Step, orders: bytes) -> Step:
    start = time.perf_counter()
    shard, offer = last[0].advance(orders)
    return shard, offer, time.perf_counter() - start


def _run_rounds(
    coordinator: _core.Coordinator,
    held: list[Any],
    show: Callable[[Progress], object],
) -> None:
    """`held` is kept to the collections that the cluster holds for this fit."""
    so_far = Progress(
        rounds=0,
        gap=np.inf,
        bytes_sent=0,
        bytes_received=0,
        coordinator_seconds=0.0,
        worker_seconds=0.0,
    )
    orders = coordinator.orders()
    while orders is not None:
        shared = dask.delayed(orders)
        held[:] = dask.persist(*(dask.delayed(_advance)(step, shared) for step in held))
        offers, seconds = zip(*dask.compute(*(step[1:] for step in held)), strict=True)
        start, sent = time.perf_counter(), len(orders)
        gap = coordinator.hear(list(offers))
        orders = coordinator.orders()
        so_far = Progress(
            rounds=so_far.rounds + 1,
            gap=gap,
            bytes_sent=so_far.bytes_sent + sent,
            bytes_received=so_far.bytes_received + sum(map(len, offers)),
            coordinator_seconds=so_far.coordinator_seconds + time.perf_counter() - start,
            worker_seconds=so_far.worker_seconds + sum(seconds),
        )
        show(so_far)


def _cancel(collections: list[Any]) -> None:
    for future in futures_of(collections):
        future.cancel()


def _line(stack: ExitStack) -> Callable[[str], None]:
    """Shows progress on one line, which the stack ends."""
    start = time.monotonic()
    is_shown = False

    def show(stage: str) -> None:
        nonlocal is_shown
        if (seconds := time.monotonic() - start) >= QUIET_SECONDS:
            print(f"\r[rkbs] {seconds:.0f} s, {stage:32}", end="", file=sys.stderr, flush=True)
            is_shown = True

    stack.callback(lambda: print(file=sys.stderr) if is_shown else None)
    return show
