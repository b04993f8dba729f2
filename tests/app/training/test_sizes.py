from dataclasses import replace

import numpy as np
import pytest
from joblib import parallel_config

from nirfield import predict, train
from nirfield_models.fitting import training


@pytest.fixture(scope="module")
def milk(study):
    return [replace(table, axis=table.axis[::4], values=table.values[:, ::4]) for table in study("milk", 40)]


def test_many_samples_need_only_some_folds(monkeypatch, milk):
    monkeypatch.setattr(training, "_ENOUGH_HELD_OUT", 10)
    validation = train(milk, "fat", method="pls", group="sample").validation
    assert validation.design.startswith("2 of 5")
    assert validation.figures["samples"] == 16


def test_targets_and_folds_give_one_model_on_any_number_of_workers(milk):
    checksums = set()
    for jobs in (1, 2, 3):
        with parallel_config(n_jobs=jobs):
            checksums.add(train(milk, ["label", "fat"], effort="quick").model.checksum)
    assert len(checksums) == 1


@pytest.mark.parametrize("target", ["label", "fat"])
def test_a_very_fine_axis_gives_a_small_model_that_works(study, tmp_path, target):
    (table,) = study("milk", 30)
    axis = np.linspace(table.axis[0], table.axis[-1], 10_000)
    fine = replace(table, axis=axis, values=np.array([np.interp(axis, table.axis, x) for x in table.values]))
    model = train(fine, target, effort="quick").model
    model.save(tmp_path / "m.nirmodel")
    assert (tmp_path / "m.nirmodel").stat().st_size < 10e6
    assert np.mean(predict(model, fine).status == "ok") > 0.8
