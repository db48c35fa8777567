"""The figures of a comparison as the Markdown tables of docs/performance.md."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

# By solver, the figures on one set.
Results = dict[str, dict[str, Any]]

RIVALS = ["LIBSVM", "scikit-learn", "oneDAL f64", "oneDAL f32"]
# Below this many seconds on one thread, waking the others outweighs any serial work.
LONG_FIT = 1.0

FIGURES = {
    "Seconds to fit": ("fit", ".3g"),
    "Seconds to predict": ("predict", ".3g"),
    "Megabytes beyond the data": ("peak_mb", ",.0f"),
    "Megabytes of the saved model": ("saved_mb", ".1f"),
    "Objective": ("objective", ".9g"),
    "Accuracy or mean squared error": ("score", ".5g"),
}


def ratio(results: Results, field: str, rivals: Sequence[str] = RIVALS) -> float | None:
    """The best rival's figure over ours."""
    theirs = [results[rival][field] for rival in rivals if field in results.get(rival, {})]
    ours = results.get("rkbs", {})
    return min(theirs) / ours[field] if theirs and field in ours else None


def serial_share(results: Results) -> float | None:
    """The time for which all threads but one are idle, as a share of the time on one thread."""
    shared, alone = results.get("rkbs", {}), results.get("rkbs, 1 thread", {})
    if shared.get("threads", 1) == 1 or alone.get("fit", 0) < LONG_FIT:
        return None
    idle = max(0, shared["threads"] - shared["busy_threads"]) / (shared["threads"] - 1)
    return float(idle * shared["fit"] / alone["fit"])


RATIOS: dict[str, Callable[[Results], float | None]] = {
    "Fit": lambda results: ratio(results, "fit"),
    "Predict": lambda results: ratio(results, "predict"),
    "One row, over LIBSVM": lambda results: ratio(results, "one_row"),
    "Predict, over LinearSVC": lambda results: ratio(results, "predict", rivals=["LinearSVC"]),
    "Fit, over one thread": lambda results: ratio(results, "fit", rivals=["rkbs, 1 thread"]),
    "Fit, over a user's profile": lambda results: ratio(results, "fit", rivals=["rkbs, profile"]),
}


def digits(value: float | None, form: str = ".3g") -> str:
    return "" if value is None else format(value, form)


def print_table(title: str, columns: dict[str, dict[str, str]]) -> None:
    """Prints cells given by column and row, without the empty columns and rows."""
    columns = {name: cells for name, cells in columns.items() if any(cells.values())}
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in names]
    if columns:
        print(f"\n### {title}\n")
        for row in [["Set", *columns], ["---"] * (1 + len(columns)), *rows]:
            if any(row[1:]):
                print("| " + " | ".join(row) + " |")


def print_all(everything: dict[str, Results]) -> None:
    columns = {}
    for title, of in RATIOS.items():
        values = {name: value for name, results in everything.items() if (value := of(results))}
        columns[title] = dict.fromkeys(everything, "")
        if values:
            mean, worst = statistics.geometric_mean(values.values()), min(values.values())
            values |= {"Geometric mean": mean, "Worst": worst}
            columns[title] |= {name: digits(value) for name, value in values.items()}
    shares = {name: serial_share(results) for name, results in everything.items()}
    columns["Serial share"] = {name: digits(share, ".0%") for name, share in shares.items()}
    print_table("Times as fast as the fastest peer", columns)

    solvers = dict.fromkeys(solver for results in everything.values() for solver in results)
    for title, (field, form) in FIGURES.items():
        columns = {solver: dict.fromkeys(everything, "") for solver in solvers}
        for name, results in everything.items():
            for solver, figures in results.items():
                if field == "fit":
                    columns[solver][name] = figures.get("note") or digits(figures.get(field), form)
                elif not solver.startswith("rkbs,"):
                    columns[solver][name] = digits(figures.get(field), form)
        print_table(title, columns)
