from dataclasses import replace

import numpy as np
import pytest

from nirfield import (
    NirfieldError,
    Project,
    combine,
    connect,
    load_tables,
    predict,
    train,
    transfer,
    update,
    validate,
)
from nirfield.data import select
from nirfield.measuring import Bench, Study, run_unattended
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.metrics import rmse
from nirfield_models.fitting.transfer.standardisation import piecewise_direct
from nirfield_simulators.scenarios import SCENARIOS

BRANDS = SCENARIOS["milk"].labels


@pytest.fixture(scope="module")
def on_unit(tmp_path_factory):
    def measure(unit, samples):
        path = tmp_path_factory.mktemp("unit") / "milk.db"
        with (
            Project(path, create=True) as project,
            connect(f"sim:nir-m-r2?unit={unit}", real_time=False) as device,
        ):
            bench = Bench(project, device)
            for sample in samples:
                run_unattended(Study(bench, sample, label=sample.split("-")[0]))
            return project.tables()

    return measure


def cartons(numbers):
    return [f"{brand}-{number}" for number in numbers for brand in BRANDS]


@pytest.fixture(scope="module")
def first_model(on_unit):
    return train(on_unit(1, cartons(range(12))), "label", method="finlda-knn").model


@pytest.mark.parametrize("unit", [2, 3])
def test_a_second_unit_never_fails_a_genuine_claim_and_works_after_a_transfer(first_model, on_unit, unit):
    genuine, fakes = on_unit(unit, cartons(range(100, 106))), on_unit(unit, SCENARIOS["milk"].counterfeits)
    for brand in BRANDS:
        own = [r.status for r in predict(first_model, genuine, claim=brand) if r.sample.startswith(brand)]
        assert set(own) <= {"ok", "not_transferred"}

    moved = transfer(first_model, on_unit(unit, cartons(range(200, 203))))
    assert moved.head().ancestry[-1]["checksum"] == first_model.checksum
    assert np.mean([r.label == r.sample.split("-")[0] for r in predict(moved, genuine)]) >= 0.85
    assert set(predict(moved, fakes).status) == {"unknown"}


def test_a_transferred_model_moves_on_to_a_third_unit(first_model, on_unit):
    second = transfer(first_model, on_unit(2, cartons(range(200, 203))))
    third = transfer(second, on_unit(3, cartons(range(200, 203))))
    assert [step["checksum"] for step in third.head().ancestry] == [first_model.checksum, second.checksum]
    results = predict(third, on_unit(3, cartons(range(100, 106))))
    assert np.mean([r.label == r.sample.split("-")[0] for r in results]) >= 0.85
    assert "ok" not in predict(third, on_unit(3, SCENARIOS["milk"].counterfeits)).status


def test_wrong_labels_are_refused(first_model, on_unit):
    (table,) = on_unit(2, cartons(range(200, 203)))
    with pytest.raises(NirfieldError, match="No transfer makes the model work"):
        transfer(
            first_model, replace(table, columns=table.columns | {"label": sorted(table.columns["label"])})
        )


def test_the_same_instrument_needs_no_transfer(first_model, on_unit):
    with pytest.raises(NirfieldError, match="does not help"):
        transfer(first_model, on_unit(1, cartons(range(200, 203))))


def test_pds_undoes_a_shift_of_the_axis():
    axis, rng = np.arange(120.0), np.random.default_rng(0)
    amounts, centres = rng.uniform(size=(40, 6)), np.linspace(10, 110, 6)[:, None]
    original, new = (amounts @ np.exp(-(((axis + shift - centres) / 12) ** 2)) for shift in (0, 1.3))
    corrected = piecewise_direct(new[:20], original[:20], 5, 1e-3)(new[20:])
    assert rmse(corrected - original[20:]) < 0.05 * rmse(new[20:] - original[20:])


@pytest.mark.parametrize("paired", [False, True])
def test_real_corn_moves_from_m5_to_mp5(data, paired):
    m5, mp5 = load_tables([data / "corn" / "m5.csv", data / "corn" / "mp5.csv"])
    part = np.arange(80) % 4
    parent, native = (train(select(each, part > 0), "protein", method="pls").model for each in (m5, mp5))
    moved = transfer(parent, select(mp5, part == 1), [m5] if paired else [])
    unseen, known = select(mp5, part == 0), np.array(mp5.columns["protein"], float)[part == 0]
    assert set(predict(parent, unseen).status) == {"unknown"}
    assert np.mean(predict(moved, unseen).status == "ok") >= 0.85
    assert rmse(predict(moved, unseen).answers - known) < 1.5 * rmse(predict(native, unseen).answers - known)


def mixtures(samples, instrument, shift=0.0, seed=0):
    """Simulated bands. `shift` moves the axis below point 60, where `a` absorbs and `b` does not."""
    axis, amounts = np.arange(120.0), np.random.default_rng(0).uniform(size=(200, 6))[samples]
    centres = np.array([18, 26, 34, 86, 94, 102])[:, None]
    values = amounts @ np.exp(-(((axis + shift * (axis < 60) - centres) / 7) ** 2))
    columns = {"sample": [f"s{n}" for n in samples], "instrument": [instrument] * len(values)}
    columns |= {name: [f"{x:.5f}" for x in amounts[:, n]] for name, n in (("a", 1), ("b", 4))}
    noise = np.random.default_rng(seed).normal(0, 1e-3, values.shape)
    return SpectraTable(axis=1000 + axis, values=values + noise, columns=columns, source=instrument)


def test_pds_is_chosen_for_a_shifted_axis_and_the_intervals_cover_there():
    parent = train(mixtures(range(60), "one"), "a", method="pls").model
    moved = transfer(parent, mixtures(range(60, 80), "two", 1.3, 1), mixtures(range(60, 80), "one", seed=2))
    assert moved.head().ancestry[-1]["how"].startswith("PDS")
    figures = validate(moved, mixtures(range(100, 200), "two", 1.3, 3)).figures
    assert figures["rmsep"] < 0.1 * moved.head().validation["before_transfer"]["rmsep"]
    assert figures["coverage"] >= 0.9
    assert figures["rejected"] <= 0.05
    assert moved.head().judge.members[0].witness


def test_one_failed_scan_does_not_decide_the_correction():
    parent, standards = (
        train(mixtures(range(60), "one"), "a", method="pls").model,
        mixtures(range(60, 70), "two"),
    )
    standards.values[:] += 0.1
    standards.values[3, 20:30] += 1
    head = transfer(parent, standards).head()
    assert head.ancestry[-1]["samples"] == 9
    assert "s63" in head.provenance["notes"][0]
    assert head.validation["rmsep"] < 3 * parent.head().validation["rmsep"]


def test_a_refit_is_chosen_where_the_new_instrument_adds_an_interference():
    def disturbed(samples, seed):
        table = mixtures(samples, "two", seed=seed)
        amounts = np.random.default_rng(seed).normal(0, 0.05, (len(table), 1))
        return replace(table, values=table.values + amounts * np.exp(-(((table.axis - 1026) / 12) ** 2)))

    calibration = mixtures(range(60), "one")
    parent, unseen = train(calibration, "a", method="pls").model, disturbed(range(100, 200), 2)
    refitted = transfer(parent, disturbed(range(8), 1), calibration)
    assert "refit" in refitted.head().ancestry[-1]["how"]
    corrected = transfer(parent, disturbed(range(8), 1))
    assert validate(refitted, unseen).figures["rmsep"] < 0.5 * validate(corrected, unseen).figures["rmsep"]


def test_a_head_that_needs_no_correction_does_not_block_the_others():
    calibration = mixtures(range(60), "one")
    ranges = {"a": "1000:1055", "b": "1065:1119"}
    parent = combine(
        [train(calibration, name, method="pls", ranges=own).model for name, own in ranges.items()]
    )
    moved = transfer(parent, mixtures(range(60, 80), "one", 1.3, 1), mixtures(range(60, 80), "one", seed=2))
    assert moved.head("b").ancestry[-1]["how"] == "no correction"
    assert np.mean(predict(moved, mixtures(range(100, 200), "one", 1.3, 3)).status == "ok") >= 0.9


def test_scans_from_three_instruments_are_no_triplicate():
    tables = [
        mixtures(range(60), name, shift, n)
        for n, (name, shift) in enumerate([("x", 0), ("y", 0.5), ("z", 2)])
    ]
    model = train(tables, "a", method="pls").model
    head = model.head()
    assert (head.inputs[0].replicates, head.provenance["samples"]) == (1, 60)
    assert "instrument" in head.provenance["tested_across"]
    assert head.validation["rmsep"] > 2 * head.validation["own_instruments"]["rmsep"]
    figures = validate(model, mixtures(range(100, 200), "y", 0.5, 9)).figures
    assert figures["rejected"] <= 0.05
    assert figures["coverage"] >= 0.9
    assert set(predict(model, mixtures(range(100, 110), "w")).status) == {"not_transferred"}


def test_a_transferred_model_is_updated_with_the_new_instruments_samples():
    calibration, on_second = mixtures(range(60), "one"), mixtures(range(60, 100), "two", 1.3, 1)
    moved = transfer(train(calibration, "a", method="pls").model, select(on_second, np.arange(40) < 15))
    updated, unseen = update(moved, [calibration, on_second]), mixtures(range(100, 200), "two", 1.3, 3)
    assert [step["change"] for step in updated.head().ancestry] == ["transfer", "update"]
    assert validate(updated, unseen).figures["rmsep"] < validate(moved, unseen).figures["rmsep"]
    assert validate(updated, unseen).holds
