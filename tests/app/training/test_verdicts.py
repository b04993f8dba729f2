"""The rules that every result obeys."""

from dataclasses import replace

import numpy as np
import pytest

from nirfield import combine, predict, train
from nirfield.data import select
from nirfield_models import ModelError

BRANDS = [f"{brand}-9{n:02}" for brand in ("alderlea", "cloverby", "dunmoor") for n in range(10)]


def with_column(table, name, cell):
    return replace(table, columns=table.columns | {name: [cell] * len(table)})


def test_genuine_other_brand_and_counterfeit(brand_model, study):
    cartons = study("milk", ["alderlea-901", "dunmoor-901", "watered-alderlea-1", "fernhill-001"])
    results = predict(brand_model, cartons, claim="Alderlea")
    assert [(r.status, r.label) for r in results] == [
        ("ok", "alderlea"), ("mismatch", "dunmoor"), ("unknown", None), ("unknown", None),
    ]  # fmt: skip
    assert all(result.nearest and result.simulated for result in results)


def test_a_sample_gets_the_same_result_alone_as_in_a_batch(brand_model, study):
    (table,) = study("milk", BRANDS)
    for together in predict(brand_model, table):
        (alone,) = predict(
            brand_model, select(table, [s == together.sample for s in table.columns["sample"]])
        )
        assert (alone.status, alone.nearest) == (together.status, together.nearest)
        assert alone.modes[""]["distance"] == pytest.approx(together.modes[""]["distance"])


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda scans: scans[:2], "needs 3 scans"),
        (lambda scans: scans + np.array([[0], [0.3], [0]]), "disagree"),
        (lambda scans: np.where(np.arange(scans.shape[1]) == 40, np.inf, scans), "gaps"),
        (lambda scans: scans * 0, "flat"),
        (lambda scans: scans + 5, "dark"),
    ],
)
def test_bad_scans_are_measured_again(brand_model, study, spoil, reason):
    (table,) = study("milk", ["alderlea-901"])
    values = spoil(table.values)
    (result,) = predict(brand_model, replace(select(table, np.arange(3) < len(values)), values=values))
    assert (result.status, result.label) == ("bad_scan", None)
    assert reason in result.reason


def test_what_converts_exactly_is_converted(brand_model, study):
    (table,) = study("milk", BRANDS)
    other = replace(
        table,
        axis=1e7 / table.axis[::-1],
        values=10 ** -table.values[:, ::-1],
        unit="cm-1",
        quantity="reflectance",
    )
    assert predict(brand_model, other).status.tolist() == predict(brand_model, table).status.tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: replace(t, axis=t.axis[:90], values=t.values[:, :90]), "The model needs .* nm"),
        (lambda t: replace(t, axis=t.axis[::20], values=t.values[:, ::20]), "too coarse"),
        (lambda t: replace(t, quantity="intensity"), "cannot be converted"),
        (lambda t: with_column(t, "simulated", ""), "trained on simulated data"),
    ],
)
def test_the_rest_is_refused_by_name(brand_model, study, change, message):
    with pytest.raises(ModelError, match=message):
        predict(brand_model, change(*study("milk", ["alderlea-901"])))


def test_an_unknown_claim_is_refused(brand_model, study):
    with pytest.raises(ModelError, match="It knows: alderlea"):
        predict(brand_model, study("milk", 1), claim="acme")


def test_samples_in_other_modes_do_not_stop_a_model_that_names_none(brand_model, study):
    results = predict(brand_model, [*study("milk", ["alderlea-901"]), *study("ethanol", ["ethanol-12.5"])])
    assert results.status.tolist() == ["ok", "bad_scan"]


def test_a_missing_cuvette_is_named(ethanol_model, study):
    with pytest.raises(ModelError, match="Measure in 10mm"):
        predict(ethanol_model, study("ethanol", 2, ["1mm", "4mm"]))


def test_scans_from_the_wrong_cuvette_get_no_value(ethanol_model, study):
    tables = study("ethanol", 3)
    rotated = [with_column(t, "mode", mode) for t, mode in zip(tables, ("4mm", "10mm", "1mm"), strict=True)]
    assert all(result.value is None for result in predict(ethanol_model, rotated))


def test_a_spoiled_mode_loses_its_weight_and_the_rest_still_cover(ethanol_model, study):
    tables = study("ethanol", 40, seed=7)
    known = np.array(tables[0].columns["ethanol"][::3], float)
    best = int(np.argmin([member.rmsecv for member in ethanol_model.head().judge.members]))
    tables[best] = replace(tables[best], values=tables[best].values + 0.05 * np.sin(tables[best].axis / 20))
    results, name = predict(ethanol_model, tables), ethanol_model.inputs[best].name
    assert all(result.modes[name]["weight"] == 0 for result in results)
    valued = [(r, y) for r, y in zip(results, known, strict=True) if r.status == "ok"]
    assert len(valued) >= 36
    assert np.mean([r.low <= y <= r.high for r, y in valued]) >= 0.9
    assert name in valued[0][0].reason


def test_a_spoiled_mode_has_no_weight_when_the_others_are_just_past_their_gates(ethanol_model, study):
    tables, valued = study("ethanol", ["ethanol-12.5"]), []
    for size in np.geomspace(1e-5, 1e-1, 60):
        sizes = zip(tables, (size, size, 0.5), strict=True)
        (result,) = predict(
            ethanol_model, [replace(t, values=t.values + s * np.sin(t.axis / 5)) for t, s in sizes]
        )
        if result.trusted and min(mode["distance"] for mode in result.modes.values()) > 1:
            valued.append(result)
    assert valued
    assert all(result.modes["10mm"]["weight"] == 0 and result.value != result.estimate for result in valued)


def test_the_whole_interval_must_lie_inside_the_limits(ethanol_model, study):
    tables = study("ethanol", ["ethanol-12.5"])
    (free,) = predict(ethanol_model, tables)

    def judged(*limits):
        return predict(combine([ethanol_model], limits={"ethanol": limits}), tables)[0]

    assert judged(free.low - 0.01, free.high + 0.01).status == "ok"
    assert judged(None, free.low - 1).status == "out_of_spec"
    assert (judged(free.value, None).status, judged(free.value, None).value) == ("inconclusive", free.value)


def test_held_out_samples_are_not_said_to_come_from_an_unproven_instrument(study):
    (table,) = study("milk", 20)
    table = replace(table, columns=table.columns | {"instrument": ["NIR-M-R2 1"] * len(table)})
    (trained,) = train([table], "fat", method="pls").heads
    assert trained.head.inputs[0].instruments
    assert not [result for result in trained.cross_validation.results if "unproven" in result.reason]
