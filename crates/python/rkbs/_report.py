"""What a fit says about itself."""

import sys
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from sklearn.exceptions import ConvergenceWarning


class FitWarning(UserWarning):
    """A doubt about a result, other than convergence. Its message names the remedy."""


@dataclass(frozen=True)
class Report:
    """How a fit went. A Parzen rule solves nothing, so it has only warnings to give.

    Attributes
    ----------
    status : str
        ``"converged"``, ``"iteration_limit"`` or ``"stalled"``.
    objective : float
        The minimised dual objective, summed over pairs of classes.
    gap : float
        The largest violation of optimality, or in a Banach space the relative duality gap.
    iterations : int
        The solver's steps, summed over pairs of classes.
    warnings : tuple of str
        The messages of the warnings that the fit raised.
    """

    status: str
    objective: float
    gap: float
    iterations: int
    warnings: tuple[str, ...]


def warn(message: str, category: type[Warning] = FitWarning) -> None:
    """Warn at the line that called this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_all(doubts: Iterable[tuple[bool, str]]) -> None:
    for is_unfinished, message in doubts:
        warn(message, ConvergenceWarning if is_unfinished else FitWarning)
