"""Seeded workloads, beyond the sets of a folder, on which a solver might fall behind."""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import TfidfTransformer

Sample = tuple[Any, Any]
Draw = Callable[[np.random.Generator, int], Sample]
Make = Callable[[], tuple[Sample, Sample]]

TEST_ROWS = 2000
ENCODER, MOST_TOKENS = "Xenova/all-MiniLM-L6-v2", 48
# Where Debian's package dataset-fashion-mnist puts it.
FASHION = Path("/usr/share/datasets/fashion-mnist")


def curved(features: int, noise: float) -> Draw:
    """Normal features, labelled by a curved function of four of them plus noise."""

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        x = rng.normal(size=(rows, features))
        signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3]
        return x, np.sign(signal + noise * rng.normal(size=rows))

    return draw


def shifted(features: int, distance: float) -> Draw:
    """Two standard normal clouds whose means lie the given distance apart."""

    def draw(rng: np.random.Generator, rows: int) -> Sample:
        y = rng.choice([-1.0, 1.0], rows)
        return rng.normal(size=(rows, features)) + y[:, None] * distance / (
            2 * np.sqrt(features)
        ), y

    return draw


def binary(rng: np.random.Generator, rows: int) -> Sample:
    """About 25 of 2,000 features set, the common ones following Zipf's law."""
    x = (rng.random((rows, 2000)) < 4 / (5 + np.arange(2000))).astype(float)
    return x, np.sign(x @ np.sin(np.arange(2000) ** 2) + rng.normal(size=rows))


def rings(rng: np.random.Generator, rows: int) -> Sample:
    """Four noisy rings of alternating class."""
    ring, angle = rng.integers(4, size=rows), rng.uniform(0, 2 * np.pi, rows)
    radius = 1.5 * (ring + 1) + rng.normal(0, 0.33, rows)
    return np.c_[radius * np.cos(angle), radius * np.sin(angle)], ring % 2 * 2.0 - 1


def small_classes(rng: np.random.Generator, rows: int) -> Sample:
    """600 classes in turn, each a cloud in 20 features."""
    y = np.arange(rows) % 600
    return rng.normal(size=(600, 20))[y] + 0.5 * rng.normal(size=(rows, 20)), y


def topics(rng: np.random.Generator, rows: int) -> Sample:
    """Tf-idf of 120 words from 30,000 by Zipf's law. A tenth are special to each of 40 classes."""
    y = np.arange(rows) % 40
    chances = 1 / (10 + np.arange(30_000))
    words = rng.choice(30_000, size=(rows, 120), p=chances / chances.sum())
    words[:, :12] = (words[:, :12] + 701 * (y[:, None] + 1)) % 30_000
    cells = (np.repeat(np.arange(rows), 120), words.ravel())
    counts = scipy.sparse.csr_matrix((np.ones(words.size), cells))
    return TfidfTransformer().fit_transform(counts), y


def drawn(draw: Draw, rows: int) -> Make:
    def make() -> tuple[Sample, Sample]:
        x, y = draw(np.random.default_rng(0), rows + TEST_ROWS)
        if not scipy.sparse.issparse(x):
            x = x.round(4)
        return (x[:rows], y[:rows]), (x[rows:], y[rows:])

    return make


def fashion(first: list[int], second: list[int], rotated: bool = False) -> Make:
    """Some classes of Fashion-MNIST against others. A rotation leaves the kernel as it is, but
    makes the rows like embeddings: with no zeros, and on no lattice."""

    def read(name: str, header: int) -> Any:
        packed = (FASHION / f"{name}-ubyte.gz").read_bytes()
        return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)

    def part(name: str) -> Sample:
        labels = read(f"{name}-labels-idx1", 8)
        kept = np.isin(labels, first + second)
        x = read(f"{name}-images-idx3", 16).reshape(-1, 784)[kept] / 255
        if rotated:
            x = x @ np.linalg.qr(np.random.default_rng(0).normal(size=(784, 784))).Q
        return x, np.where(np.isin(labels[kept], first), -1.0, 1.0)

    return lambda: (part("train"), part("t10k"))


def embedded(path: str, column: str, rows: int = 11_000) -> Make:
    """The embeddings of a table's texts, labelled by its last column's commonest value."""

    def make() -> tuple[Sample, Sample]:
        import onnxruntime
        import pandas as pd
        from huggingface_hub import hf_hub_download
        from tokenizers import Padding, Tokenizer, Truncation

        table = pd.read_csv(path).dropna(subset=column)[: rows + TEST_ROWS]
        tokenizer = Tokenizer.from_pretrained(ENCODER)
        tokenizer.padding, tokenizer.truncation = Padding(), Truncation(max_length=MOST_TOKENS)
        encode = tokenizer.compile().encode_batch
        session = onnxruntime.InferenceSession(hf_hub_download(ENCODER, "onnx/model.onnx"))
        texts, x = table[column].to_numpy(), np.empty((len(table), 384))
        for batch in np.array_split(np.argsort([len(it) for it in texts]), len(texts) // 32):
            tokens = encode(list(texts[batch]))
            ids, mask = np.array([[it.ids, it.attention_mask] for it in tokens]).transpose(1, 0, 2)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            x[batch] = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        labels = table.iloc[:, -1]
        y = np.where(labels == labels.mode()[0], 1.0, -1.0)
        return (x[:rows], y[:rows]), (x[rows:], y[rows:])

    return make


# With "features", a set is written as raw rows, since parsing it would take longer than fitting.
PIXELS = {"C": 10, "gamma": 0.01, "features": 784}
EMBEDDINGS = {"C": 3, "gamma": 1.5, "features": 384}

PARTS: dict[str, dict[str, tuple[Make, dict[str, Any]]]] = {
    "wide": {
        "shirts": (fashion([0], [6]), PIXELS),
        "rotated shirts": (fashion([0], [6], rotated=True), PIXELS),
        "fashion halves": (fashion([0, 1, 2, 3, 4], [5, 6, 7, 8, 9]), PIXELS),
        "fashion parity": (fashion([0, 2, 4, 6, 8], [1, 3, 5, 7, 9]), PIXELS),
    },
    "kinds": {
        "200 rows": (drawn(curved(10, 0.3), 200), {"C": 1, "gamma": 0.1}),
        "C = 10,000": (drawn(curved(6, 0.5), 3000), {"C": 1e4, "gamma": 0.1}),
        "few support vectors": (drawn(shifted(10, 7), 200_000), {"C": 1, "gamma": 0.05}),
        "wide dense": (
            drawn(shifted(2000, 4), 3000),
            {"C": 1, "gamma": 1 / 2000, "features": 2000},
        ),
        "sparse binary": (drawn(binary, 10_000), {"C": 4, "gamma": 0.02}),
        "linear": (drawn(shifted(50, 3), 15_000), {"C": 1, "kernel": "linear"}),
    },
    "growth": {
        f"{rows:,} rings": (drawn(rings, rows), {"C": 1, "gamma": 0.5})
        for rows in (10_000, 100_000, 1_000_000)
    },
    "classes": {
        "600 classes": (drawn(small_classes, 3000), {"C": 1, "gamma": 0.05, "saves": True}),
        "40 topics": (drawn(topics, 4000), {"C": 1, "kernel": "linear"}),
    },
}


def prepare(name: str, make: Make, settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Writes a workload's training and test files unless they are there, and returns its case."""
    paths = {half: folder / f"{name}.{half}" for half in ("train", "test")}
    if not paths["test"].exists():
        folder.mkdir(parents=True, exist_ok=True)
        for path, (x, y) in zip(paths.values(), make(), strict=True):
            if "features" in settings:
                np.c_[y, x].tofile(path)
            else:
                dump_svmlight_file(x, y, str(path), zero_based=False)
    return {"kernel": "rbf", **settings} | {half: str(path) for half, path in paths.items()}
