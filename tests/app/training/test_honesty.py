"""Validation neither flatters a model nor condemns a good one, and no sample goes missing."""

from dataclasses import replace

import numpy as np
import pytest

from nirfield import NirfieldError, predict, train, transfer, validate
from nirfield.data import select
from nirfield.modelling.columns import days
from nirfield_drivers.table import SpectraTable
from nirfield_models import ModelError
from nirfield_models.fitting.metrics import beats_chance

AXIS = np.linspace(1000, 1600, 40)
BAND = np.exp(-(((AXIS - 1250) / 70) ** 2))
AMOUNTS = np.random.default_rng(0).uniform(1, 5, 36)


def measured(amounts, seed=0, replicates=1, **columns):
    """Spectra with one band that follows `amounts`, which are column `y` unless that is given."""
    rng, owners = np.random.default_rng(seed), np.arange(len(amounts)).repeat(replicates)
    clean = AXIS / 2000 + 0.03 * np.outer(amounts, BAND) + rng.normal(0, 0.005, (len(amounts), 1))
    cells = {"sample": [f"{seed}-{n}" for n in range(len(amounts))], "y": amounts} | columns
    return SpectraTable(
        axis=AXIS,
        values=clean[owners] + rng.normal(0, 0.001, (len(owners), len(AXIS))),
        columns={name: np.resize(c, len(amounts))[owners].astype(str).tolist() for name, c in cells.items()},
        quantity="absorbance",
    )


def two_classes(first, second, **options):
    amounts, labels = np.repeat([1.0, 4.0], [first, second]), np.repeat(["a", "b"], [first, second])
    return measured(amounts, **{"y": labels} | options)


def on_second_unit(table):
    columns = table.columns | {"instrument": ["second"] * len(table)}
    return replace(table, values=table.values + 0.02 * np.sin(AXIS / 50), columns=columns)


@pytest.fixture(scope="module")
def model():
    return train(measured(AMOUNTS, instrument=["first"]), "y", method="pls").model


def test_a_narrow_test_set_does_not_condemn_a_good_model():
    table = measured([*AMOUNTS, *np.linspace(3, 3.01, 12)], set=["train"] * 36 + ["test"] * 12)
    model = train(table, "y", method="pls").model
    assert model.head().validation["rmsep"] > model.head().validation["rmsep_of_mean"]
    assert model.useful


@pytest.mark.parametrize("sets", [["train"], ["test", "train", "train"]])
def test_one_spectrum_that_the_gate_refuses_does_not_condemn_a_good_model(sets):
    table = measured(AMOUNTS, set=sets)
    table.values[0] += 0.6 * BAND + np.random.default_rng(1).normal(0, 0.2, len(AXIS))
    model = train(table, "y", method="pls").model
    assert model.head().validation["rmsep"] > model.head().validation["rmsep_of_mean"]
    assert model.useful


@pytest.mark.parametrize(
    ("sizes", "beats"), [((30, 2), True), ((5, 5), True), ((3, 3), False), ((30, 1), False)]
)
def test_a_perfect_score_beats_chance_where_few_deals_would_give_it(sizes, beats):
    labels = np.repeat(["a", "b"], sizes)
    assert beats_chance(labels, labels) == beats
    assert not beats_chance(labels, np.full(len(labels), "a"))


def test_a_small_set_is_not_judged_on_a_third_of_it():
    model = train(two_classes(7, 7), "y", method="mw-knn", effort="quick").model
    assert (model.head().validation["samples"], model.useful) == (14, True)


def test_a_sample_s_own_error_does_not_widen_the_interval_that_must_cover_it():
    wrong = AMOUNTS[:16] + np.eye(16)[5]
    training = train(measured(AMOUNTS[:16], y=wrong), "y", method="pls", false_rejection=0.001)
    (result,) = (result for result in training.validation.results if result.sample == "0-5")
    assert result.high < wrong[5] - 0.1


def test_a_copy_of_a_training_scan_is_no_test_sample():
    table = measured(AMOUNTS, set=["train"] * 24 + ["test"] * 12)
    table.values[24:28] = table.values[:4]
    assert train(table, "y", method="pls").model.head().validation["samples"] == 8


def test_bad_scans_do_not_dilute_the_share_rejected(model):
    table = measured(AMOUNTS[:4], seed=1, replicates=3)
    table.values[:3] += 0.1 * np.sin(AXIS)
    strict = replace(model, heads=(replace(model.head(), inputs=(replace(model.inputs[0], replicates=3),)),))
    figures = validate(strict, select(table, np.arange(12) < 4)).figures
    assert (figures["bad_scans"], figures["rejected"]) == (1, 1)


def test_validating_on_strangers_alone_says_how_many_were_refused(brand_model, study):
    figures = validate(brand_model, study("milk", ["fernhill-1", "fernhill-2"])).figures
    assert (figures["samples"], figures["outsiders"], figures["outsiders_accepted"]) == (0, 2, 0)


def test_a_day_is_a_day_whatever_the_hour():
    dates = ["2025-03-01 9:15", "2025-03-01T14:00:05+01:00", "1 Mar 2025 2:30 PM", "Day 2"]
    assert list(days([measured(AMOUNTS[:4], Date=dates)]).values()) == [
        "2025-03-01", "2025-03-01", "1 Mar 2025", "Day 2",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("heading", "cell", "tested_across"),
    [
        ("Batch No.", "B{}", ["batch"]),
        ("lot_id", "{}", ["lot"]),
        ("Scan date", "{} Mar 2025", ["day"]),
        ("Timestamp", "0{}.03.2025 10:15", ["day"]),
        ("Time", "{}5", []),
        ("plot", "{}", []),
    ],
)
def test_a_group_is_found_as_a_lab_heads_it(heading, cell, tested_across):
    table = measured(AMOUNTS, **{heading: [cell.format(number) for number in range(1, 7)]})
    assert train(table, "y", method="pls").model.head().provenance["tested_across"] == tested_across


def test_samples_without_a_batch_are_counted():
    head = train(measured(AMOUNTS, batch=["a", "b", "c", ""]), "y", method="pls").model.head()
    assert "state no batch were held out as one: 9" in head.provenance["notes"][0]


def test_two_files_may_head_a_target_in_different_case():
    first, second = measured(AMOUNTS[:18]), measured(AMOUNTS[18:], seed=1)
    second = replace(second, columns={"sample": second.columns["sample"], "Y": second.columns["y"]})
    assert train([first, second], "y", method="pls").model.head().provenance["samples"] == 36


def test_a_day_for_each_sample_is_no_coincidence_with_class():
    assert not train(two_classes(6, 6, day=range(12)), "y", method="lda-knn").model.head().provenance["notes"]


def test_too_few_groups_are_counted_whatever_their_letter_case():
    with pytest.raises(NirfieldError, match="at least 4 different ones, and the training data has 3"):
        train(measured(AMOUNTS, batch=["a", "A", "b", "c"]), "y", method="pls", group="batch")


def test_a_fold_that_cannot_be_fitted_says_that_it_is_a_fold():
    with pytest.raises(ModelError, match="too little to validate on"):
        train(measured([2.0, *[1.0] * 11]), "y", method="pls")


def test_no_answer_is_no_class():
    table = two_classes(8, 8, y=["n/a", "?", *["Na"] * 6, *["K"] * 8])
    assert train(table, "y", method="lda-knn").model.classes == ("K", "Na")


def test_a_dilution_series_with_a_unit_is_a_quantity():
    table = measured(np.arange(18) % 6)
    assert not train(table, "y", effort="quick", unit="%").model.classes
    assert "taken for classes" in train(table, "y", effort="quick").model.head().provenance["notes"][0]


@pytest.mark.parametrize("failed", [np.nan, 5.0])
def test_a_scan_that_failed_as_a_whole_costs_no_wavelength(failed):
    table = measured(AMOUNTS[:20])
    table.values[3] += failed
    model = train(table, "y", method="pls").model
    assert (len(model.inputs[0].axis), model.head().provenance["samples"]) == (len(AXIS), 19)


def test_padding_does_not_make_the_measured_points_seem_noisy():
    table = measured(AMOUNTS, replicates=3)
    table.values[:, -16:] = 0
    assert len(train(table, "y", method="pls").model.inputs[0].axis) == len(AXIS)


def test_a_sample_without_a_needed_mode_is_to_be_measured_again(ethanol_model, study):
    tables = [*study("ethanol", ["a-5"]), *study("ethanol", ["b-5"], ["1mm", "4mm"])]
    (elsewhere,) = study("ethanol", ["c-5"], ["1mm"])
    tables.append(replace(elsewhere, columns=elsewhere.columns | {"mode": ["2mm"] * 3}))
    _, partly, not_at_all = predict(ethanol_model, tables)
    assert (partly.status, partly.reason) == ("bad_scan", "There is no scan in 10mm.")
    assert (not_at_all.sample, not_at_all.status) == ("c-5", "bad_scan")


def test_samples_skipped_in_training_do_not_stop_a_validation():
    tables = [measured(AMOUNTS, mode=["a"]), select(measured(AMOUNTS, mode=["b"]), np.arange(36) > 2)]
    assert "optimistic" in validate(train(tables, "y", method="pls").model, tables).notes[0]


def test_an_instrument_that_sees_nothing_gets_no_transfer(model):
    blind = measured(np.full(16, 3.0), seed=1, y=np.linspace(2.2, 3.8, 16))
    with pytest.raises(NirfieldError, match="No transfer makes the model work"):
        transfer(model, on_second_unit(blind))


def test_a_transfer_cannot_turn_one_class_into_another():
    model = train(two_classes(8, 8), "y", method="lda-knn").model
    with pytest.raises(ModelError, match="Every transfer sample is a"):
        transfer(model, on_second_unit(measured(np.full(8, 4.0), seed=1, y=["a"])))


def test_copies_of_a_transfer_sample_count_once(model):
    table = on_second_unit(measured(AMOUNTS[:6], seed=1))
    table.values[3:] = table.values[:3]
    with pytest.raises(ModelError, match="the data has 3"):
        transfer(model, table)


def test_the_test_set_takes_no_part_in_a_transfer(model):
    table = on_second_unit(measured(AMOUNTS[:20], seed=1, set=["train"] * 12 + ["test"] * 8))
    with_test, without = transfer(model, table), transfer(model, select(table, np.arange(20) < 12))
    assert (with_test.head().validation["design"], with_test.head().validation["samples"]) == (
        "the test set",
        8,
    )
    assert list(predict(with_test, table)) == list(predict(without, table))


def test_the_first_unit_s_scans_stay_out_of_a_transfer_in_several_modes():
    first = [measured(AMOUNTS, mode=[mode], instrument=["first"]) for mode in "ab"]
    second = [on_second_unit(select(table, np.arange(36) < 12)) for table in first]
    parent = train(first, "y", method="pls").model
    moved = transfer(parent, [*first, *second])
    assert [mode.instruments for mode in moved.inputs] == [("second",), ("second",)]
    assert moved.checksum == transfer(parent, second).checksum


@pytest.mark.parametrize("method", ["lda-knn", "pls"])
def test_one_wild_training_sample_does_not_open_the_gate(method):
    table, fakes = (measured(np.repeat([1, 4], 12), seed) for seed in (0, 1))
    table.values[0] += 0.3 * np.sin(AXIS / 30)
    model = train(table, "y", method=method).model
    assert np.mean(predict(model, fakes).status == "ok") >= 0.85
    fakes.values[:] += 0.015 * np.exp(-(((AXIS - 1500) / 20) ** 2))
    assert min(result.modes[""]["distance"] for result in predict(model, fakes)) > 1
    assert "similar ones will be rejected: 0-0." in model.head().provenance["notes"][-1]
