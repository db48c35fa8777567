"""How often the default two-sample test rejects at level 0.05, beside two others on the same data.

Usage: python benches/two_sample_columns.py [TRIALS]

The others are its spaces without its columns, and a Kolmogorov-Smirnov test of each column with
Bonferroni's correction. "Named" is how often the first column is said to differ.
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.stats import ks_2samp

import rkbs

ROWS = 300
LEVEL = 0.05
# A loose tolerance spares refining the distances, and has no effect on a p-value.
TOLERANCE = 10.0

Sample = NDArray[np.float64]


def in_first_column(x: Sample, values: Sample) -> Sample:
    return np.column_stack([values, x[:, 1:]])


def correlated(x: Sample, correlation: float) -> Sample:
    return in_first_column(x, np.sqrt(1 - correlation**2) * x[:, 0] + correlation * x[:, 1])


# The columns, and how the second standard normal sample is changed.
CASES: dict[str, tuple[int, Callable[[Sample], Sample]]] = {
    "one of 19 shifted by 0.35": (19, lambda x: in_first_column(x, x[:, 0] + 0.35)),
    "nothing, in 19": (19, lambda x: x),
    "one of 19 stretched by 1.5": (19, lambda x: in_first_column(x, 1.5 * x[:, 0])),
    "all 19 shifted by 0.08": (19, lambda x: x + 0.08),
    "all 19 stretched by 1.04": (19, lambda x: 1.04 * x),
    "two correlated by 0.3": (2, lambda x: correlated(x, 0.3)),
    "one rippled": (1, lambda x: x + 0.075 * np.cos(6 * x)),
    "nothing, in 2": (2, lambda x: x),
}


def verdicts(a: Sample, b: Sample, seed: int) -> list[bool]:
    found = rkbs.two_sample_test(a, b, permutations=199, tol=TOLERANCE, random_state=seed)
    spaces = [str(part.space) for part in found.parts]
    alone = rkbs.two_sample_test(
        a, b, space=spaces, permutations=199, tol=TOLERANCE, random_state=seed
    )
    is_named = any(test.name == 0 and test.p_value <= LEVEL for test in found.columns)
    return [found.reject, alone.reject, ks_2samp(a, b).pvalue.min() <= LEVEL / a.shape[1], is_named]


def main(trials: int) -> None:
    print(f"{'changed':28} default  spaces     K-S   named")
    for name, (columns, change) in CASES.items():
        outcomes = []
        for seed in range(trials):
            a, b = np.random.default_rng(seed).normal(size=(2, ROWS, columns))
            outcomes.append(verdicts(a, change(b), seed))
        shares = "".join(f"{share:8.3f}" for share in np.mean(outcomes, axis=0))
        print(f"{name:28}{shares}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
