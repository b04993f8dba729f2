from dataclasses import replace

import numpy as np
import pytest

from nirfield import USER_ERRORS, NirfieldError, load_tables, predict, train, validate
from nirfield.data import select
from nirfield_models import ModelError
from nirfield_models.methods import method_names


def with_cells(table, name, by_sample):
    """A column that has one cell for each triplicate."""
    return replace(table, columns=table.columns | {name: np.repeat(by_sample, 3).astype(str).tolist()})


def narrow(tables):
    return [replace(table, axis=table.axis[20:80], values=table.values[:, 20:80]) for table in tables]


@pytest.mark.parametrize("method", method_names("class"))
def test_each_class_method_names_new_samples(study, method):
    model = train(narrow(study("milk", 45)), "label", method=method, effort="quick").model
    new = narrow(study("milk", [f"{brand}-9{n}" for brand in model.classes for n in range(10, 14)]))
    assert model.useful
    assert validate(model, new).figures["accuracy"] >= 0.9


@pytest.mark.parametrize("method", method_names("quantity"))
def test_each_quantity_method_values_new_samples(study, method):
    model = train(narrow(study("milk", 40)), "fat", method=method, effort="quick").model
    figures = validate(model, narrow(study("milk", [f"carton {n}" for n in range(40)]))).figures
    assert model.useful
    assert figures["rmsep"] < 0.3 * figures["rmsep_of_mean"]
    assert figures["rejected"] <= 0.2


@pytest.mark.parametrize("method", ["pls", "mw-pls", "mc-uve-spa"])
def test_intervals_cover_new_samples_on_average_over_calibrations(study, method):
    """One calibration of 40 samples may be lucky in its validation, so several are pooled."""
    new = narrow(study("milk", [f"carton {n}" for n in range(40)]))
    models = (train(narrow(study("milk", 40, seed=seed)), "fat", method=method).model for seed in range(4))
    assert np.mean([validate(model, new).figures["coverage"] for model in models]) >= 0.92


@pytest.mark.parametrize(
    ("target", "method"), [("label", "finlda-knn"), ("label", "mw-knn"), ("label", "auto"), ("fat", "auto")]
)
def test_shuffled_targets_give_a_model_that_says_it_is_of_no_use(study, target, method):
    (table,) = narrow(study("milk", 60))
    table = with_cells(table, target, np.random.default_rng(0).permutation(table.columns[target][::3]))
    model = train(table, target, method=method, effort="quick").model
    assert not model.useful
    assert set(predict(model, table).status) == {"unknown"}
    if target == "label":
        assert model.head().validation["accuracy"] < 0.45
    else:
        assert model.head().validation["rmsep"] > 0.95 * model.head().validation["rmsep_of_mean"]


def test_the_test_set_takes_no_part_in_the_model(study):
    (table,) = study("milk", 40)
    marked = with_cells(table, "set", ["train"] * 30 + ["Test"] * 10)
    with_test, without = (
        train(t, "fat", method="pls").model for t in (marked, select(table, np.arange(120) < 90))
    )
    assert (with_test.head().validation["samples"], with_test.head().validation["design"]) == (
        10,
        "the test set",
    )
    assert list(predict(with_test, table)) == list(predict(without, table))


def test_validation_leaves_out_the_samples_that_the_model_has_seen(brand_model, study):
    assert validate(brand_model, study("milk", 70)).figures["samples"] == 10
    assert "optimistic" in validate(brand_model, study("milk", 60)).notes[0]


def test_holding_out_batches_shows_what_only_the_batch_tells(study):
    (table,) = narrow(study("milk", 48))
    rng, batch = np.random.default_rng(0), np.arange(48) // 4
    marks = rng.normal(0, 0.02, (12, 60))[batch].repeat(3, axis=0)
    table = with_cells(
        with_cells(replace(table, values=table.values + marks), "day", batch), "label", batch % 2
    )
    by_sample, by_day = (
        train(table, "label", method="lda-knn", group=group).model for group in ("sample", None)
    )
    assert by_sample.head().validation["accuracy"] > 0.95
    assert not by_day.useful
    assert any("coincides with measuring day" in note for note in by_sample.head().provenance["notes"])


def test_samples_without_a_lab_value_are_counted(study):
    (table,) = study("milk", 30)
    table = with_cells(table, "fat", ["", "n/a", *table.columns["fat"][6::3]])
    model = train(table, "FAT", method="pls").model
    assert model.head().validation["samples"] == 28
    assert "lack of a value in 'fat': 2." in model.head().provenance["notes"][0]


@pytest.mark.parametrize(
    ("cells", "method", "message"),
    [
        (["a"] * 12, "finlda-knn", r"only one class \(a\)"),
        (list("abcdefghijkl"), "finlda-knn", "nothing is left to validate on"),
        ([2.5] * 12, "pls", "is 2.5 in every training sample"),
        (["<0.1", *range(11)], "pls", "holds '<0.1' for sample 'alderlea-001'"),
        ([*range(5), *[""] * 7], "pls", "Only 5 training samples"),
        ([""] * 12, "auto", "is empty"),
    ],
)
def test_a_target_that_cannot_be_modelled_says_why(study, cells, method, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(with_cells(*study("milk", 12), "y", cells), "y", method=method)


def test_a_missing_column_lists_those_there_are(study):
    with pytest.raises(NirfieldError, match=r"no column 'brand'\. It has: label, fat"):
        train(study("milk", 12), "brand")


def test_modes_whose_ids_do_not_match_are_refused(study):
    first, second = study("ethanol", 12, ["1mm", "4mm"])
    with pytest.raises(NirfieldError, match="joined by sample id"):
        train([first, with_cells(second, "sample", range(12))], "ethanol", method="mdw-pls")


def test_two_files_are_not_taken_for_replicates_unless_they_say_so(study):
    (first,), (second,) = study("milk", 12), study("milk", 12, seed=1)
    with pytest.raises(NirfieldError, match="both have sample 'alderlea-001'"):
        train([first, second], "fat", method="pls")
    later = replace(second, columns=second.columns | {"replicate": ["4", "5", "6"] * 12})
    assert (
        train([first, later], "fat", method="pls").model.head().validation["by_measurement"]["samples"] == 24
    )


def test_letter_case_makes_no_new_class(study, brand_model):
    (table,) = study("milk", 60)
    typed = with_cells(table, "label", ["ALDERLEA", *table.columns["label"][3::3]])
    assert train(typed, "label", method="lda-knn").model.classes == brand_model.classes
    shouted = with_cells(table, "label", np.char.upper(table.columns["label"][::3]))
    assert validate(brand_model, shouted).figures["accuracy"] == 1


def test_too_many_factors_for_the_samples_say_how_many_fit(study):
    with pytest.raises(ModelError, match="Ask for at most"):
        train(study("milk", 12), "fat", method="pls", factors=15)


def test_a_constant_column_is_named_and_does_no_harm(study):
    (table,) = narrow(study("milk", 30))
    table.values[:, 7] = 0.5
    model = train(table, "fat", method="mdw-pls").model
    assert model.head().validation["rpd"] > 3
    assert f"column at {table.axis[7]:g} is constant" in model.head().provenance["notes"][0]


def test_one_wild_spectrum_does_not_decide_the_factors(data):
    for seed in range(3):
        model = train(data / "diesel" / "nir.csv", "TOTAL", method="pls", seed=seed).model
        assert model.head().validation["rmsep_accepted"] < 0.7


def test_real_powders_are_named_and_an_unseen_one_is_not(data):
    (table,) = load_tables(data / "powders" / "nirscan.csv")
    seen = np.array(table.columns["label"]) != "lactose"
    model = train(select(table, seen), "label", method="finlda-knn").model
    assert model.head().validation["accuracy"] >= 0.99
    assert model.head().validation["rejected"] <= 0.08
    assert set(predict(model, select(table, ~seen)).status) == {"unknown"}


def test_the_real_sucrose_model_covers_triplicates_and_refuses_milk(data):
    model = train(data / "sucrose" / "nirscan.csv", "sucrose", method="pls").model
    assert model.head().validation["by_measurement"]["rejected"] <= 0.1
    assert model.head().validation["by_measurement"]["coverage"] >= 0.9
    drinks = predict(model, data / "drinks" / "nirscan.csv")
    assert {result.status for result in drinks if "milk" in result.sample} == {"unknown"}
