"""What earlier releases stored, all of it simulated, still opens and gives the same results."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from nirfield import Project, load_tables, predict
from nirfield_models import load_model
from nirfield_models.frozen.part import PARTS, Part

HERE = Path(__file__).parent
VERDICT = {"status", "reason", "label", "value", "low", "high", "weight"}


def assert_holds(now, then, judged=frozenset()):
    """A later release may add fields, and judge a raw answer otherwise."""
    if isinstance(then, dict):
        for name in then.keys() - judged:
            assert_holds(now[name], then[name], judged)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair, judged)
    else:
        assert now == (pytest.approx(then, rel=1e-6, abs=1e-9) if isinstance(then, float) else then)


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/*.nirmodel")), ids=lambda path: str(path.relative_to(HERE))
)
def test_a_released_model_gives_the_same_raw_answers(path):
    model = load_model(path)
    results = [result.as_json() for result in predict(model, path.with_suffix(".csv"))]
    assert_holds(
        {"checksum": model.checksum, "results": results},
        json.loads(path.with_suffix(".json").read_text()),
        VERDICT,
    )


@pytest.mark.parametrize("path", sorted(HERE.glob("*/project.db")), ids=lambda path: path.parent.name)
def test_a_released_project_opens_whole(path, tmp_path):
    with Project(shutil.copy(path, tmp_path)) as project:
        (table,), (exported,) = project.tables("known"), load_tables(path.with_suffix(".csv"))
        np.testing.assert_array_equal(table.values, exported.values)
        assert_holds(table.columns, exported.columns)
        rows = [result.as_row() for result in project.results.all()]
        assert_holds(rows, json.loads(path.with_suffix(".json").read_text()))
        assert {fact.value for fact in project.samples.history("alderlea-0")} == {"alderlea", "3.5", "3.6"}
        scans = project.scans.get(range(1, project.scans.count() + 1))
        assert sum(scan.exclusion is not None for scan in scans) == 2
        assert all(scan.raw and scan.counts is not None and scan.reference_id for scan in scans)


def test_every_part_is_in_a_released_model():
    def tags(value):
        if isinstance(value, Part):
            return {value.tag} | tags(tuple(vars(value).values()))
        return set().union(*map(tags, value)) if isinstance(value, tuple) else set()

    assert tags(tuple(map(load_model, HERE.glob("*/*.nirmodel")))) == PARTS.keys()
