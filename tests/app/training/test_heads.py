"""Several answers from one set of scans."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nirfield import USER_ERRORS, combine, load_tables, predict, train, transfer, validate_heads
from nirfield.data import select
from nirfield.wording.models import specification
from nirfield_drivers.formats import write_spectra
from nirfield_models import MDWPLS, fit_method, load_model
from nirfield_models.base import freeze

CARTONS = ["alderlea-901", "brookvale-902", "watered-alderlea-903"]


@pytest.fixture(scope="module")
def fat_model(study):
    return train(study("milk", 60), "fat", method="pls", unit="%", limits=(3.0, None)).model


@pytest.fixture(scope="module")
def by_product(study):
    """A calibration for the low-fat brand, and one for the others."""
    (table,) = study("milk", 100)
    low = np.array(table.columns["label"]) == "brookvale"
    return [
        train(select(table, rows), "fat", method="pls", limits=limits).model
        for rows, limits in ((low, (None, 2.5)), (~low, (2.0, None)))
    ]


def test_each_head_gives_the_raw_answers_of_its_own_file(brand_model, fat_model, study, tmp_path):
    combine([fat_model, brand_model], name="Milk").save(tmp_path / "both")
    both, cartons = load_model(tmp_path / "both"), study("milk", 10, seed=4)
    results = predict(both, cartons)
    assert (both.name, results.targets[:4].tolist()) == ("Milk", ["label", "fat"] * 2)
    for alone in (brand_model, fat_model):
        assert [r for r in results if r.target in alone.targets] == list(predict(alone, cartons))
        assert (
            results.answers[results.targets == alone.targets[0]].tolist()
            == predict(alone, cartons).answers.tolist()
        )


def test_each_target_is_trained_on_the_samples_that_have_it(study, fat_model):
    (table,) = study("milk", 60)
    table = replace(table, columns=table.columns | {"protein": [""] * 30 + table.columns["protein"][30:]})
    choices = {
        "method": {"label": "lda-knn", "": "pls"},
        "unit": {"fat": "%"},
        "limits": {"FAT": (3.0, None)},
    }
    model = train(table, ["label", "fat", "protein"], **choices).model
    assert [(h.method, h.provenance["samples"]) for h in model.heads] == [
        ("lda-knn", 60),
        ("pls", 60),
        ("pls", 50),
    ]
    assert [r for r in predict(model, table) if r.target == "fat"] == list(predict(fat_model, table))
    assert [head.target for head, _ in validate_heads(model, study("milk", 70))] == list(model.targets)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"unit": "%"}, "The unit suits fat, protein"),
        ({"limits": {"urea": (1, 2)}}, "'urea', which is no target"),
        ({"method": "lda-knn"}, "suits none of the targets"),
        ({"limits": {"fat": (1, 2), "Fat": (1, 3)}}, "names 'Fat' twice"),
        ({"limits": {"fat": (3,)}}, "The limits are a pair"),
        ({"factors": 3}, "suits none of the targets"),
        ({"method": {"": "pls", "fat": "mw-pls", "protein": "mw-pls"}}, "Every target has its own method"),
    ],
)
def test_a_choice_is_used_or_refused(study, choices, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(study("milk", 10), ["fat", "protein"], **choices)


def test_a_low_fat_brand_has_limits_of_its_own(brand_model, fat_model, study):
    model = combine([brand_model, fat_model], limits={("fat", "Brookvale"): (None, 2.5)})
    cartons = study("milk", CARTONS)
    fats = [r for r in predict(model, cartons) if r.target == "fat"]
    assert [(r.status, r.specification) for r in fats] == [
        ("ok", "at least 3 %"), ("ok", "at most 2.5 %"), ("unknown", ""),
    ]  # fmt: skip
    assert (fats[2].value, fats[2].estimate) == (None, predict(fat_model, cartons)[2].estimate)


def test_a_mismatch_has_the_found_class_s_calibration_and_the_claimed_class_s_limits(
    brand_model, by_product, study
):
    others = [label for label in brand_model.classes if label != "brookvale"]
    model = combine([(by_product[0], ["brookvale"]), (by_product[1], others), brand_model])
    cartons = study("milk", CARTONS)
    results = list(predict(model, cartons, claim="alderlea"))
    assert [r.status for r in results] == ["ok", "ok", "mismatch", "out_of_spec", "unknown", "unknown"]
    assert results[3].value == predict(by_product[0], cartons)[1].value
    assert (results[3].specification, results[5].value) == ("at least 2", None)


def test_a_claim_of_a_brand_is_a_claim_of_its_kind_of_product(brand_model, study):
    (table,) = study("milk", 60)
    grades = ["low" if label == "brookvale" else "other" for label in table.columns["label"]]
    graded = replace(table, columns=table.columns | {"grade": grades})
    model = combine([train(graded, "grade", method="finlda-knn").model, (brand_model, ["other"])])
    results = predict(model, study("milk", CARTONS[:2]), claim="alderlea")
    assert [(r.target, r.status, r.claim) for r in results] == [
        ("grade", "ok", None), ("label", "ok", "alderlea"), ("grade", "mismatch", "other"),
    ]  # fmt: skip


def test_a_sample_without_a_label_validates_the_head_of_the_class_found(brand_model, fat_model, study):
    (table,) = study("milk", [f"alderlea-{number}" for number in range(901, 905)])
    table = replace(table, columns=table.columns | {"label": ["alderlea"] * 3 + [""] * 9})
    ((_, found),) = validate_heads(combine([brand_model, (fat_model, ["alderlea"])]), table, "fat")
    assert found.figures["samples"] == 4


def test_a_product_s_calibration_without_limits_has_no_specification(brand_model, fat_model):
    free = combine(fat_model, limits={"fat": (None, None)})
    assert not specification(combine([brand_model, (free, "alderlea")]).head("fat"))


def test_what_cannot_be_combined_is_refused_by_name(brand_model, fat_model, ethanol_model, study):
    def on(instrument, model):
        inputs = tuple(replace(mode, instruments=(instrument,)) for mode in model.head().inputs)
        return replace(model, heads=(replace(model.head(), inputs=inputs),))

    (table,) = study("milk", 20)
    shifted = train(replace(table, axis=table.axis + 3), "protein", method="pls").model
    for models, limits, message in [
        ([fat_model, fat_model], {}, "Two heads answer 'fat' for every sample"),
        ([brand_model, fat_model, (fat_model, ["dunmoor"])], {}, "Two heads answer 'fat' for dunmoor"),
        ([brand_model, fat_model], {("fat", "acme"): (1, 2)}, "does not know 'acme'"),
        ([brand_model, fat_model], {"urea": (1, 2)}, "limits for 'urea', which is not a target"),
        ([brand_model], {"label": (1, 2)}, "'label' holds classes"),
        ([(fat_model, "dunmoor")], {}, "class 'dunmoor', but no head names classes"),
        (fat_model, {"fat": (1, 2), "Fat": (1, 3)}, "two pairs of limits"),
        ([], {}, "no model to combine"),
        ([on("A", brand_model), on("B", fat_model)], {}, "'label' needs A, but 'fat' needs B"),
        ([fat_model, shifted], {}, "one scan cannot serve both"),
        ([fat_model, ethanol_model], {}, "'fat' names no mode|one scan cannot serve both"),
    ]:
        with pytest.raises(USER_ERRORS, match=message):
            combine(models, limits=limits)


def test_a_model_of_several_heads_is_transferred_whole(brand_model, fat_model, study):
    def tilted(tables):
        return [replace(table, values=table.values + 0.05 * np.sin(table.axis / 200)) for table in tables]

    model = combine([brand_model, fat_model], limits={("fat", "brookvale"): (None, 2.5)})
    moved = transfer(model, tilted(study("milk", 20, seed=1)), study("milk", 20, seed=1))
    assert {r.status for r in predict(moved, tilted(study("milk", CARTONS[:2])))} == {"ok"}


def test_the_command_line_trains_combines_and_judges_them(nirfield, study):
    for name, samples in (("known.csv", 60), ("new.csv", CARTONS[:2])):
        with Path(name).open("wb") as file:
            write_spectra(study("milk", samples), file, ".csv")
    options = "--target", "fat", "--target", "protein", "--method", "pls", "--limits", "fat=3:"
    trained = json.loads(nirfield("train", "known.csv", *options, "-o", "lab", "--json").stdout)
    assert [(head["target"], head["validation"]["samples"]) for head in trained["heads"]] == [
        ("fat", 60),
        ("protein", 60),
    ]
    nirfield("train", "known.csv", "--target", "label", "--method", "lda-knn", "-o", "brand")
    results = json.loads(nirfield("predict", "brand", "new.csv", "--model", "lab", "--json", code=3).stdout)
    assert [r["status"] for r in results] == ["ok", "ok", "ok", "ok", "out_of_spec", "ok"]
    nirfield("combine", "brand", "lab", "--limits", "fat@brookvale=:2.5", "-o", "all")
    assert "brookvale-902  PASS            brookvale" in nirfield("predict", "all", "new.csv").stdout


def test_the_estimators_give_what_train_gives(data):
    nir, raman = load_tables([f"{mode}={data / 'emulsions' / mode}.csv" for mode in ("nir", "raman")])
    y, X = np.array(nir.columns["PUFA_fat"], float), np.hstack([nir.values, raman.values])
    fused = MDWPLS([len(nir.axis), len(raman.axis)]).fit(X, y)
    trained = train([nir, raman], "PUFA_fat", method="mdw-pls").model
    np.testing.assert_allclose(freeze(fused)(X), predict(trained, [nir, raman]).answers)
    trained = train(nir, "PUFA_fat", method="pls").model
    np.testing.assert_allclose(
        fit_method("pls", nir.values, y).predict(nir.values), predict(trained, nir).answers
    )
