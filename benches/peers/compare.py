"""Runs rkbs beside its peers, each in a process of its own, and prints Markdown tables."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import workloads

Case = dict[str, Any]
Results = dict[str, dict[str, Any]]

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parents[1] / "target" / "release"
RIVALS = ["LIBSVM", "scikit-learn", "oneDAL f64", "oneDAL f32"]
OURS = {
    "rkbs": {},
    "rkbs, 1 thread": {"RAYON_NUM_THREADS": "1"},
    "rkbs, no AVX-512": {"RKBS_SIMD": "avx2"},
}


def read_cases(folder: Path) -> dict[str, Case]:
    """The sets of a folder: NAME.train and NAME.test in svmlight form, and sets.json."""
    cases = {}
    for name, entry in json.loads((folder / "sets.json").read_text()).items():
        case = {"kernel": "rbf"} | {
            key: entry[key] for key in ("kernel", "C", "gamma", "epsilon") if key in entry
        }
        for part in ("train", "test"):
            paths = sorted(folder.glob(f"{name}.{part}*"))
            if not paths:
                sys.exit(f"{folder} has no {name}.{part}")
            case[part] = str(paths[0])
        cases[name] = case
    return cases


def run(solver: str, case: Case, limit: float) -> dict[str, Any]:
    """A solver's figures, or a note that says why there are none."""
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")
    }
    environment |= OURS.get(solver, {})
    if solver == "LIBSVM":
        # Unbound OpenMP threads can run many times slower. Binding would confine oneDAL's own pool.
        environment["OMP_PROC_BIND"] = "true"
    program = (
        [sys.executable, str(HERE / "runners.py")]
        if solver in RIVALS
        else [str(PROGRAMS / "timed_fit")]
    )
    try:
        done = subprocess.run(
            [*program, solver, json.dumps(case)],
            env=environment,
            capture_output=True,
            text=True,
            timeout=limit,
        )
    except subprocess.TimeoutExpired:
        return {"note": f"not done in {limit:.0f} s"}
    if done.returncode != 0:
        return {"note": (done.stderr.strip().splitlines() or ["failed"])[-1]}
    figures: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return figures


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title: str, *names: str) -> None:
    print(f"\n## {title}\n")
    row(*names)
    row(*["---"] * len(names))


def digits(value: float | None, form: str = ".3g") -> str:
    return "" if value is None else format(value, form)


def ratio(
    results: Results, field: str, ours: str = "rkbs", rivals: list[str] = RIVALS
) -> float | None:
    """The best rival's figure over ours."""
    theirs = [results[rival][field] for rival in rivals if field in results.get(rival, {})]
    return min(theirs) / results[ours][field] if theirs and field in results.get(ours, {}) else None


def summarise(everything: dict[str, Results]) -> None:
    header(
        "Times as fast as the fastest peer",
        "Set",
        "Fit",
        "Predict",
        "One row, over LIBSVM",
        "All threads over one",
        "No AVX-512, over LIBSVM",
    )
    for name, results in everything.items():
        ratios = [
            ratio(results, "fit"),
            ratio(results, "predict"),
            ratio(results, "one_row"),
            ratio(results, "fit", rivals=["rkbs, 1 thread"]),
            ratio(results, "fit", "rkbs, no AVX-512", ["LIBSVM"]),
        ]
        row(name, *map(digits, ratios))
    columns = [
        [value for results in everything.values() if (value := ratio(results, field))]
        for field in ("fit", "predict")
    ]
    row(
        "geometric mean",
        *(digits(statistics.geometric_mean(column)) if column else "" for column in columns),
        "",
        "",
        "",
    )


def chosen_cases(arguments: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Case]]:
    for name, case in read_cases(arguments.folder).items() if arguments.folder else ():
        if not arguments.sets or name in arguments.sets:
            yield name, case
    for name in [
        *(workloads.KINDS if arguments.kinds else ()),
        *(workloads.GROWTH if arguments.growth else ()),
    ]:
        yield name, workloads.write(name, scratch)


def main() -> None:
    solvers = [*OURS, *RIVALS, "linfa-svm"]
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        help="NAME.train and NAME.test files, and sets.json with each set's C, gamma and, "
        "for regression, epsilon",
    )
    parser.add_argument("--sets", nargs="+", help="only these sets of the folder")
    parser.add_argument("--kinds", action="store_true", help="add generated kinds of workload")
    parser.add_argument(
        "--growth", action="store_true", help="add 10,000 to 1,000,000 generated rows"
    )
    parser.add_argument("--solvers", nargs="+", choices=solvers, default=solvers)
    parser.add_argument(
        "--seconds",
        type=float,
        default=1.5,
        help="repeat a fit for this long and keep its best time",
    )
    parser.add_argument(
        "--limit", type=float, default=120, help="give up on a solver after this many seconds"
    )
    parser.add_argument("--chart", type=Path, help="draw the ratios to this PNG or SVG")
    arguments = parser.parse_args()
    if not (arguments.folder or arguments.kinds or arguments.growth):
        parser.error("give a folder, --kinds or --growth")

    everything: dict[str, Results] = {}
    header(
        "Figures",
        "Set",
        "Solver",
        "Fit, s",
        "Predict, s",
        "Peak MB beyond the data",
        "Objective",
        "Accuracy or MSE",
    )
    forms = {"fit": ".3g", "predict": ".3g", "peak_mb": ".0f", "objective": ".9g", "score": ".6g"}
    with tempfile.TemporaryDirectory() as scratch:
        for name, case in chosen_cases(arguments, Path(scratch)):
            for solver in arguments.solvers:
                result = run(solver, case | {"seconds": arguments.seconds}, arguments.limit)
                everything.setdefault(name, {})[solver] = result
                cells = [digits(result.get(field), form) for field, form in forms.items()]
                row(name, solver, result.get("note", cells[0]), *cells[1:])
    summarise(everything)
    if arguments.chart:
        dots = [
            (field, name, value)
            for field in ("fit", "predict")
            for name, results in everything.items()
            if (value := ratio(results, field))
        ]
        subprocess.run(
            [PROGRAMS / "chart", arguments.chart], input=json.dumps(dots), text=True, check=True
        )


if __name__ == "__main__":
    main()
