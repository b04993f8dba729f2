"""No confident wrong answer: on real samples that are later, fewer, foreign or mixed up."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nirfield import USER_ERRORS, combine, load_tables, predict, train, validate
from nirfield.data import select
from nirfield_models import ModelError, Spectra, load_model
from nirfield_models.fitting.margins import least_margin


@pytest.fixture(scope="module")
def real(data):
    def read(name, target=None):
        (table,) = load_tables(data / f"{name}.csv")
        table = replace(table, columns={key: cells for key, cells in table.columns.items() if key != "set"})
        return select(table, [bool(cell) for cell in table.columns[target]]) if target else table

    return read


def with_columns(table, **columns):
    cells = {name: np.resize(own, len(table)).astype(str).tolist() for name, own in columns.items()}
    return replace(table, columns=table.columns | cells)


def numbers(table, name):
    return np.array(table.columns[name], float)


@pytest.mark.parametrize(("last", "design"), [(1, "by day"), (4, "by batch")])
@pytest.mark.parametrize("target", ["fat", "protein", "lactose"])
def test_intervals_cover_the_later_weeks_of_milk(real, last, design, target):
    milk = real("milk_weeks/transmittance")
    early = numbers(milk, "batch") <= last
    model = train(select(milk, early), target, method="pls").model
    figures = validate(model, select(milk, ~early)).figures
    assert model.head().validation["design"].endswith(design)
    assert "day" in model.head().provenance["tested_across"]
    assert figures["coverage"] >= 0.85
    assert figures["rejected"] <= 0.05


def test_a_group_that_would_take_a_class_out_of_training_is_not_held_out(study):
    (table,) = study("milk", 40)
    tied = with_columns(table, batch=table.columns["label"], day=np.arange(120) // 30)
    assert train(tied, "label", method="lda-knn").model.head().provenance["tested_across"] == ["day"]
    assert not train(tied, "label", method="lda-knn", group="sample").model.head().provenance["tested_across"]


@pytest.mark.parametrize("pattern", ["{}_{}", "s{}-rep{}", "jar {} ({})", "LOT{}-{}.sam", "rep{1}_jar{0}"])
def test_repeats_under_separate_ids_teach_nothing(real, pattern):
    table = real("mayonnaise/nir")
    ids = [
        pattern.format(*pair)
        for pair in zip(table.columns["sample"], table.columns["replicate"], strict=True)
    ]
    labels = np.random.default_rng(0).permutation(["A", "B"] * 27).repeat(3)
    head = train(with_columns(table, sample=ids, label=labels), "label", method="lda-knn").model.head()
    assert "and 52 more" in head.provenance["notes"][0]
    assert not head.useful


def test_a_stem_that_covers_a_class_marks_no_repeats(brand_model):
    assert not brand_model.head().provenance["notes"]


def test_two_samples_under_one_id_do_not_average_to_a_pass(real):
    corn = real("corn/m5")
    extreme = np.isin(np.arange(80), np.argsort(numbers(corn, "protein"))[[4, -5]])
    model = train(select(corn, ~extreme), "protein", method="pls", limits=(8.4, 9.0)).model
    assert set(predict(model, select(corn, extreme)).status) == {"out_of_spec"}
    assert predict(model, with_columns(select(corn, extreme), sample=["truck"]))[0].status == "bad_scan"


def test_a_genuine_carton_does_not_carry_a_watered_one_of_the_same_id(study, brand_model):
    pairs = [study("milk", [f"alderlea-90{n}", f"alderlea-water10-{n}"])[0] for n in range(1, 9)]
    mixed = [pair for pair in pairs if predict(brand_model, pair).status.tolist() == ["ok", "unknown"]]
    assert {predict(brand_model, with_columns(pair, sample=["x"]))[0].status for pair in mixed} == {
        "bad_scan"
    }


def test_nothing_passes_a_limit_by_flattening_outside_the_range(real):
    soil = real("soil/nir", "Ciso")
    carbon = numbers(soil, "Ciso")
    model = train(
        select(soil, (carbon <= 1.75) & (np.arange(len(soil)) % 2 == 0)),
        "Ciso",
        effort="quick",
        limits=(None, 3),
    ).model
    assert (predict(model, select(soil, carbon > 3)).status == "ok").sum() <= 2


def test_an_estimate_under_the_calibration_says_so(real):
    soil = real("soil/nir", "Ciso")
    negative = [
        r for r in predict(train(soil, "Ciso", method="pls").model, soil) if r.trusted and r.value < 0
    ]
    assert negative
    assert all(result.reason.startswith("Below the calibrated range") for result in negative)


def test_a_weak_classifier_names_few_samples_wrongly(real):
    led = real("plastics/led")
    new = np.arange(len(led)) // 3 % 3 == 0
    figures = validate(train(select(led, ~new), "label", method="finlda-knn").model, select(led, new)).figures
    assert figures["accuracy"] < 0.85
    assert figures["wrong_verdicts"] <= 2


def test_one_wrong_label_does_not_make_every_answer_inconclusive():
    leads = np.linspace(0.8, 1, 50)
    assert least_margin(leads, leads == 1) < 0
    assert least_margin(leads, leads == 0.8) > 0.8


def test_a_quantity_gets_no_value_on_another_instrument(real):
    first, third = (real(f"wheat_instruments/{name}") for name in ("a1", "a3"))
    model = train(with_columns(first, instrument=["a1"]), "protein", method="pls").model
    assert set(predict(model, with_columns(third, instrument=["a3"])).status) == {"not_transferred"}
    assert all("unproven" in result.reason for result in predict(model, third) if result.trusted)


def test_eight_samples_give_an_interval_that_covers_or_none(real):
    diesel = real("diesel/nir", "TOTAL")
    few = np.isin(np.arange(len(diesel)), np.random.default_rng(10).permutation(len(diesel))[:8])
    found = validate(train(select(diesel, few), "TOTAL", method="pls").model, select(diesel, ~few))
    assert (found.figures["coverage"] or 1) >= 0.9
    assert found.figures["coverage"] or found.holds is None


def test_just_past_the_gate_a_class_is_inconclusive_and_a_value_has_a_wider_interval(study, brand_model):
    (table,) = study("milk", ["alderlea-901"])
    band, fat = (
        np.exp(-(((table.axis - 1300) / 30) ** 2)),
        train(study("milk", 60), "fat", method="pls").model,
    )

    def along(model):
        results = (
            predict(model, replace(table, values=table.values + size * band))[0]
            for size in np.geomspace(1e-5, 1, 150)
        )
        return sorted(results, key=lambda result: result.modes[""]["distance"])

    assert list(dict.fromkeys(result.status for result in along(brand_model))) == [
        "ok",
        "inconclusive",
        "unknown",
    ]
    inside, *others = along(fat)
    past = [result for result in others if result.trusted and result.modes[""]["distance"] > 1.2]
    assert past
    assert others[-1].status == "unknown"
    assert all(r.high - r.low > 1.2 * (inside.high - inside.low) and "wider" in r.reason for r in past)


def test_a_column_gives_each_sample_its_own_claim(study, brand_model):
    (table,) = study("milk", ["alderlea-901", "dunmoor-901", "dunmoor-902", "dunmoor-903"])
    results = predict(
        brand_model, with_columns(table, claim=np.repeat(["Alderlea", "alderlea", "", "acme"], 3))
    )
    assert [(result.status, result.claim) for result in results] == [
        ("ok", "alderlea"), ("mismatch", "alderlea"), ("ok", None), ("inconclusive", "acme"),
    ]  # fmt: skip
    assert results[3].reason.endswith("Correct the claim, or use a model that knows it.")


def test_a_range_that_was_not_measured_is_named(study, brand_model):
    (table,) = study("milk", 1)
    kept = (table.axis < 1380) | (table.axis > 1520)
    with pytest.raises(ModelError, match=r"no points in 137\d-152\d nm"):
        predict(brand_model, replace(table, axis=table.axis[kept], values=table.values[:, kept]))


@pytest.mark.parametrize(
    ("cells", "method", "message"),
    [
        (["<8.8", "<8.8", "9.1"], "auto", "holds '<8.8' for sample"),
        (["8.7 %", "8.9 %"], "auto", "holds '8.7 %' for sample"),
        (["n.d."] * 12 + [f"8.{n}" for n in range(8)], "auto", "holds 'n.d.' for sample"),
        ([f"87{n} ppm" for n in range(8)], "auto", "holds '870 ppm' for sample"),
        (["8.7", "8.9"], "finlda-knn", "holds amounts"),
        ([f"4{n}" for n in range(10)], "finlda-knn", "holds amounts"),
        (["1e300", "2e300"], "pls", "Give it in a unit"),
        (["1e-300", "2e-300"], "pls", "Give it in a unit"),
    ],
)
def test_lab_values_never_become_classes(study, cells, method, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(with_columns(*study("milk", 20), y=np.repeat(cells, 3)), "y", method=method)


def test_effort_changes_only_searches(study):
    head = train(study("milk", 40), "label", method="lda-knn", effort="thorough").model.head()
    assert head.validation["samples"] == 40
    assert "the effort changes nothing" in head.provenance["notes"][-1]


def test_an_axis_unit_is_one_that_is_known():
    with pytest.raises(ModelError, match="no axis unit 'NM'"):
        Spectra(axis=np.arange(3.0), values=np.ones((1, 3)), samples=["a"], unit="NM")


def test_a_format_1_model_follows_today_s_rules():
    released = Path(__file__).parents[2] / "released" / "0.1.0"
    model = load_model(released / "selection.nirmodel")
    first = predict(model, released / "selection.csv")[0]
    crossed = combine([model], limits={"fat": (first.value, None)})
    assert predict(crossed, released / "selection.csv")[0].status == "inconclusive"
