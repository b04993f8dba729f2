import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nirfield import Project, combine, connect, predict, reports
from nirfield.measuring import Bench, Study, run_unattended
from nirfield.reports.sketch import HEIGHT, WIDTH, sketch
from nirfield_models.frozen.results import Result

HASH = "0123456789abcdef" * 4


def record(project, scans, result):
    answer = {**result.as_json(), "target": "t"}
    check = project.checks.add(
        [answer], scans, model_name="m.nirmodel", model_checksum=HASH, claim=result.claim
    )
    return check.results[0]


@pytest.fixture
def project(tmp_path):
    """Three checks, of which the last repeats the first."""
    with (
        Project(tmp_path / "nirfield.db", create=True, operator="<i>op</i>") as project,
        connect("sim:nir-m-r2", real_time=False) as connection,
    ):
        bench = Bench(project, connection)
        for sample, status in (("<script>", "bad_scan"), ("Süd 3", "mismatch"), ("<script>", "ok")):
            run_unattended(Study(bench, sample, again=True))
            label = {"ok": "a", "mismatch": "b"}.get(status)
            result = Result(sample=sample, kind="class", status=status, reason="Why.", claim="a", label=label)
            record(project, project.scans.of_sample(sample)[-3:], result)
        yield project


def test_a_check_carries_its_whole_record(read, project):
    stored = project.results.all()[1]
    page = read(reports.checks_report(project, [stored]))
    time = stored.check.time.isoformat(" ", "seconds")
    assert (
        f"Süd 3 simulated MISMATCH t b Why. Claim a Time {time} Operator <i>op</i> "
        f"Instrument {stored.check.instrument} Warm-up complete Reference white, 0 min old "
        f"Instrument check none on record Record check 2, 3 scans Model m.nirmodel Model hash {HASH}"
    ) in page.text
    assert page.text.index("on a simulator") < page.text.index("MISMATCH")
    assert len(page.paths) == 1


def test_a_check_that_was_repeated_says_so_and_bad_scans_are_drawn_singly(read, project):
    page = read(reports.checks_report(project, project.results.all()[:1]))
    assert "checked again since , last as check 3" in page.text
    assert len(page.paths) == 3


def test_only_the_simulated_checks_are_marked(read, project):
    first, *others = project.results.all()
    page = read(
        reports.checks_report(
            project, [first, *(replace(r, check=replace(r.check, simulated=False)) for r in others)]
        )
    )
    assert "Some of these checks (1, each marked)" in page.text
    assert "Süd 3 MISMATCH" in page.text


@pytest.mark.parametrize(("limits", "word"), [((None, None), "OK"), ((5, 30), "PASS"), ((20, 30), "FAIL")])
def test_a_quantity_has_the_verdict_that_the_screen_gave(read, project, study, ethanol_model, limits, word):
    model = combine([ethanol_model], limits={"ethanol": limits})
    result = predict(model, study("ethanol", ["ethanol-12.5"]))[0]
    stored = record(project, project.scans.of_sample("Süd 3"), result)
    text = read(reports.checks_report(project, [stored])).text
    assert f"simulated {word} t " in text
    assert result.reason in text


def test_a_sketch_follows_its_spectrum_and_its_ticks_and_skips_a_masked_range():
    axis = np.linspace(900, 1700, 801)
    values = np.where((axis > 1400) & (axis < 1500), np.nan, np.sin(axis / 60))
    drawn = sketch([(axis, values)])
    (path,) = drawn.paths
    x, y = np.array(re.findall(r"-?\d+", path), int).reshape(-1, 2).cumsum(axis=0).T
    across, up = (np.polyfit(*np.array(ticks, float).T, 1) for ticks in (drawn.x_ticks, drawn.y_ticks))
    assert np.polyval(up, y) == pytest.approx(np.sin(np.polyval(across, x) / 60), abs=0.03)
    assert path.count("m") == 2
    assert (x.min(), x.max()) == (0, WIDTH)
    assert 0 < y.min() < y.max() < HEIGHT
    assert len(x) < len(axis) / 4


def test_a_dark_scan_has_no_sketch_and_a_flat_one_has_a_line():
    axis = np.arange(200.0)
    assert sketch([(axis, np.full(200, np.inf))]) is None
    assert sketch([(axis, np.zeros(200))]).paths[0].startswith(f"m0 {HEIGHT // 2} ")


def test_export_picks_samples_and_leaves_the_others_out(nirfield, read, project):
    assert "3 checks" in nirfield("export", "-o", "all.html").stdout
    assert "exists" in nirfield("export", "-o", "all.html", code=1).stderr
    nirfield("export", "-o", "one.html", "--sample", "<script>", "--latest")
    text = read(Path("one.html").read_text("utf-8")).text
    assert ("GENUINE" in text, "MEASURE AGAIN" in text, "Süd" in text) == (True, False, False)

    nirfield("export", "-o", "one.json", "--sample", "Süd 3")
    assert [row["sample"] for row in json.loads(Path("one.json").read_bytes())] == ["Süd 3"]
    assert "no result for Sud 3" in nirfield("export", "-o", "no.html", "--sample", "Sud 3", code=1).stderr
    assert "--results" in nirfield("export", "-o", "no.csv", "--sample", "Süd 3", code=2).stderr
    assert not list(Path().glob("*no.*"))
