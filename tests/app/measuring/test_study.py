import threading
from datetime import datetime

import numpy as np
import pytest

from nirfield.errors import NirfieldError
from nirfield.measuring import Bench, ControlRun, Study, parse_cuvettes, run_unattended
from nirfield.project import ProjectError

LIST = {"sample": ["a1", "a2", "a3", "a4", "b1", "b2"], "label": ["arden"] * 4 + ["belwell"] * 2}


def loads(run):
    asked = []
    while (prompt := run.next()).kind != "done":
        asked += [f"{run.sample}/{run.mode}"] if prompt.kind == "load" else []
        run.step()
    return " ".join(asked)


def test_a_triplicate_is_asked_for_in_order_and_stored_with_its_origin(grating, project):
    run, kinds = Study(grating, " w1 ", label="arden", modes=["10mm"]), []
    while (prompt := run.next()).kind != "done":
        kinds.append(prompt.kind)
        run.step()
    assert kinds == ["warm-up", "reference", "reference", "load", "scan", "scan"]
    scans = project.scans.of_sample("w1")
    assert [(s.replicate, s.label, s.exclusion) for s in scans] == [(n, "arden", None) for n in (1, 2, 3)]
    assert project.references.get(scans[0].reference_id).dark_counts is not None
    assert (scans[0].simulated, scans[0].warmed_up, len(scans[0].counts)) == (True, True, len(scans[0].axis))
    (table,) = project.tables()
    assert np.isnan(table.values[:, (table.axis > 1420) & (table.axis < 1550)]).all()
    assert np.isfinite(table.values[:, (table.axis > 950) & (table.axis < 1350)]).all()


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("sample", "a1/1mm a1/4mm b1/1mm b1/4mm a2/1mm"),
        ("cuvette", "a1/1mm b1/1mm a2/1mm a3/1mm b2/1mm a4/1mm a1/4mm"),
    ],
)
def test_classes_are_interleaved_in_either_order(grating, project, order, expected):
    project.import_data(sheets=[LIST])
    run = Study(grating, modes=["1mm", "4mm"], order=order)
    assert loads(run).startswith(expected)
    assert run.progress == (36, 36)


def test_a_study_resumes_at_the_same_scan_with_the_same_plan(open_bench, project, advance):
    project.import_data(sheets=[LIST])
    advance(Study(open_bench("sim:nirquest?scenario=water"), modes=["4mm", "1mm"], order="cuvette"), scans=5)
    run = Study(open_bench("sim:nirquest?scenario=water&seed=1"))
    assert advance(run, "load").text == "Load b1 (belwell) in the 4 mm cuvette, for scan 3 of 3."
    assert run.progress == (5, 36)
    advance(run)
    assert len(project.tables()[0]) == 36


def test_an_excluded_scan_and_a_skipped_sample_are_asked_for_next_time(handheld, project, advance):
    project.import_data(sheets=[LIST])
    run = Study(handheld)
    advance(run, "load")
    run.step("skip")
    advance(run)
    assert (run.skipped, run.progress) == ({"a1": ""}, (15, 18))
    project.scans.exclude(project.scans.of_sample("b2")[1].id, "dropped")
    assert loads(Study(handheld)) == "a1/ b2/"


def test_a_measured_id_is_refused_unless_again(handheld, project):
    run_unattended(Study(handheld, "m1", label="dunmoor"))
    with pytest.raises(NirfieldError, match="measured already"):
        Study(handheld, "m1")
    with pytest.raises(ProjectError, match="labelled 'dunmoor', not 'cloverby'"):
        Study(handheld, "m1", label="cloverby", again=True)
    run_unattended(Study(handheld, "m1", again=True))
    assert [scan.replicate for scan in project.scans.of_sample("m1")] == [1, 2, 3, 4, 5, 6]


def test_a_skipped_warm_up_is_recorded_and_outlasts_the_program(real, project, advance):
    connection, stage = real
    run = Study(Bench(project, connection), "w1", modes=["1mm"])
    connection.clock.sleep(600)
    assert run.next().text == "Warming up: 20:00 left."
    run.step("skip")
    assert project.journal.last("warm-up skipped").details == {"remaining_s": pytest.approx(1200)}
    refer(run, stage)
    stage.load("w1", "1mm")
    advance(run)
    assert [scan.warmed_up for scan in project.scans.of_sample("w1")] == [False] * 3
    assert Study(Bench(project, connection), "w2").next().kind == "load"
    connection.clock.sleep(600)
    run = Study(Bench(project, connection), "w2")
    assert run.next().text == "Warming up: 30:00 left."
    assert advance(run, "reference", "load").kind == "reference"


def test_a_handheld_stays_warm_and_keeps_its_reference_between_programs(handheld, project):
    run_unattended(Study(handheld, "m1"))
    later = handheld.connection
    later.switched_on = None
    for pause_s, due in ((600, "load"), (1800, "warm-up")):
        later.clock.sleep(pause_s)
        assert Study(Bench(project, later), "m2").next().kind == due


def refer(run, stage):
    for step in ("white", "dark"):
        assert run.next().kind == "reference"
        stage.load_reference(step, run.mode)
        run.step()


def test_nobody_there_never_takes_the_sample_for_the_reference(real, project, advance):
    connection, stage = real
    bench = Bench(project, connection)
    with pytest.raises(NirfieldError, match="sample would be taken for it"):
        run_unattended(Study(bench, "w1", modes=["1mm"]))
    run = Study(bench, "w0")
    advance(run, "reference")
    refer(run, stage)
    stage.load("w0", "1mm")
    advance(run)
    stage.load("w1", "1mm")
    with pytest.raises(NirfieldError, match="change the sample or the cuvette"):
        run_unattended(Study(Bench(project, connection), "w1", modes=["1mm", "4mm"]))
    assert project.scans.count() == 3
    run_unattended(Study(Bench(project, connection), "w1", modes=["1mm"]))
    assert [scan.reference_id for scan in project.scans.of_sample("w1")] == [1, 1, 1]


def test_a_reference_serves_one_cuvette_until_time_or_temperature_ends_it(grating):
    run_unattended(Study(grating, "w1", modes=["1mm"]))
    references, temperature_c = grating.references, grating.poll().temperature_c
    assert references.why_due("1mm", temperature_c) is None
    assert "no reference" in references.why_due("4mm", temperature_c)
    assert "moved by 2.0 C" in references.why_due("1mm", temperature_c + 2)
    grating.connection.clock.sleep(3600)
    assert "minutes old" in references.why_due("1mm", temperature_c)


def test_a_reference_that_expires_under_a_prompt_is_neither_used_nor_taken(handheld, project, advance):
    run = Study(handheld, "m1")
    advance(run, "load")
    handheld.connection.clock.sleep(3600)
    assert run.step() is None
    assert run.step() is None
    assert (run.next().kind, project.scans.count()) == ("reference", 0)


def test_the_factory_reference_is_used_only_when_asked_for(open_bench, project):
    for name, factory in (("m1", True), ("m2", False)):
        run_unattended(Study(open_bench("sim:nir-m-r2", factory_reference=factory), name))
    assert project.tables()[0].columns["reference_kind"] == ["factory"] * 3 + ["white"] * 3


@pytest.mark.parametrize("address", ["sim:nir-m-r2", "sim:nirquest"])
def test_after_a_replug_the_same_triplicate_carries_on(open_bench, project, advance, address):
    bench = open_bench(address)
    run = Study(bench, "m1")
    advance(run, scans=2)
    bench.connection.simulation.faults.force("unplug")
    assert advance(run, "reconnect").kind == "reconnect"
    assert advance(run, "load").text == "Load m1, for scan 3 of 3."
    advance(run)
    assert [(s.replicate, s.exclusion) for s in project.scans.of_sample("m1")] == [
        (1, None),
        (2, None),
        (3, None),
    ]


def test_a_status_poll_neither_cuts_into_a_scan_nor_waits_for_it(grating, advance, monkeypatch):
    run = Study(grating, "w1", modes=["1mm"])
    advance(run, scans=1)
    last, polled = grating.poll(), []
    monkeypatch.setattr(grating.spectrometer, "status", lambda: pytest.fail("polled during a scan"))

    def poll_meanwhile():
        poller = threading.Thread(target=lambda: polled.append(grating.poll()))
        poller.start()
        poller.join()
        return False

    assert run.step(cancelled=poll_meanwhile).replicate == 2
    assert polled[0] is last


def test_a_cancelled_scan_waits_to_be_asked_for_again(grating, advance):
    run = Study(grating, "w1", modes=["1mm"])
    advance(run, scans=1)
    assert run.step(cancelled=lambda: True) is None
    assert run.next().kind == "load"


def test_a_scan_that_met_a_full_disk_is_saved_once_there_is_room(grating, project, advance, monkeypatch):
    def allow_pages(pages):
        with project.database.reading() as sql:
            sql.execute(f"PRAGMA max_page_count = {pages}")

    run = Study(grating, "w1", modes=["1mm"])
    advance(run, "load")
    allow_pages(1)
    with pytest.raises(ProjectError, match="disk is full"):
        run.step()
    allow_pages(10_000)
    monkeypatch.setattr(grating.spectrometer, "scan", lambda request: pytest.fail("scanned again"))
    run.next()
    assert run.step().replicate == 1


def test_the_instrument_check_finds_drift_from_the_first_record(handheld, project, advance):
    def check(**limits):
        run = ControlRun(handheld, "dunmoor-control", **limits)
        run_unattended(run)
        return run.check

    first, steady = check(), check()
    assert (first.drift, first.passed, steady.passed) == (None, True, True)
    scans = np.array([scan.values for scan in project.scans.get(first.scan_ids)])
    assert first.noise == pytest.approx(np.sqrt(scans.var(axis=0, ddof=1).mean()), rel=0.3)
    handheld.connection.stage.present_bubble(5)
    drifted = check()
    assert drifted.drift > drifted.drift_limit > steady.drift
    assert not check(noise_limit=1e-6).passed
    assert [stored.passed for stored in project.journal.instrument_checks()] == [False, False, True, True]
    assert project.tables() == []


def test_cuvettes_are_read_as_people_type_them(handheld):
    assert parse_cuvettes("1, 4mm,10 MM,.5,1.0") == ("1mm", "4mm", "10mm", "0.5mm")
    for text in ("", "0", "1;4", "-1", "nan"):
        with pytest.raises(NirfieldError, match="path lengths"):
            parse_cuvettes(text)
    with pytest.raises(NirfieldError, match="no cuvette holder"):
        Study(handheld, "m1", modes=["4mm"])


def test_a_simulator_that_does_not_wait_leaves_nothing_in_the_future(project, open_bench, advance):
    advance(Study(open_bench("sim:nir-m-r2"), "a"))
    scans = project.scans.of_sample("a")
    times = [datetime.fromisoformat(scan.time) for scan in scans]
    assert max(*times, project.references.get(scans[0].reference_id).taken_at) <= datetime.now().astimezone()
    assert advance(Study(open_bench("sim:nir-m-r2"), "b"), "reference", "load").kind == "reference"
