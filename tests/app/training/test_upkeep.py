import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from nirfield import NirfieldError, combine, load_tables, predict, select, train, update, validate
from nirfield.data import select as rows_of
from nirfield.wording.models import validation_facts
from nirfield_drivers.formats import write_spectra
from nirfield_models import sampling
from nirfield_models.monitoring.health import bias_chance, health
from nirfield_models.monitoring.history import History
from nirfield_models.monitoring.runs import suspect_run


@pytest.fixture(scope="module")
def corn(data):
    """The calibration, and 30 later samples."""
    (m5,) = load_tables(data / "corn" / "m5.csv")
    m5 = replace(m5, axis=m5.axis[::4], values=m5.values[:, ::4])
    later = np.random.default_rng(0).permutation(80) < 30
    return rows_of(m5, ~later), rows_of(m5, later)


@pytest.fixture(scope="module")
def protein(corn):
    return train(corn[0], "protein", method="pls", limits=(7, 11)).model


def changed(table, name, change):
    values = change(np.array(table.columns[name], float))
    return replace(table, columns=table.columns | {name: list(map(str, values))})


def first(table, count):
    return rows_of(table, np.arange(len(table)) < count)


def saved(table, name):
    with Path(name).open("wb") as file:
        write_spectra([table], file, ".csv")
    return name


def test_a_change_of_gain_fails_validation_and_exits_3(nirfield, corn, protein):
    protein.save("corn.nirmodel")
    sound = json.loads(nirfield("validate", "corn.nirmodel", saved(corn[1], "new.csv"), "--json").stdout)
    assert (sound["holds"], sound["remedy"]) == (True, None)
    gain = saved(replace(corn[1], values=1.03 * corn[1].values), "gain.csv")
    assert json.loads(nirfield("validate", "corn.nirmodel", gain, "--json", code=3).stdout)["holds"] is False
    assert "Remedy" in nirfield("validate", "corn.nirmodel", gain, code=3).stdout
    few = saved(first(changed(corn[1], "protein", lambda y: y + 1), 5), "few.csv")
    assert json.loads(nirfield("validate", "corn.nirmodel", few, "--json").stdout)["holds"] is None


@pytest.mark.parametrize(
    ("change", "test", "remedy"),
    [
        (lambda y: y + 0.25, "bias", "bias correction"),
        (lambda y: y.mean() + 1.5 * (y - y.mean()), "slope", "update"),
        (lambda y: y + np.random.default_rng(0).normal(0, 0.3, len(y)), "SEP", "update"),
    ],
)
def test_each_kind_of_departure_is_named(corn, protein, change, test, remedy):
    found = validate(protein, changed(corn[1], "protein", change)).history.health
    assert (found.departures[0].test, found.remedy) == (test, remedy)


def test_one_wrong_lab_value_and_the_training_samples_decide_nothing(corn, protein):
    assert validate(protein, changed(corn[1], "protein", lambda y: y + 5 * (np.arange(30) == 3))).holds
    assert validate(protein, corn[0]).holds is None


def test_the_bias_test_is_students():
    errors = np.random.default_rng(0).normal(0.4, 1, 20)
    assert bias_chance(errors) == pytest.approx(stats.ttest_1samp(errors, 0).pvalue)


def test_a_good_past_does_not_hide_a_late_bias(corn, protein):
    good = validate(protein, corn[1])
    results = [replace(r, sample=f"{day}/{r.sample}") for day in range(12) for r in good.results]
    truth = np.concatenate([(good.truth + good.answers) / 2 + 0.25 * (day == 0) for day in range(12)])
    days = {r.sample: f"2026-{12 - int(r.sample.split('/')[0]):02}-01" for r in results}
    history = History.by_date(protein.head(), results, truth, days)
    assert health(protein.head(), results, truth).holds
    assert history.health.holds is False
    assert [day.holds for day in history.by_day] == [True] * 11 + [False]


def test_the_report_has_a_control_chart_where_there_are_days(nirfield, corn, protein):
    protein.save("corn.nirmodel")
    days = [f"2026-03-{1 + row // 6:02}" for row in range(30)]
    dated = changed(replace(corn[1], columns=corn[1].columns | {"date": days}), "protein", lambda y: y + 0.3)
    nirfield("validate", "corn.nirmodel", saved(dated, "new.csv"), "--report", "out.html", code=3)
    page = Path("out.html").read_text("utf-8")
    assert all(text in page for text in ("Control chart", "no longer holds", "2026-03-05"))


def test_a_library_fails_on_wrong_names_or_refusals(study, brand_model):
    (later,) = study("milk", 40, seed=1)
    assert validate(brand_model, later).holds
    swapped = [label.replace("alderlea", "brookvale") for label in later.columns["label"]]
    found = validate(brand_model, replace(later, columns=later.columns | {"label": swapped})).history.health
    assert [departure.test for departure in found.departures] == ["wrong names"]
    tilted = replace(later, values=later.values * (1 + later.axis / 5000))
    assert validate(brand_model, tilted).history.health.departures[-1].test == "rejected"


def test_an_update_keeps_recipe_and_limits_and_records_its_ancestry(corn):
    calibration, later = corn
    skipped = later.columns["sample"][0]
    both = [calibration, first(later, 1)]
    trained = train(both, ["protein", "oil"], method="pls", ranges="1200:2300", exclude=[skipped]).model
    parent = combine([trained], limits={"protein": (8, 9)}, name="Corn")
    only_protein = replace(
        first(later, 12), columns={k: later.columns[k][:12] for k in ("sample", "protein")}
    )
    child = update(parent, [calibration, only_protein])
    assert child.head("oil") is parent.head("oil")
    head = child.head("protein")
    assert (child.name, head.judge.specification(), head.provenance["samples"]) == ("Corn", "8 to 9", 61)
    assert head.inputs[0].axis[0] >= 1200

    grandchild = update(child, [calibration, later], "protein").head("protein")
    steps = [(step["checksum"], step["samples"]) for step in grandchild.ancestry]
    assert steps == [(parent.checksum, 11), (child.checksum, 18)]
    errors = np.concatenate([step["errors"] for step in grandchild.ancestry])
    ends = sorted([np.sqrt(np.mean(errors**2)), grandchild.validation["cross_validation"]["rmsep_accepted"]])
    assert ends[0] <= grandchild.validation["rmsep"] <= ends[1]


def test_an_update_says_what_it_lacks(corn, protein):
    with pytest.raises(NirfieldError, match="has 0 of the 50 samples"):
        update(protein, corn[1])
    with pytest.raises(NirfieldError, match="no new sample"):
        update(protein, corn[0])


def test_only_an_update_that_harms_is_refused(corn, protein):
    with pytest.raises(NirfieldError, match="significantly worse"):
        update(protein, [corn[0], changed(corn[1], "protein", lambda y: y[::-1])])
    assert update(protein, [corn[0], first(corn[1], 1)]).head().provenance["samples"] == 51


def test_a_bias_is_corrected_only_if_significant_and_the_gate_stays(nirfield, corn, protein):
    protein.save("corn.nirmodel")
    biased = changed(corn[1], "protein", lambda y: y + 0.5)
    arguments = "update", "corn.nirmodel", "--bias-only", "-o", "new.nirmodel"
    assert "not significant" in nirfield(*arguments, saved(first(corn[1], 10), "a.csv"), code=1).output
    nirfield(*arguments, saved(first(biased, 10), "b.csv"))
    before, after = (predict(name, biased) for name in ("corn.nirmodel", "new.nirmodel"))
    assert after.answers - before.answers == pytest.approx(np.full(30, after.answers[0] - before.answers[0]))
    assert [r.modes[""]["distance"] for r in after] == [r.modes[""]["distance"] for r in before]
    assert validate("new.nirmodel", biased).holds


def test_a_new_class_joins_a_library(study):
    (milk,) = study("milk", 60)
    parent = train(
        rows_of(milk, np.array(milk.columns["label"]) != "cloverby"), "label", method="lda-knn"
    ).model
    child = update(parent, milk)
    assert child.classes == tuple(sorted((*parent.classes, "cloverby")))
    assert "New classes: cloverby." in child.head().provenance["notes"]
    assert [r.label for r in predict(child, study("milk", ["cloverby-90"], seed=1))] == ["cloverby"]


def test_picks_are_those_of_refitting_for_every_candidate():
    scores, known = np.random.default_rng(0).normal(size=(30, 5)), np.arange(30) < 3

    def variance(rows):
        return np.trace(scores @ np.linalg.inv(np.eye(5) + scores[rows].T @ scores[rows]) @ scores.T)

    rows = [0, 1, 2]
    for _ in range(6):
        rows.append(min(set(range(30)) - set(rows), key=lambda row: variance([*rows, row])))
    picks = sampling.picks([(scores, known)], 6)
    assert [pick.row for pick in picks] == rows[3:]
    assert sum(pick.gain for pick in picks) == pytest.approx(1 - variance(rows) / variance([0, 1, 2]))


def test_select_passes_over_what_is_known_and_finds_what_is_not(nirfield, corn, protein):
    calibration, later = corn
    pool = replace(later, columns={"sample": later.columns["sample"]}, values=later.values.copy())
    pool.values[-4:] += 0.01 * np.sin(later.axis / 40)
    chosen = select([calibration, pool], 3, protein)
    assert chosen[0].sample in later.columns["sample"][-4:]
    assert "limit" in chosen[0].reason
    files = saved(calibration, "known.csv"), saved(pool, "pool.csv")
    listed = json.loads(nirfield("select", *files, "-n", 99, "--json").stdout)
    assert sorted(each["sample"] for each in listed) == sorted(later.columns["sample"])
    with pytest.raises(NirfieldError, match="has an answer already"):
        select(calibration, 3, protein)


def test_rising_gate_distances_are_a_run_and_steady_ones_are_not(corn, protein):
    def drifted(amount):
        return list(
            predict(protein, replace(corn[1], values=corn[1].values + amount * np.sin(corn[1].axis / 40)))
        )

    steady, risen = drifted(0), drifted(0.0008)
    assert not any(suspect_run(steady[:n], steady[n : n + 8], proven=False) for n in range(23))
    run = suspect_run(steady[:20], risen[20:28], proven=False)
    assert (run.of_refusals, run.distance > 1.5 * run.usual) == (False, True)


def test_a_one_class_model_keeps_its_adulterant_test_through_an_update(study):
    def cartons(ids, seed):
        (table,) = study("milk", ids, seed=seed)
        return replace(
            table, columns={name: table.columns[name] for name in ("sample", "replicate", "simulated")}
        )

    old, new = (cartons([f"alderlea-{n}" for n in range(start, start + 20)], start) for start in (0, 20))
    watered = study("milk", [f"alderlea-water20-{n}" for n in range(4)], seed=1)
    parent = train(old, genuine="alderlea", adulterants={"water": watered}).model
    child = update(parent, [old, new])
    assert child.head().provenance["samples"] == 40
    (result,) = predict(child, study("milk", ["alderlea-water20-9"], seed=2))
    assert (result.status, result.adulterant) == ("adulterated", "water")


def test_an_update_gives_the_training_sets_share_rejected_as_that_alone(corn, protein):
    facts = dict(validation_facts(update(protein, corn).head().validation))
    assert "Rejected" not in facts
    assert "rejected" in facts["Training set"]
