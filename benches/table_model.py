"""`rkbs train` with no option, beside tuned LightGBM and CatBoost with its defaults.

FOLDER holds a NAME.csv.gz for each table, with shuffled rows and the label last, and tables.json:

    {"NAME": {"task": "classify", "dates": [], "texts": [], "small": {"train": 3000, "test": 4000}}}

The first rows train and the next ones test. "large" is a second such split. rkbs gets the file as
it is, and the peers get features of the named dates and texts. An error is 1 − AUC, or the RMSE
over the targets' deviation, and a ratio is ours over the peer's. It needs GNU time.
"""

import argparse
import importlib.util
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

Figures: TypeAlias = dict[str, float]

# LightGBM's candidates, as leaves and least rows in a leaf.
CANDIDATES = {
    "small": [(4, 20), (12, 3), (12, 20), (40, 3), (40, 20)],
    "large": [(8, 20), (31, 20), (127, 20)],
}
SHARED = {"learning_rate": 0.06, "feature_fraction": 0.7, "feature_pre_filter": False}
FOLDS, MOST_TREES, PATIENCE = 3, 3000, 40
# The refit has more rows than a fold, and so takes more trees.
REFIT_TREES = 1.15
WORDS, GRAM_DIRECTIONS = 300, 30


@dataclass
class Split:
    """The cells as the file spells them, the peers' features, and class numbers or targets."""

    size: str
    rows: int
    cells: pd.DataFrame
    features: pd.DataFrame
    classes: list[str]
    y: Any

    def figures(self, answers: Any, train: float, predict: float) -> Figures:
        truth, seconds = self.y[self.rows :], {"train": train, "predict": predict}
        if not self.classes:
            rmse = root_mean_squared_error(truth, answers)
            return seconds | {"score": rmse, "error": rmse / truth.std(), "log loss": np.nan}
        auc = np.mean([roc_auc_score(truth == it, answers[:, it]) for it in np.unique(truth)])
        loss = log_loss(truth, answers, labels=range(len(self.classes)))
        return seconds | {"score": float(auc), "error": float(1 - auc), "log loss": loss}


def timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def peer_features(column: pd.Series, rows: int, about: dict[str, Any]) -> list[pd.Series]:
    known = column[:rows]
    if column.name in about["dates"]:
        when = pd.to_datetime(column.astype(str), errors="coerce", format="mixed", utc=True)
        age = (when - when.min()).dt.total_seconds()
        return [age, when.dt.day_of_year, when.dt.day_of_week, when.dt.hour]
    if column.name in about["texts"] and 2 * known.nunique() > known.count():
        texts = column.fillna("").astype(str)
        of_grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 4)).fit(texts[:rows])
        grams = of_grams.transform(texts)
        directions = TruncatedSVD(GRAM_DIRECTIONS, random_state=0).fit(grams[:rows])
        words = TfidfVectorizer(max_features=WORDS).fit(texts[:rows]).transform(texts)
        return [pd.Series(it) for it in (*directions.transform(grams).T, *words.toarray().T)]
    return [column if column.dtype.kind in "bif" else column.astype("category")]


def read(path: Path, about: dict[str, Any], size: str) -> Split:
    rows = about[size]["train"]
    used = rows + about[size]["test"]
    cells = pd.read_csv(path, nrows=used, dtype=str, keep_default_na=False)
    typed = pd.read_csv(path, nrows=used, na_values="?", low_memory=False).iloc[:, :-1]
    made = [it for _, column in typed.items() for it in peer_features(column, rows, about)]
    features, labels = pd.concat(made, axis=1, ignore_index=True), cells.iloc[:, -1]
    if about["task"] == "regress":
        return Split(size, rows, cells, features, [], labels.to_numpy(float))
    y, classes = pd.factorize(labels, sort=True)
    return Split(size, rows, cells, features, list(classes), y)


def run_rkbs(program: Path, split: Split) -> Figures:
    """The program's seconds include reading and writing files."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        split.cells[: split.rows].to_csv(folder / "train.csv", index=False)
        split.cells.iloc[split.rows :, :-1].to_csv(folder / "test.csv", index=False)

        def run(line: str) -> tuple[float, float]:
            """Its seconds and peak gigabytes."""
            command = ["/usr/bin/time", "-f", "%M", str(program.resolve()), *line.split()]
            done, spent = timed(lambda: subprocess.run(command, cwd=folder, capture_output=True))
            if done.returncode:
                raise RuntimeError(done.stderr.decode())
            return spent, int(done.stderr.split()[-1]) * 1024 / 1e9

        train, gigabytes = run("train train.csv -o model")
        flag = "--probability" if split.classes else ""
        predict = run(f"predict model test.csv --csv -o answers.csv {flag}")[0]
        columns = [f"probability_{label}" for label in split.classes] or "prediction"
        answers = pd.read_csv(folder / "answers.csv")[columns].to_numpy()
        more = {"in process": in_process(folder), "GB": gigabytes}
        return split.figures(answers, train, predict) | more


def in_process(folder: Path) -> float:
    """The seconds to predict a frame with a loaded model, which is how the peers are timed."""
    if not importlib.util.find_spec("rkbs"):
        return np.nan
    import rkbs

    model, frame = rkbs.load(folder / "model"), pd.read_csv(folder / "test.csv", low_memory=False)
    return timed(lambda: getattr(model, "predict_proba", model.predict)(frame))[1]


def run_lightgbm(split: Split) -> Figures:
    import lightgbm

    count, x, y = len(split.classes), split.features[: split.rows], split.y[: split.rows]
    objective = {0: "l2", 2: "binary"}.get(count, "multiclass")
    shared = SHARED | {
        "objective": objective,
        "num_class": count if count > 2 else 1,
        "verbose": -1,
    }

    def validated(leaves: int, least_rows: int) -> tuple[float, int, dict[str, Any]]:
        settings = shared | {"num_leaves": leaves, "min_data_in_leaf": least_rows}
        stop = lightgbm.early_stopping(PATIENCE, verbose=False)
        data, folds = lightgbm.Dataset(x, y), {"nfold": FOLDS, "stratified": count > 0}
        history = lightgbm.cv(settings, data, MOST_TREES, callbacks=[stop], **folds)
        losses = next(values for key, values in history.items() if key.endswith("-mean"))
        return losses[-1], len(losses), settings

    def search() -> Any:
        tried = [validated(*candidate) for candidate in CANDIDATES[split.size]]
        _, trees, best = min(tried, key=lambda outcome: outcome[0])
        return lightgbm.train(best, lightgbm.Dataset(x, y), int(REFIT_TREES * trees))

    model, train = timed(search)
    answers, predict = timed(lambda: model.predict(split.features[split.rows :]))
    return split.figures(np.c_[1 - answers, answers] if count == 2 else answers, train, predict)


def run_catboost(split: Split) -> Figures:
    import catboost

    x = split.features.copy()
    categories = list(x.select_dtypes("category"))
    for column in categories:
        x[column] = x[column].cat.codes
    kind = catboost.CatBoostClassifier if split.classes else catboost.CatBoostRegressor
    model = kind(cat_features=categories, verbose=False, allow_writing_files=False)
    train = timed(lambda: model.fit(x[: split.rows], split.y[: split.rows]))[1]
    answer = model.predict_proba if split.classes else model.predict
    answers, predict = timed(lambda: answer(x[split.rows :]))
    return split.figures(answers, train, predict)


PEERS = {"LightGBM": run_lightgbm, "CatBoost": run_catboost}


def compared(ours: Figures, peers: dict[str, Figures]) -> dict[str, Figures]:
    """One line of the results, in its three groups of columns."""
    everyone, lightgbm = {"rkbs": ours} | peers, peers["LightGBM"]
    ratios = {f"Error / {name}": ours["error"] / it["error"] for name, it in peers.items()}
    ratios["Log loss / LightGBM"] = ours["log loss"] / lightgbm["log loss"]
    ratios["Train / LightGBM"] = ours["train"] / lightgbm["train"]
    seconds = {
        f"{name} {job} (s)": it[job]
        for job in ("train", "predict")
        for name, it in everyone.items()
    }
    seconds["rkbs predict in process (s)"] = ours["in process"]
    scores = {name: it["score"] for name, it in everyone.items()}
    return {"scores": scores, "ratios": ratios, "seconds": seconds}


def print_table(facts: dict[str, Any], lines: dict[str, dict[str, Figures]]) -> None:
    scores, ratios, seconds = (
        pd.DataFrame({name: line[group] for name, line in lines.items()}).T
        for group in ("scores", "ratios", "seconds")
    )
    summed = []
    for group, form in (ratios, "{:.3f}"), (seconds, "{:.3g}"):
        totals = {"Geometric mean": np.exp(np.log(group).mean()), "Worst": group.max()}
        both = pd.concat([group, pd.DataFrame(totals).T]).dropna(axis=1, how="all")
        summed.append(both.map(form.format, na_action="ignore"))
    table = pd.concat([pd.DataFrame(facts).T, scores.map("{:.5g}".format), *summed], axis=1)
    table = table.fillna("").reset_index(names="Table")
    for cells in (table.columns, ["---"] * table.shape[1], *table.to_numpy()):
        print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("names", nargs="*", help="only these tables")
    parser.add_argument(
        "--large", action="store_const", const="large", default="small", dest="size"
    )
    parser.add_argument("--peers", type=Path, help="keep the peers' results here, and reuse them")
    asked = parser.parse_args()
    kept = json.loads(asked.peers.read_text()) if asked.peers and asked.peers.exists() else {}
    facts, lines = {}, {}
    for name, about in json.loads((asked.folder / "tables.json").read_text()).items():
        if asked.size not in about or name not in (asked.names or [name]):
            continue
        split, key = (
            read(asked.folder / f"{name}.csv.gz", about, asked.size),
            f"{name} {asked.size}",
        )
        if key not in kept:
            kept[key] = {peer: run(split) for peer, run in PEERS.items()}
            if asked.peers:
                asked.peers.write_text(json.dumps(kept, indent=1))
        columns, metric = split.cells.shape[1] - 1, "AUC" if split.classes else "RMSE"
        facts[name] = {"Rows": f"{split.rows:,}", "Columns": str(columns), "Metric": metric}
        lines[name] = compared(run_rkbs(asked.program, split), kept[key])
    if not lines:
        parser.error("no table has that name and split")
    print_table(facts, lines)


if __name__ == "__main__":
    main()
