from dataclasses import replace

import pytest

import nirfield
from nirfield.errors import NirfieldError
from nirfield.instruments import connect
from nirfield.measuring import Bench, FieldCheck, Study, field_checks, run_unattended
from nirfield.project import Project
from nirfield_models.errors import ModelError
from nirfield_simulators.scenarios import SCENARIOS


def trained(folder, address, scenario, samples, modes):
    study = SCENARIOS[scenario].study(samples)
    with Project(folder / "p.db", create=True) as project, connect(address, real_time=False) as connection:
        project.import_data(sheets=[{"sample": [s.id for s in study], "label": [s.label for s in study]}])
        run_unattended(Study(Bench(project, connection), modes=modes, order="cuvette"))
        return nirfield.train(project.tables(), "label", method="lda-knn").model


@pytest.fixture(scope="module")
def milk(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("milk"), "sim:nir-m-r2", "milk", 60, [""])


@pytest.fixture(scope="module")
def water(tmp_path_factory):
    return trained(
        tmp_path_factory.mktemp("water"), "sim:nirquest?scenario=water", "water", 18, ["10mm", "1mm"]
    )


def check(bench, sample, model, **options):
    run = FieldCheck(bench, sample, model, model_name="m.nirmodel", **options)
    run_unattended(run)
    return run


def with_input(model, **changes):
    inputs = tuple(replace(mode, **changes) for mode in model.inputs)
    return replace(model, heads=(replace(model.head(), inputs=inputs),))


@pytest.mark.parametrize(
    ("sample", "status"),
    [("dunmoor-002", "ok"), ("cloverby-002", "mismatch"), ("watered-dunmoor-1", "unknown")],
)
def test_a_verdict_is_stored_with_its_scans_and_its_model(handheld, project, milk, sample, status):
    run = check(handheld, sample, milk, claim="DUNMOOR")
    (stored,) = project.checks.all()
    assert (run.result.status, stored.claim) == (status, "dunmoor")
    assert stored.answers == ({**run.result.as_json(), "target": "label"},)
    assert (stored.model_checksum, stored.scan_ids, stored.simulated) == (milk.checksum, (1, 2, 3), True)


def test_one_id_twice_is_two_checks_and_the_project_gives_the_same_results(handheld, project, milk):
    runs = [check(handheld, "carton", milk, claim=claim) for claim in ("dunmoor", "elmcroft")]
    assert [run.stored.scan_ids for run in runs] == [(1, 2, 3), (4, 5, 6)]
    again = nirfield.predict(milk, project.tables())
    assert list(again.samples) == ["carton (check 1)", "carton (check 2)"]
    for run, result in zip(runs, again, strict=True):
        assert result.modes[""]["distance"] == pytest.approx(run.result.modes[""]["distance"])
    assert project.tables("known") == []


def test_only_a_confirmed_check_has_a_label(handheld, project, milk):
    check(handheld, "c1", milk, claim="dunmoor")
    check(handheld, "c2", milk, label="dunmoor")
    assert "label" not in project.tables()[0].columns
    project.checks.confirm({2: "dunmoor"})
    assert project.tables()[0].columns["label"] == [""] * 3 + ["dunmoor"] * 3


def test_a_check_asks_for_exactly_the_cuvettes_of_the_model(grating, project, water):
    run = check(grating, "arden-002", water)
    assert [scan.mode for scan in project.scans.get(run.stored.scan_ids)] == ["10mm"] * 3 + ["1mm"] * 3
    assert run.result.status != "bad_scan"


def test_a_wrong_cuvette_in_the_beam_is_named_and_never_judged(grating, project, water):
    grating.connection.stage.present_cuvette("4mm", 100)
    run = check(grating, "arden-002", water)
    assert (run.stored.status, run.result.nearest) == ("bad_scan", None)
    assert "a path of 4 mm, not 10 mm" in run.result.reason
    assert all(scan.exclusion for scan in project.scans.get(run.stored.scan_ids))


def test_a_bubble_is_retaken_before_the_verdict(handheld, milk):
    handheld.connection.stage.present_bubble()
    run = check(handheld, "dunmoor-002", milk)
    assert (run.result.label, run.stored.scan_ids) == ("dunmoor", (2, 3, 4))


def test_what_the_model_cannot_judge_is_refused_before_any_scan(open_bench, real, project, milk, water):
    handheld, grating = open_bench("sim:nir-m-r2"), open_bench("sim:nirquest")
    inputs = tuple(replace(m, name=n) for m, n in zip(water.inputs, "ab", strict=True))
    valued = replace(water, heads=(replace(water.head(), inputs=inputs),))
    for bench, model, options, words in [
        (handheld, milk, {"claim": "other"}, "does not know 'other'"),
        (grating, water, {"modes": ["1mm", "4mm"]}, "needs scans in the 10 mm cuvette, the 1 mm cuvette"),
        (handheld, water, {}, "no cuvette holder"),
        (grating, valued, {}, "not cuvettes of one instrument"),
        (grating, milk, {}, "scan configuration"),
        (
            open_bench("sim:nir-m-r2", factory_reference=True),
            milk,
            {},
            "needs the white reference",
        ),
        (Bench(project, real[0]), water, {}, "trained on simulated data"),
    ]:
        with pytest.raises((ModelError, NirfieldError), match=words):
            FieldCheck(bench, "s1", model, model_name="m", **options)
    assert project.scans.count() == 0


def test_another_range_is_refused_as_soon_as_the_axis_is_known(open_bench, project, milk):
    shifted = with_input(milk, axis=milk.inputs[0].axis + 500)
    with pytest.raises(NirfieldError, match="made for this range"):
        check(open_bench("sim:nir-m-r2"), "s1", shifted)
    with pytest.raises(ModelError, match="made for this range"):
        FieldCheck(open_bench("sim:nir-m-r2"), "s1", shifted, model_name="m")
    assert (project.scans.count(), project.results.all()) == (1, [])


def test_checks_of_a_list_resume_after_the_last_verdict(handheld, project, milk):
    project.import_data(sheets=[{"sample": ["c1", "c2", "c3"]}])
    run_unattended(field_checks(handheld, None, milk, "m")[0])
    assert [run.sample for run in field_checks(handheld, None, milk, "m")] == ["c2", "c3"]


def test_a_delivery_listed_after_a_study_is_checked_without_the_study(handheld, project, milk):
    project.import_data(sheets=[{"sample": ["known"]}])
    run_unattended(Study(handheld))
    assert [run.sample for run in field_checks(handheld, None, milk, "m")] == ["known"]
    project.import_data(sheets=[{"sample": ["delivered"]}])
    assert [run.sample for run in field_checks(handheld, None, milk, "m")] == ["delivered"]


def test_a_failed_check_on_a_cold_instrument_says_so(project, milk):
    with connect("sim:nir-m-r2", real_time=False) as connection:
        bench = Bench(project, connection)
        bench.warm_up.skip()
        assert "warm-up was skipped" in check(bench, "fernhill-1", milk).result.reason


@pytest.mark.parametrize("sheet", [{"label": ["cloverby"]}, {"grade": ["y"], "Brand": ["cloverby"]}])
def test_the_narrowest_listed_class_is_the_claim_whatever_the_target_is_called(handheld, milk, sheet):
    grades = tuple("vwxyz")
    grade = replace(milk.head(), target="grade", judge=replace(milk.head().judge, classes=grades))
    brand = replace(milk.head(), target="brand", depends_on="grade", applies_to=grades)
    handheld.project.import_data(sheets=[{"sample": ["dunmoor-002"], **sheet}])
    run = check(handheld, "dunmoor-002", replace(milk, heads=(grade, brand)))
    assert (run.result.status, run.claim, run.stored.class_target) == ("mismatch", "cloverby", "brand")
