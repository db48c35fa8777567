"""Runs rkbs beside its peers, each in a process of its own, and prints Markdown tables."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tables
import workloads

Case = dict[str, Any]

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"
PYTHON_PEERS = [*tables.RIVALS, "LinearSVC"]
ENVIRONMENTS = {
    "rkbs": {},
    "rkbs, 1 thread": {"RAYON_NUM_THREADS": "1"},
    "rkbs, profile": {},
    # Unbound OpenMP threads can run many times slower. Binding would confine oneDAL's own pool.
    "LIBSVM": {"OMP_PROC_BIND": "true"},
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


def command(solver: str, case: Case) -> list[str]:
    if solver in PYTHON_PEERS:
        return [sys.executable, str(HERE / "runners.py"), solver, json.dumps(case)]
    return [str(TARGET / "release" / "timed_fit"), solver, json.dumps(case)]


def run(solver: str, case: Case, arguments: argparse.Namespace) -> dict[str, Any]:
    """A solver's figures, or a note that says why there are none."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    try:
        done = subprocess.run(
            command(solver, case | {"seconds": arguments.seconds}),
            env=inherited | ENVIRONMENTS.get(solver, {}),
            capture_output=True,
            text=True,
            timeout=arguments.limit,
        )
    except subprocess.TimeoutExpired:
        return {"note": f"over {arguments.limit:.0f} s"}
    if done.returncode != 0:
        return {"note": (done.stderr.strip().splitlines() or ["failed"])[-1]}
    figures: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return figures


def chosen_cases(arguments: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    def is_chosen(name: str) -> bool:
        return not arguments.sets or name in arguments.sets

    if arguments.folder:
        yield from (item for item in read_cases(arguments.folder).items() if is_chosen(item[0]))
    recipes = {name: it for part in arguments.parts for name, it in workloads.PARTS[part].items()}
    if arguments.embed:
        recipes["embeddings"] = workloads.embedded(*arguments.embed), workloads.EMBEDDINGS
    for name in filter(is_chosen, recipes):
        yield name, workloads.prepare(name, *recipes[name], TARGET / "workloads")


def parse() -> argparse.Namespace:
    solvers = list(dict.fromkeys([*ENVIRONMENTS, *PYTHON_PEERS, "linfa-svm"]))
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    add = parser.add_argument
    add(
        "folder",
        nargs="?",
        type=Path,
        help="NAME.train and NAME.test files, and sets.json with each set's C, gamma and, "
        "for regression, epsilon",
    )
    add("--parts", nargs="+", choices=workloads.PARTS, default=[], help="add these workloads")
    add("--embed", nargs=2, metavar=("CSV", "COLUMN"), help="add the embeddings of these texts")
    add("--sets", nargs="+", help="only these sets and workloads")
    add("--solvers", nargs="*", choices=solvers, default=solvers, help="none only writes the data")
    add("--seconds", type=float, default=1.5, help="repeat a fit for this long, and keep the best")
    add("--limit", type=float, default=200, help="give up on a solver after this many seconds")
    add("--keep", type=Path, help="add the figures to this JSON file, and print all that it holds")
    add("--chart", type=Path, help="draw the ratios to this PNG or SVG")
    arguments = parser.parse_args()
    if not (arguments.folder or arguments.parts or arguments.embed or arguments.keep):
        parser.error("give a folder, --parts, --embed or --keep")
    return arguments


def main() -> None:
    arguments = parse()
    kept = arguments.keep
    everything = json.loads(kept.read_text()) if kept and kept.exists() else {}
    for name, case in chosen_cases(arguments):
        for solver in arguments.solvers:
            result = everything.setdefault(name, {})[solver] = run(solver, case, arguments)
            print(name, solver, json.dumps(result), sep=": ", file=sys.stderr)
            if kept:
                kept.write_text(json.dumps(everything))
    tables.print_all(everything)
    if arguments.chart:
        dots = [
            (field, name, value)
            for field in ("fit", "predict")
            for name, results in everything.items()
            if (value := tables.ratio(results, field))
        ]
        chart = [TARGET / "release" / "chart", arguments.chart]
        subprocess.run(chart, input=json.dumps(dots), text=True, check=True)


if __name__ == "__main__":
    main()
