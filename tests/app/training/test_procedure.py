"""A lab's own ranges, preprocessing and exclusions."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import detrend, savgol_filter
from sklearn.cross_decomposition import PLSRegression

from nirfield import USER_ERRORS, Recipe, load_tables, predict, train, validate
from nirfield.data import select
from nirfield_drivers.formats import write_spectra
from nirfield_models.frozen.model import load_model
from nirfield_models.preprocessing.named import fit_steps


@pytest.fixture(scope="module")
def milk(study):
    return study("milk", 40)[0]


def with_cell(table, name, sample, cell):
    cells = [
        cell if s == sample else old
        for s, old in zip(table.columns["sample"], table.columns[name], strict=True)
    ]
    return replace(table, columns=table.columns | {name: cells})


@pytest.mark.parametrize(("target", "method"), [("fat", "pls"), ("label", "lda-knn")])
def test_nothing_outside_the_ranges_matters(milk, target, method):
    inside = ((milk.axis >= 950) & (milk.axis <= 1150)) | (milk.axis >= 1250)
    junk = np.random.default_rng(0).choice([np.nan, 0.5, 9.0], milk.values.shape)
    spoilt = replace(milk, values=np.where(inside, milk.values, junk))
    choices = {"method": method, "ranges": ["1150:950", (1250, None)], "preprocess": "snv,d1:5"}
    training = train(milk, target, **choices)
    assert training.heads[0].prepared.measurements[0].breaks[0] == (inside & (milk.axis < 1200)).sum()
    expected = [result.as_json() for result in predict(training.model, milk)]
    assert [r.as_json() for r in predict(train(spoilt, target, **choices).model, spoilt)] == expected


def test_a_range_is_for_its_mode(study):
    tables = study("ethanol", 20)
    first, second, *_ = (table.columns["mode"][0] for table in tables)
    model = train(tables, "ethanol", method="pls", ranges=[f"{first}=1500:1800", "900:1300"]).model
    ends = {mode.name: mode.axis[[0, -1]] for mode in model.inputs}
    assert ends[first] == pytest.approx([1500, 1800], abs=10)
    assert ends[second] == pytest.approx([900, 1300], abs=10)


def test_a_procedure_gives_what_scipy_and_scikit_learn_give(data):
    (corn,) = load_tables(data / "corn" / "m5.csv")
    X = corn.values[:, (corn.axis >= 1200) & (corn.axis <= 2200)]
    X = savgol_filter(detrend((X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True)), 15, 2, 1)
    expected = PLSRegression(7, scale=False).fit(X, np.array(corn.columns["oil"], float)).predict(X)
    model = train(
        corn, "oil", method="pls", factors=7, ranges="1200-2200", preprocess="SNV + detrend:1 + d1:15"
    ).model
    assert predict(model, corn).answers == pytest.approx(expected, abs=1e-6)


def test_no_step_reaches_across_a_break():
    X = np.random.default_rng(0).normal(size=(4, 60))
    steps = "detrend,smooth:7,norris:1:3:2,d2"
    apart = np.hstack([fit_steps(steps, part)(part) for part in (X[:, :25], X[:, 25:])])
    assert fit_steps(steps, X, (25,))(X) == pytest.approx(apart)


def test_an_exclusion_is_recorded_and_counted(milk):
    wrong = milk.columns["sample"][9]
    table = with_cell(milk, "fat", wrong, "35")
    first = train(table, "fat", method="pls").validation
    assert first.results[first.outliers[0]].sample == wrong

    training = train(table, "fat", method="pls", exclude=[f"{wrong}: typed 35: should be 3.5"])
    head = training.model.head()
    others = train(select(table, [s != wrong for s in table.columns["sample"]]), "fat", method="pls").model
    answer = next(r.estimate for r in predict(others, table) if r.sample == wrong)
    assert head.provenance["excluded"] == [
        {
            "sample": wrong,
            "reason": "typed 35: should be 3.5",
            "reference": 35,
            "answer": pytest.approx(answer),
        }
    ]
    rmsecv = others.head().validation["rmsep"]
    assert head.validation["rmsep"] == rmsecv
    counted = np.sqrt((39 * rmsecv**2 + (answer - 35) ** 2) / 40)
    assert head.validation["with_excluded"]["rmsep"] == pytest.approx(counted)
    assert validate(training.model, table).design == "the training samples themselves"


def test_a_sample_whose_value_is_unusable_can_be_excluded(milk):
    sample = milk.columns["sample"][0]
    head = train(with_cell(milk, "fat", sample, "<0.1"), "fat", method="pls", exclude=sample).model.head()
    assert head.provenance["excluded"] == [
        {"sample": sample, "reason": "", "reference": None, "answer": None}
    ]
    assert "with_excluded" not in head.validation


def test_each_target_has_its_own_procedure_and_the_file_keeps_it(nirfield, milk, tmp_path):
    with (tmp_path / "milk.csv").open("wb") as file:
        write_spectra([milk], file, ".csv")
    both, one = milk.columns["sample"][0], milk.columns["sample"][3]
    printed = nirfield(
        *("train", "milk.csv", "-o", "m.nirmodel", "--target", "label", "--target", "fat"),
        *("--method", "lda-knn", "--method", "fat=pls", "--range", "fat=1000:1400", "--preprocess", "snv"),
        *("--exclude", both, "--exclude", f"FAT={one}:a=b"),
    ).stdout
    assert "the gate too reads only this" in printed
    label, fat = (
        Recipe(**json.loads(json.dumps(h.provenance["recipe"]))) for h in load_model("m.nirmodel").heads
    )
    assert (label.ranges, label.preprocess, label.exclude) == ((), "snv", ((both, ""),))
    assert (fat.ranges, fat.exclude) == (((1000, 1400, ""),), ((both, ""), (one, "a=b")))


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"ranges": ["4000:5000"]}, "holds no point"),
        ({"ranges": ["wide"]}, "not a range"),
        ({"ranges": ["nan:1200"]}, "not a range"),
        ({"ranges": ["raman=1000:1200"]}, "no target and no mode"),
        ({"preprocess": "snv,wavelet"}, "'wavelet' is no preprocessing step"),
        ({"preprocess": "d1:10"}, "odd window"),
        ({"preprocess": "d1:99999999"}, "too few"),
        ({"exclude": ["nobody"]}, "no sample 'nobody'"),
    ],
)
def test_what_cannot_be_followed_is_refused(milk, choices, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(milk, "fat", method="pls", **choices)


def test_a_prediction_set_alone_is_the_test_set(milk):
    cells = ["prediction" if sample.endswith("1") else "calibration" for sample in milk.columns["sample"]]
    validation = train(replace(milk, columns=milk.columns | {"set": cells}), "fat", method="pls").validation
    assert (validation.design, len(validation.results)) == ("the test set", 5)
