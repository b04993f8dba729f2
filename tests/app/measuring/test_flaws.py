import numpy as np
import pytest

from benchmarks.common import load
from benchmarks.replay import rejections
from nirfield.measuring import Study, run_unattended
from nirfield.measuring.expectation import measured
from nirfield.measuring.flaws import scan_flaws

SETUPS = [("sim:nir-m-r2", ""), ("sim:nirquest?scenario=water", "1mm"), ("sim:xds", "10mm")]


def rulings(project, sample):
    return [(scan.replicate, scan.exclusion is None) for scan in project.scans.of_sample(sample)]


@pytest.mark.parametrize(("address", "mode"), SETUPS)
def test_the_odd_replicate_is_named_kept_on_record_and_retaken(open_bench, project, advance, address, mode):
    bench = open_bench(address)
    run = Study(bench, "s1", modes=[mode])
    advance(run, scans=1)
    bench.connection.stage.present_bubble()
    assert "scan 2 is rejected: it disagrees" in advance(run, "retake").text
    advance(run)
    assert rulings(project, "s1") == [(1, True), (2, False), (3, True), (2, True)]


@pytest.mark.parametrize(("address", "mode"), SETUPS)
def test_an_empty_cell_is_caught_at_once(open_bench, advance, address, mode):
    bench = open_bench(address)
    bench.connection.stage.present_empty()
    assert (
        "scan 1 is rejected: the spectrum has no bands"
        in advance(Study(bench, "s1", modes=[mode]), "retake").text
    )


def test_two_bad_scans_that_agree_do_not_outvote_good_ones_for_ever(handheld, project):
    handheld.connection.stage.present_bubble(2)
    run_unattended(Study(handheld, "m1"))
    assert [accepted for _, accepted in rulings(project, "m1")] == [False] * 4 + [True] * 3


@pytest.mark.parametrize("address", ["sim:xds", "sim:nirquest?scenario=water"])
def test_every_wrong_cuvette_is_named_once_there_is_an_expectation(open_bench, advance, address):
    bench = open_bench(address)
    run_unattended(Study(bench, "w0", modes=["1mm", "4mm", "10mm"]))
    for asked, given in [(1, 4), (1, 10), (4, 1), (4, 10), (10, 1), (10, 4)]:
        bench.connection.stage.present_cuvette(f"{given}mm")
        prompt = advance(Study(bench, f"w{asked}-{given}", modes=[f"{asked}mm"]), "retake")
        assert f"a path of {given} mm, not {asked} mm" in prompt.text


def test_the_operator_may_keep_an_unusual_sample(handheld, project, advance):
    handheld.connection.stage.present_empty(3)
    run = Study(handheld, "m1")
    advance(run, "retake")
    run.step("keep")
    assert advance(run, "retake").kind == "done"
    assert rulings(project, "m1") == [(1, True), (2, True), (3, True)]


def test_a_saturated_scan_cannot_be_kept(grating, project, advance):
    run = Study(grating, "w1", modes=["1mm"])
    advance(run, "load")
    grating.connection.simulation.faults.force("saturation")
    assert "saturated" in advance(run, "retake").text
    run.step("keep")
    assert (run.next().kind, rulings(project, "w1")) == ("retake", [(1, False)])


def test_nobody_there_gives_a_sample_up_in_the_end(handheld):
    handheld.connection.stage.present_empty(100)
    run = Study(handheld, "m1")
    run_unattended(run)
    assert "no bands" in run.skipped["m1"]


def test_a_scan_without_light_is_dark():
    flaws = scan_flaws(measured(np.arange(900.0, 1000), np.full(100, np.nan)), False, "4mm", None)
    assert [(flaw.kind, flaw.keepable) for flaw in flaws] == [("dark", False)]


@pytest.mark.parametrize("name", ["drinks/nirscan.csv", "mayonnaise/nir.csv", "plastics/avantes.csv"])
def test_real_triplicates_pass(data, tmp_path, name):
    rejected, triplicates = rejections(name, *load(data / name), tmp_path / "p.db")
    assert rejected / triplicates < 0.02
