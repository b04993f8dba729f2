import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nirfield import predict, train, transfer, update, validate
from nirfield.data import load_tables, select
from nirfield.errors import USER_ERRORS
from nirfield.instruments import connect
from nirfield.measuring import Bench, FieldCheck, Study, run_unattended
from nirfield.project import Project
from nirfield.reports import checks_report, model_report
from nirfield.wording.authenticity import detection_limits
from nirfield_drivers.formats import write_spectra
from nirfield_models import load_model


def cartons(count, first=0):
    return [f"alderlea-{number}" for number in range(first, first + count)]


def with_columns(table, **columns):
    return replace(table, columns={k: cells for k, cells in (table.columns | columns).items() if cells})


def saved(name, tables):
    with Path(name).open("wb") as file:
        write_spectra(tables, file, ".csv")
    return name


@pytest.fixture(scope="module")
def spiked(study):
    def measure(name, levels, seed=1):
        (table,) = study("milk", [f"alderlea-{name}{x}-{seed}{n}" for n, x in enumerate(levels)], seed=seed)
        return [with_columns(table, level=[str(x) for x in levels for _ in range(3)], label=None)]

    return measure


@pytest.fixture(scope="module")
def training(study, spiked):
    named = {"water": spiked("water", [10, 15, 20, 25] * 3), "urea": spiked("urea", [1, 2, 3])}
    return train(study("milk", cartons(30)), adulterants=named)


def test_one_class_needs_no_claim_and_fails_by_exit_code(nirfield, study):
    known = saved("known.csv", study("milk", [*cartons(20), "dunmoor-1", "fernhill-1"]))
    trained = json.loads(
        nirfield("train", known, "--genuine", "Alderlea", "-o", "m.nirmodel", "--json").stdout
    )
    figures = trained["validation"]
    assert (figures["samples"], figures["independent_samples"]) == (20, 20)
    assert (figures["outsiders"], figures["outsiders_accepted"]) == (2, 0)
    passed = nirfield("predict", "m.nirmodel", saved("a.csv", study("milk", ["alderlea-901"]))).stdout
    assert "GENUINE" in passed
    assert "tested for no adulterant" in passed
    nirfield("predict", "m.nirmodel", saved("b.csv", study("milk", ["fernhill-2"])), code=3)


def test_other_rows_only_test_it(study):
    alone, beside = (
        train(study("milk", ids), genuine="alderlea") for ids in (cartons(8), [*cartons(8), "dunmoor-1"])
    )
    new = study("milk", ["alderlea-901", "dunmoor-2"])
    assert [r.modes for r in predict(alone.model, new)] == [r.modes for r in predict(beside.model, new)]


def test_files_without_labels_are_of_the_genuine_label(study):
    (table,) = study("milk", cartons(6))
    bare = with_columns(table, label=None, fat=None, protein=None)
    assert train(bare, genuine="ours").model.classes == ("ours",)


def test_every_mode_has_a_gate(study):
    model = train(study("water", [f"arden-{n}" for n in range(12)])).model
    (result,) = predict(model, study("water", ["tanker-1"]))
    assert (result.status, list(result.modes)) == ("unknown", ["1mm", "4mm", "10mm"])


@pytest.mark.parametrize(
    ("count", "choices", "message"),
    [
        (3, {}, "at least 4 independent genuine samples"),
        (6, {"genuine": "dunmoor"}, "No unspiked sample has 'dunmoor'"),
        (6, {"genuine": "alderlea", "method": "lda-knn"}, "no other method"),
        (6, {"preprocess": "snv"}, "keeps its own preprocessing"),
        (6, {"target": "fat", "adulterants": {"water": "water.csv"}}, "every target is a quantity"),
    ],
)
def test_what_cannot_be_trained_is_refused(study, count, choices, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(study("milk", cartons(count)), **choices)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"level": ["150"] * 6}, "from 0 to 100"),
        ({"level": ["0"] * 6}, "every level is 0"),
        ({"level": ["5"] * 3 + [""] * 3}, "'level' is empty"),
        ({"adulterant": ["urea"] * 3 + ["whey"] * 3}, "holds urea, whey"),
    ],
)
def test_doubtful_scans_of_an_adulterant_are_refused(study, spiked, columns, message):
    with pytest.raises(USER_ERRORS, match=message):
        train(
            study("milk", cartons(6)),
            adulterants={"water": with_columns(*spiked("water", [5, 9]), **columns)},
        )


def test_an_adulterant_is_named_with_its_level_and_a_stranger_is_not(training, study, tmp_path):
    training.model.save(tmp_path / "m.nirmodel")
    ids = ["alderlea-901", "alderlea-water25-901", "alderlea-urea1.5-901", "fernhill-1"]
    genuine, watered, urea, stranger = predict(
        load_model(tmp_path / "m.nirmodel"), study("milk", ids, seed=2)
    )
    assert (genuine.status, stranger.status, stranger.adulterant) == ("ok", "unknown", None)
    assert "or more water" in genuine.rules_out
    for result, name, level in ((watered, "water", 25), (urea, "urea", 1.5)):
        assert (result.status, result.adulterant, result.label) == ("adulterated", name, None)
        assert result.adulterants[0]["level"] == pytest.approx(level, rel=0.3)


def test_validate_on_spiked_samples_is_a_challenge_test(nirfield, training, spiked):
    training.model.save("m.nirmodel")
    saved("spiked.csv", spiked("water", [0.5] * 5 + [25] * 5, seed=3))
    found = json.loads(
        nirfield("validate", "m.nirmodel", "spiked.csv", "--json", "--report", "r.html").stdout
    )
    low, high = found["validation"]["challenge"]
    assert (low["level"], high["level"], high["stopped"]) == (0.5, 25, 5)
    assert low["stopped"] < 3
    assert [found["validation"][name] for name in ("samples", "accuracy", "rejected")] == [0, None, None]
    assert {each["adulterant"] for each in found["detection_limits"]} == {"water", "urea"}
    assert "Catch rate against level" in Path("r.html").read_text("utf-8")
    assert "95 % limits" in nirfield("validate", "m.nirmodel", "spiked.csv").stdout


def test_a_model_of_no_use_states_no_detection_limits(training):
    head = training.model.head()
    assert detection_limits(head)
    assert not detection_limits(replace(head, useful=False))


def test_unlabelled_spiked_samples_challenge_the_class_head_of_several(study, spiked):
    methods = {"label": "lda-knn", "fat": "pls"}
    model = train(
        study("milk", 30), ["label", "fat"], method=methods, adulterants={"urea": spiked("urea", [2, 3])}
    ).model
    (row,) = validate(model, spiked("urea", [1.5, 1.5], seed=3)).figures["challenge"]
    assert (row["samples"], row["stopped"]) == (2, 2)


def test_the_samples_behind_a_test_do_not_count_as_its_challenge(training, spiked):
    assert "trained on these samples" in validate(training.model, spiked("urea", [1, 2, 3])).notes[-1]


def test_an_update_keeps_the_named_tests(training, study):
    model = update(training.model, study("milk", cartons(45)))
    assert predict(model, study("milk", ["alderlea-urea1.5-901"]))[0].adulterant == "urea"


def test_a_transfer_keeps_the_named_tests_and_accuses_no_genuine_sample(training, study):
    def on_another(ids):
        (table,) = study("milk", ids, seed=1)
        return replace(table, values=table.values * (1 + table.axis / 50_000) + 0.01)

    model = transfer(training.model, on_another(cartons(12, 100)))
    *genuine, fraud = predict(model, on_another([*cartons(40, 200), "alderlea-urea1.5-7"]))
    assert fraud.adulterant == "urea"
    assert "adulterated" not in {result.status for result in genuine}


def test_reports_say_what_is_ruled_out_and_which_classes_are_closest(training, study):
    assert "What GENUINE rules out" in model_report(training)
    library = train(study("milk", 30), method="lda-knn")
    pairs = library.model.head().validation["selectivity"]
    assert len({frozenset((pair["label"], pair["other"])) for pair in pairs}) == len(pairs) == 10
    assert [pair["distance"] for pair in pairs] == sorted(pair["distance"] for pair in pairs)
    assert "The closest pairs" in model_report(library)


def test_checks_train_no_one_class_model_and_keep_their_difference(tmp_path):
    with (
        Project(tmp_path / "p.db", create=True) as project,
        connect("sim:nir-m-r2", real_time=False) as device,
    ):
        project.import_data(sheets=[{"sample": cartons(12), "label": ["alderlea"] * 12}], as_list=True)
        run_unattended(Study(Bench(project, device)))
        model = train(project.path).model
        for sample in ("alderlea-urea3-1", "alderlea-901", "alderlea-0"):
            run_unattended(check := FieldCheck(Bench(project, device), sample, model, model_name="m"))
            if "urea" in sample:
                assert 1440 < check.result.difference["peaks"][0] < 1560
        page = checks_report(project, project.results.all())
    assert "Difference from alderlea" in page
    assert "Rules out" in page
    assert (
        train(tmp_path / "p.db").model.head().provenance["fingerprints"]
        == model.head().provenance["fingerprints"]
    )


def test_real_powders_with_a_known_class_mixed_in_are_caught_unasked(data):
    (powders,) = load_tables(data / "powders" / "nirscan.csv")
    later = np.array([sample[1:3] > "12" for sample in powders.columns["sample"]])
    model = train(select(powders, ~later), method="finlda-knn").model
    fructose, caffeine = (
        select(powders, later & (np.array(powders.columns["label"]) == x)) for x in ("fructose", "caffeine")
    )
    results = predict(
        model, replace(fructose, values=0.8 * fructose.values + 0.2 * caffeine.values), "fructose"
    )
    assert {(r.status, r.adulterant) for r in results} == {("adulterated", "caffeine")}
    assert all(17 < r.adulterants[0]["level"] < 23 for r in results)
    assert "adulterated" not in predict(model, select(powders, later)).status
    assert len(model.head().judge.detection_limits("fructose")) == 10


def test_the_report_of_a_one_class_model_names_its_class_and_draws_its_spectra(training):
    page = model_report(training)
    assert "genuine alderlea by one-class" in page
    assert "Up to 40 spectra of" in page
