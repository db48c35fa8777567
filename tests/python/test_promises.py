"""What later releases must keep: the signatures, old pickles and the manual's code."""

import dataclasses
import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics.pairwise import laplacian_kernel

import rkbs
import rkbs.dask

FIXTURES = Path(__file__).parent / "fixtures"
ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    if "```python" in page.read_text(encoding="utf-8")
]


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return found.replace(parameters=bare, return_annotation=found.empty)


def surface():
    """One line for each function, class, method and property that this package defines."""
    for module in (rkbs, rkbs.dask):
        for name in sorted(module.__all__):
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            is_warning = inspect.isclass(item) and issubclass(item, Warning)
            yield path if is_warning else f"{path}{signature(item)}"
            ours = [base for base in getattr(item, "__mro__", []) if "rkbs" in base.__module__]
            members = {key for base in ours for key in vars(base) if not key.startswith("_")}
            members -= set(getattr(item, "__dataclass_fields__", ()))
            for key in sorted(key for key in members if not re.fullmatch("set_.*_request", key)):
                member = getattr(item, key)
                yield f"{path}.{key}{signature(member) if callable(member) else ''}"


def is_extended_by(old, new):
    """Whether a signature has only gained optional parameters, or defaults."""
    (name, _, before), (other, _, after) = (line.rstrip(")").partition("(") for line in (old, new))
    before, after = before.split(", "), after.split(", ")
    added = after[len(before) :]
    return (
        name == other
        and len(after) >= len(before)
        and all(a in (b, b.partition("=")[0]) for a, b in zip(before, after, strict=False))
        and all("=" in parameter or parameter.startswith("*") for parameter in added)
    )


def test_signatures():
    """A new line may be added to the file, also to extend an old one. No line may change or go."""
    current, recorded = list(surface()), (FIXTURES / "signatures.txt").read_text().splitlines()
    assert [line for line in recorded if line in current] == current
    for old in recorded:
        assert any(is_extended_by(old, new) for new in current), old


def answers(model, queries):
    return getattr(model, "decision_function", model.predict)(queries)


@pytest.mark.parametrize("name", ["release-0.1", "format-2", "own-functions", "format-3"])
def test_old_pickles_still_load(name):
    """A file holds a fitted estimator of every kind, with queries and its answers to them."""
    saved = pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())
    for model, known in saved["models"]:
        assert_allclose(answers(model, saved["queries"]), known, rtol=1e-9, err_msg=repr(model))
    a, b, distance = saved["embeddings"]
    assert a.distance(b).value == pytest.approx(distance)


@pytest.mark.parametrize("kernel", ["rbf", laplacian_kernel])
def test_a_pickle_restores_every_attribute(kernel, labelled):
    X, y, queries = labelled()
    model = rkbs.SVC(kernel=kernel, probability=True).fit(sparse.csr_array(X), y)
    loaded = pickle.loads(pickle.dumps(model))
    assert vars(loaded).keys() == vars(model).keys()
    assert dataclasses.asdict(loaded.report_) == dataclasses.asdict(model.report_)
    assert (loaded.dual_coef_ != model.dual_coef_).sum() == 0
    assert_array_equal(loaded.predict_proba(queries), model.predict_proba(queries))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"version":3', '"version":4'), "newer"),
        (lambda text: text.replace('"classes":[0,1,2]', '"classes":[0,1]'), "inconsistent"),
    ],
)
def test_a_damaged_model_is_refused(damage, message, labelled):
    state = rkbs.SVC().fit(*labelled()[:2]).__getstate__()
    with pytest.raises(ValueError, match=message):
        rkbs.SVC().__setstate__(state | {"_model": damage(state["_model"])})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_in_the_manual_runs(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    assert blocks
    (tmp_path / "datasets").symlink_to(ROOT / "datasets")
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr.decode()
