"""Support vector machines and Parzen classifiers in Hilbert and Banach spaces.

The estimators follow scikit-learn's conventions, and five of them stand in for its own:
``from rkbs import SVC`` replaces ``from sklearn.svm import SVC``. For a data frame, start with
`TableClassifier` or `TableRegressor`.
"""

from . import _core
from ._banach import BanachSVC, BanachSVR
from ._embedding import Embedding, Estimate
from ._explain import Explanation, explain, plot_curves
from ._files import load, save
from ._linear import LinearSVC, LinearSVR
from ._own_spaces import CustomSpace, SumSpace
from ._parzen import ParzenClassifier
from ._reasons import Reasons, reasons
from ._report import FitWarning, Report
from ._search import GridSearch
from ._svc import SVC, NuSVC
from ._svr import SVR, NuSVR, OneClassSVM
from ._table_model import TableClassifier, TableRegressor
from ._threads import get_threads, set_threads
from ._two_sample import TwoSampleResult, two_sample_test

__version__: str = _core.VERSION

__all__ = [
    "SVC",
    "SVR",
    "BanachSVC",
    "BanachSVR",
    "CustomSpace",
    "Embedding",
    "Estimate",
    "Explanation",
    "FitWarning",
    "GridSearch",
    "LinearSVC",
    "LinearSVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "ParzenClassifier",
    "Reasons",
    "Report",
    "SumSpace",
    "TableClassifier",
    "TableRegressor",
    "TwoSampleResult",
    "explain",
    "get_threads",
    "load",
    "plot_curves",
    "reasons",
    "save",
    "set_threads",
    "two_sample_test",
]

# Pickles name a class by its module, and must outlive the layout of the private ones.
for _name in __all__:
    globals()[_name].__module__ = __name__
