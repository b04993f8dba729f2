from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, recall_score
from sklearn.neighbors import KNeighborsClassifier

from nirfield import train, validate
from nirfield.reports import model_report, validation_report
from nirfield.reports.drawing import with_gaps
from nirfield.reports.regression import slopes
from nirfield_models import PLS
from nirfield_models.methods import method_names

CHOSE = "from the data that chose the model"
VOTING = ["Accuracy by window", "Accuracy by Norris filter", "MWCC spectra", "The k shortest distances"]
MC_UVE = ["MC-UVE stability", "Wavelengths kept by MC-UVE"]
OWN_FIGURES = {
    "auto": [],
    "finlda-knn": ["Discriminant scores", "Fuzzy memberships"],
    "inlda-knn": ["Discriminant scores"],
    "lda-knn": ["Discriminant scores"],
    "mw-knn": VOTING,
    "voting-knn": VOTING,
    "pls": ["PLS factors"],
    "mdw-pls": ["PLS factors"],
    "gaussian-process": [],
    "local-pls": [],
    "mw-pls": ["MW-PLS windows", "PLS factors"],
    "opwc-pls": ["OPWC partners", "PLS factors"],
    "mc-uve-pls": [*MC_UVE, "PLS factors"],
    "mc-uve-spa": [*MC_UVE, "Wavelengths kept by SPA"],
    "mc-uve-spa-mw": [*MC_UVE, "Wavelengths kept by SPA"],
}


def with_columns(tables, **changes):
    """Each of `changes` makes a cell from the row's sample id."""
    return [
        replace(
            t, columns=t.columns | {name: list(map(f, t.columns["sample"])) for name, f in changes.items()}
        )
        for t in tables
    ]


def brand(sample):
    return sample.split("-")[0]


@pytest.fixture(scope="module")
def milk(study):
    return [replace(table, axis=table.axis[::6], values=table.values[:, ::6]) for table in study("milk", 30)]


@pytest.fixture(scope="module")
def brands(milk):
    return train(milk, "label", method="lda-knn")


def test_auto_shows_its_leaderboards_figures_and_what_it_reads(read, milk):
    training = train(milk, "fat", effort="quick")
    page = read(model_report(training))
    rows = training.model.head().provenance["leaderboard"]
    chosen = page.text.partition("How the model was chosen")[2]
    assert len(rows) >= 4
    assert all(row["name"] in chosen and f"{row['score']:.3g}" in chosen for row in rows)
    assert training.validation.figures["rmsep"] < 0.2 * training.validation.figures["rmsep_of_mean"]
    assert "Coefficients and band relevance" in page.charts


@pytest.mark.parametrize("method", method_names())
def test_each_method_shows_its_figures_and_says_that_they_flatter(read, milk, method):
    training = train(milk, "label" if "knn" in method else "fat", method=method, effort="quick")
    page = read(model_report(training))
    assert set(OWN_FIGURES[method]) <= page.charts.keys()
    before, _, chosen = page.text.partition("How the model was chosen")
    assert CHOSE not in before
    assert all(f"{title} {CHOSE}" in chosen for title in OWN_FIGURES[method])
    assert ("Leaderboard" in chosen) == (method == "auto")
    assert training.model.checksum in before
    assert page.text.index("Trained on simulated data") < page.text.index("Rejected")


def test_a_useless_model_says_so_first_and_its_confusion_matrix_is_scikit_learns(read, milk):
    rng = np.random.default_rng(0)
    labels = {sample: str(rng.choice(["a", "b", "c"])) for sample in milk[0].columns["sample"]}
    training = train(with_columns(milk, label=labels.get), "label", method="lda-knn")
    page = read(model_report(training))
    assert page.text.index("This model is of no use") < page.text.index("Accuracy")
    expected = confusion_matrix(training.validation.truth, training.validation.answers)
    assert [[int(cell or 0) for cell in row[1:]] for row in page.rows[1:4]] == expected.tolist()
    assert sum("WRONG" in row for row in page.rows) == training.model.head().validation["wrong_verdicts"] > 0


def test_a_wrong_lab_value_heads_the_outliers_and_the_largest_errors(read, milk):
    fat = dict(zip(milk[0].columns["sample"], milk[0].columns["fat"], strict=True))
    slip = list(fat)[17]
    training = train(with_columns(milk, fat=(fat | {slip: "9"}).get), "fat", method="pls")
    rows = read(model_report(training)).rows
    assert rows[1][:2] == [slip, "9"]
    assert rows[rows.index(["Sample", "Reference", "Predicted when held out"]) + 1][:2] == [slip, "9"]


def test_a_test_set_and_several_modes(read, study):
    tables = study("ethanol", 24)
    held_out = set(tables[0].columns["sample"][::12])
    tables = with_columns(tables, set=lambda sample: "test" if sample in held_out else "train")
    page = read(model_report(train(tables, "ethanol", method="mdw-pls", unit="% vol")))
    assert "18 for training, 6 for test" in page.text
    assert "Validation 6 samples: the test set. " in page.text
    assert "Cross-validation 18 samples" in page.text
    assert {"1mm", "4mm", "10mm", "fused", "RMSECV (% vol)"} <= set(page.charts["MDW weights"])


def test_users_text_stays_text_in_the_page_and_in_charts(read, milk):
    names = ["<script>a()</script>", r"$x^$ & $\y", "_label Süd 3", "蒙牛 纯牛奶", "long" * 500 + "-end"]
    renamed = dict(zip(sorted(set(milk[0].columns["label"])), names, strict=True))
    tables = with_columns(milk, label=lambda s: renamed[brand(s)], mode=lambda _: "$<b>\x1b$")
    page = read(model_report(train(tables, "label", method="finlda-knn")))
    assert all(name in page.text for name in names)
    for chart in ("Distances", "Fuzzy memberships"):
        assert {*names[:4], "longlonglon…longlong-end"} <= set(page.charts[chart])
    assert r"$<b>\x1b$" in page.charts["Spectra and wavelengths"]


@pytest.mark.parametrize("method", ["finlda-knn", "voting-knn"])
def test_two_classes_on_three_bands(read, milk, method):
    bands = [replace(table, axis=table.axis[2:14:4], values=table.values[:, 2:14:4]) for table in milk]
    tables = with_columns(bands, label=lambda sample: "first" if sample < "c" else "second")
    page = read(model_report(train(tables, "label", method=method)))
    assert page.rows[0][1:] == ["first", "second"]
    assert set(OWN_FIGURES[method]) - page.charts.keys() <= {"MWCC spectra"}


def test_threads_and_a_users_settings_change_no_chart(read, brands):
    alone = read(model_report(brands)).charts
    with matplotlib.rc_context({"text.usetex": True}), ThreadPoolExecutor(2) as pool:
        assert [read(html).charts for html in pool.map(model_report, [brands] * 2)] == [alone] * 2
        assert matplotlib.rcParams["text.usetex"]


def test_no_line_crosses_a_masked_range_but_an_uneven_axis_is_whole():
    axis, values = with_gaps(np.array([1.0, 2, 3, 9, 10]), np.ones((1, 5)))
    assert (axis.tolist(), np.isnan(values).nonzero()[1].tolist()) == ([1, 2, 3, 4, 9, 10], [3])
    from_wavenumbers = 1e7 / np.arange(12000, 4000, -8.0)
    assert np.isfinite(with_gaps(from_wavenumbers, from_wavenumbers)[1]).all()


def test_validation_with_a_stranger_and_a_spoilt_scan(read, study, brand_model):
    tables = study("milk", ["alderlea-901", "dunmoor-901", "fernhill-001", "elmcroft-901"])
    tables[0].values[-1] = np.nan
    page = read(validation_report(brand_model, validate(brand_model, tables), tables))
    assert "1 of 1 foreign or spiked samples" in page.text
    assert "foreign or spiked" in page.charts["Distances"]
    assert [row[:3] for row in page.rows if "-901" in row[0] or "-001" in row[0]] == [
        ["elmcroft-901", "elmcroft", "MEASURE AGAIN"]
    ]


def test_validation_on_the_training_samples_says_so_at_the_top(read, milk, brands):
    page = read(validation_report(brands.model, validate(brands.model, milk), milk))
    assert page.text.index("these figures are optimistic") < page.text.index("Validated on")


def test_a_real_model_that_fails_on_simulated_samples_says_both(read, study, ethanol_model):
    tables = with_columns(study("ethanol", 12, seed=5), ethanol=lambda sample: str(len(sample) + 80))
    model = replace(ethanol_model, heads=(replace(ethanol_model.head(), simulated=False),))
    top = read(validation_report(model, validate(model, tables), tables)).text.partition("RMSEP")[0]
    assert "Validated on simulated data" in top
    assert "no better than guessing the mean" in top


def test_sixteen_real_classes_make_a_small_report_without_cautions(read, data):
    html = model_report(train(data / "drinks" / "nirscan.csv", "label", method="finlda-knn"))
    page = read(html)
    assert page.rows[0][1:] == [str(number) for number in range(1, 17)]
    assert "simulated" not in html.lower()
    assert len(html) < 1_000_000


def test_a_gate_that_refuses_most_samples_is_said_before_their_error(read, study, ethanol_model):
    tables = [replace(table, values=table.values + 0.2) for table in study("ethanol", 6, seed=5)]
    page = read(validation_report(ethanol_model, validate(ethanol_model, tables), tables))
    assert page.text.index("most of these samples no answer") < page.text.index("RMSEP")


def test_several_targets_open_with_an_overview(read, milk):
    page = read(model_report(train(milk, ["label", "fat"], method={"label": "lda-knn", "fat": "pls"})))
    top = page.text.partition("Data and split")[0]
    assert top.index("label by lda-knn Accuracy") < top.index("fat by pls RMSECV") < top.index("Needs")
    assert {"Coefficients and band relevance", "PLS scores"} <= page.charts.keys()


def test_slopes_are_a_linear_models_coefficients_and_a_curved_ones_derivative(milk):
    pls = PLS(4).fit(milk[0].values, np.array(milk[0].columns["fat"], float))
    spectra = milk[0].values[:2]
    assert slopes(pls.step_, spectra, 1e-6) == pytest.approx(np.tile(pls.step_.matrix, (2, 1)), abs=1e-5)
    assert slopes(lambda X: (X**2).sum(axis=1), spectra, 1e-7) == pytest.approx(2 * spectra, abs=1e-5)


def test_exclusions_are_stated_with_the_error_that_counts_them(read, milk):
    sample = milk[0].columns["sample"][0]
    training = train(milk, "fat", method="pls", exclude=[(sample, "<b>leaked")])
    rows = read(model_report(training)).rows
    assert [row[-1] for row in rows if row[0] == sample] == ["<b>leaked"]
    counted = rows[rows.index(["Validation", "Without them", "With them counted"]) + 1][2]
    assert f"RMSECV {training.model.head().validation['with_excluded']['rmsep']:.3g}" in counted


def test_the_comparison_is_on_the_users_prediction_set_and_its_knn_is_scikit_learns(read, milk):
    sets = ["calibration", "prediction", "calibration", "prediction", "calibration", "validation"]
    tables = with_columns(milk, set=lambda sample: sets[int(sample[-3:]) - 1])
    training = train(tables, "label", method="voting-knn", effort="quick")
    prepared = training.heads[0].prepared
    X, y, scored = (
        prepared.measurements[0].means,
        prepared.truth,
        np.isin(prepared.samples, list(prepared.prediction_set)),
    )
    assert (scored.sum(), len(training.validation.results)) == (10, 5)
    assert training.heads[0].fit.estimators[0].prediction_rows_.tolist() == scored.tolist()
    rows = [row for row in read(model_report(training)).rows if len(row) == 12]
    assert [row[1] for row in rows[1:4]] == ["kNN", "MW-kNN", "MW-kNN with Norris"]
    assert (rows[-1][1], rows[0][-2]) == ("compensation vote", "Test set")
    assert sum(row[0] == "*" for row in rows) == 1
    k = training.heads[0].fit.estimators[0].search_.modes[0].plain.k
    named = KNeighborsClassifier(k).fit(X[~scored], y[~scored]).predict(X[scored])
    recalls = 100 * recall_score(y[scored], named, average=None)
    assert rows[1][3:10] == [f"{rate:.1f} %" for rate in (*recalls, recalls.mean(), recalls.std(ddof=1))]


@pytest.mark.parametrize("method", ["voting-knn", "finlda-knn"])
def test_a_labs_preprocessing_replaces_the_methods_own(read, milk, method):
    training = train(milk, "label", method=method, effort="quick", preprocess="msc,d1:5")
    page = read(model_report(training))
    assert "MSC, then 1st derivative" in page.text
    assert "with Norris" not in page.text
    assert training.validation.figures["accuracy"] > 0.8
