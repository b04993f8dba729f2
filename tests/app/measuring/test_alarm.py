from dataclasses import replace

import pytest

from nirfield import Project, connect, train
from nirfield.measuring import Bench, FieldCheck, Study, run_unattended
from nirfield.modelling.health import alarm, model_health
from nirfield_simulators.scenarios import SCENARIOS

SAMPLES = SCENARIOS["milk"].study(72)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    sheet = {"sample": [s.id for s in SAMPLES[:48]], "label": [s.label for s in SAMPLES[:48]]}
    sheet["fat"] = [str(s.values["fat"]) for s in SAMPLES[:48]]
    path = tmp_path_factory.mktemp("milk") / "p.db"
    with Project(path, create=True) as project, connect("sim:nir-m-r2", real_time=False) as connection:
        project.import_data(sheets=[sheet])
        run_unattended(Study(Bench(project, connection)))
        return train(project.tables(), ["label", "fat"], method={"label": "lda-knn", "fat": "pls"}).model


def check(bench, sample, model):
    run_unattended(run := FieldCheck(bench, sample, model, model_name="m.nirmodel"))
    return run.stored


def enter(project, samples, bias=0.0):
    values = [str(sample.values["fat"] + bias) for sample in samples]
    project.import_data(sheets=[{"sample": [sample.id for sample in samples], "fat": values}], overwrite=True)


def test_late_lab_values_raise_an_alarm_that_reaches_scan_and_the_store(nirfield, handheld, project, model):
    later = SAMPLES[48:62]
    assert not any(check(handheld, sample.id, model).alarm for sample in later)
    enter(project, later)
    assert [each.history.latest.holds for each in model_health(project, model)] == [None, True]
    assert not alarm(project, model)

    enter(project, later[-2:], bias=1)
    assert "past the action limit" in alarm(project, model)
    enter(project, later, bias=0.5)
    model.save("m.nirmodel")
    scan = nirfield(
        "scan",
        SAMPLES[70].id,
        "--model",
        "m.nirmodel",
        "--device",
        "sim:nir-m-r2",
        "--yes",
        "--project",
        "p.db",
    )
    assert "Alarm: 'fat' no longer holds" in scan.stderr
    assert "a bias of -0." in project.checks.recent(1)[0].alarm
    assert not alarm(project, replace(model, name="another"))


def test_a_run_of_refusals_asks_for_a_control_sample_which_ends_it(handheld, project, model):
    for sample in [*(s.id for s in SAMPLES[48:51]), *(f"fernhill-{n}" for n in range(5))]:
        assert not check(handheld, sample, model).alarm
    control = check(handheld, SAMPLES[60].id, model)
    assert "control sample" in control.alarm
    project.checks.confirm({control.id: SAMPLES[60].label})
    enter(project, SAMPLES[60:61])
    assert not alarm(project, model)
