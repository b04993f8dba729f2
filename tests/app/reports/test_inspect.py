import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.decomposition import PCA

from nirfield import compare, first_look, load_tables, predict, train
from nirfield.data import select
from nirfield.reports import first_look_report
from nirfield_drivers.formats import write_spectra


@pytest.fixture(scope="module")
def milk(study):
    return study("milk", 40)[0]


def with_columns(table, **changes):
    made = {name: list(map(cell_of, table.columns["sample"])) for name, cell_of in changes.items()}
    return replace(table, columns=table.columns | made)


def saved(name, *tables):
    with Path(name).open("wb") as file:
        write_spectra(tables, file, ".csv")
    return name


def test_components_and_noise_are_those_of_a_plain_calculation(milk):
    (mode,) = first_look(milk, preprocess="none").modes
    scans = milk.values[:, mode.usable].reshape(40, 3, -1)
    pca = PCA(3, svd_solver="full").fit(scans.mean(axis=1))
    assert mode.components.explained[:3] == pytest.approx(pca.explained_variance_ratio_)
    assert np.abs(mode.components.scores[:, :3]) == pytest.approx(np.abs(pca.transform(scans.mean(axis=1))))
    assert mode.noise == pytest.approx(np.sqrt(scans.var(axis=1, ddof=1).mean(axis=0)))


def test_real_spectra_have_no_outliers_but_those_that_were_planted(data):
    (corn,) = load_tables(data / "corn" / "m5.csv")
    assert not first_look(corn).modes[0].outliers
    values = corn.values.copy()
    values[4, 300] += 0.05
    values[9] *= 1.5
    values[[20, 21]] = values[[20, 21], ::-1]
    values[30] = 0
    (mode,) = first_look(replace(corn, values=values)).modes
    assert {outlier.sample for outlier in mode.outliers} == {"5", "10", "21", "22"}
    assert mode.unreadable == ["31"]


@pytest.mark.parametrize(
    ("column", "level", "warning"),
    [
        ("day", lambda sample: sample[:3], "'label' coincides with measuring day"),
        ("instrument", lambda sample: sample[:3], "'fat' coincides with instrument"),
        ("day", lambda sample: sample[-1] if sample[0] != "d" else "last", "dunmoor never shared"),
        ("day", lambda sample: sample[-1], None),
    ],
)
def test_a_target_that_follows_the_day_or_the_instrument_is_warned_of(milk, column, level, warning):
    warnings = first_look(with_columns(milk, **{column: level})).warnings
    assert any(warning in line for line in warnings) if warning else not warnings


def test_data_that_no_model_could_take_is_still_shown(read, milk):
    table = with_columns(
        milk,
        scan_config=lambda sample: "fine" if sample < "c" else "coarse",
        fat=lambda s: "<1" if "001" in s else "3",
    )
    look = first_look(table)
    assert [len(mode.samples) for mode in look.modes] == [16, 24]
    text = read(first_look_report(look)).text
    assert "mix scan configurations" in text
    assert "'fat' cannot be a target" in text


@pytest.mark.parametrize(("scans", "points"), [(1, 200), (3, 200), (9, 2), (120, 1), (120, 5)])
def test_the_smallest_inputs(read, milk, scans, points):
    table = select(milk, np.arange(len(milk)) < scans)
    look = first_look(replace(table, axis=table.axis[:points], values=table.values[:, :points]))
    assert json.loads(json.dumps(look.as_json(), allow_nan=False))["scans"] == scans
    assert "Spectra" in read(first_look_report(look)).charts


def test_a_first_look_from_the_command_line(nirfield, read, milk):
    table = with_columns(milk, farm=lambda sample: "" if "001" in sample else f"<b>{sample[-1]}")
    printed = nirfield(
        "inspect", saved("milk.csv", table), "--range", "1000:1600", "--json", "--report", "a.html"
    )
    (mode,) = json.loads(printed.stdout)["modes"]
    assert mode["range"] == pytest.approx([1000, 1600], abs=8)
    page = read(Path("a.html").read_text("utf-8"))
    assert {"PCA scores by farm", "PCA scores by fat", "Outliers", "Replicate noise"} <= page.charts.keys()
    assert {"Raw", "SNV", "1st derivative", "2nd derivative"} <= set(page.charts["Spectra"])
    assert "<b>2" in page.text
    assert "Simulated data" in nirfield("inspect", "milk.csv").stdout
    assert (
        "no column 'cow'"
        in nirfield("inspect", "milk.csv", "--colour", "cow", "--report", "b.html", code=1).stderr
    )
    assert "comparing models" in nirfield("inspect", "milk.csv", "--target", "fat", code=2).stderr


def test_models_are_compared_on_samples_that_none_was_trained_on(milk):
    def numbered(*numbers):
        return select(milk, [int(sample[-3:]) in numbers for sample in milk.columns["sample"]])

    models = {
        "good": train(numbered(1, 2, 3, 4), "fat", method="pls").model,
        "poor": train(numbered(3, 4, 5), "fat", method="pls", factors=1, ranges="780:900").model,
    }
    (comparison,) = compare(models, milk)
    new = numbered(6, 7, 8)
    squares = [
        (predict(m, new).answers - np.array(new.columns["fat"][::3], float)) ** 2 for m in models.values()
    ]
    good, poor = comparison.entrants
    assert [e.validation.figures["rmsep"] for e in (good, poor)] == pytest.approx(
        np.sqrt(np.mean(squares, axis=1))
    )
    assert (good.p_value, poor.p_value) == (None, pytest.approx(stats.ttest_rel(*squares).pvalue))
    (unfair,) = compare(models, numbered(1, 5))
    assert "optimistic" in unfair.notes[0]
    assert not unfair.ranked
    assert [entrant.p_value for entrant in unfair.entrants] == [None, None]


def test_models_from_the_command_line(nirfield, read, study, brand_model, ethanol_model):
    brand_model.save("brand")
    replace(brand_model, name="<i>twin").save("twin.nirmodel")
    ethanol_model.save("ethanol.nirmodel")
    assert brand_model.checksum in nirfield("inspect", "brand").stdout
    (head,) = json.loads(nirfield("inspect", "ethanol.nirmodel", "--json").stdout)["models"][0]["heads"]
    assert [(mode["mode"], mode["replicates"]) for mode in head["needs"]] == [
        ("1mm", 3),
        ("4mm", 3),
        ("10mm", 3),
    ]

    new = saved("new.csv", *study("milk", ["alderlea-901", "dunmoor-901", "fernhill-001"]))
    printed = nirfield("inspect", "brand", new, "twin.nirmodel", "--report", "a.html").stdout
    assert "on the same 3 samples" in printed
    assert "1 of 1" in printed
    assert "not clearly worse" in printed
    assert ["Name", "", "<i>twin"] in read(Path("a.html").read_text("utf-8")).rows
    assert "ethanol.nirmodel: " in nirfield("inspect", "brand", "ethanol.nirmodel", new, code=1).stderr
    assert "without a model" in nirfield("inspect", "brand", "--preprocess", "snv", code=2).stderr


def test_a_model_of_an_earlier_release_is_described(nirfield):
    models = sorted((Path(__file__).parents[2] / "released").glob("*/*.nirmodel"))
    assert "nirfield 0.1.0" in nirfield("inspect", *models, "--report", "a.html").stdout
