import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from nirfield.cli import main
from nirfield.project import Project

HANDHELD = ("--device", "sim:nir-m-r2")


def nirfield(*arguments, code=0, typed=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("milk")
    rows = [f"{brand}-{n};{brand}\r\n" for brand in ("dunmoor", "cloverby") for n in range(15)]
    (folder / "list.csv").write_text("Sample;Label\r\n" + "".join(rows), "utf-8-sig", newline="")
    nirfield("import", folder / "list.csv", "--project", folder / "p.db")
    nirfield("scan", *HANDHELD, "--yes", "--project", folder / "p.db")
    nirfield(
        "train", folder / "p.db", "--target", "label", "--method", "lda-knn", "-o", folder / "m.nirmodel"
    )
    return folder / "m.nirmodel"


@pytest.mark.parametrize(("claim", "code", "status"), [("dunmoor", 0, "ok"), ("cloverby", 3, "mismatch")])
def test_scan_with_a_model_gives_json_and_an_exit_code(model, claim, code, status):
    done = nirfield(
        "scan", "dunmoor-3", *HANDHELD, "--model", model, "--claim", claim, "-y", "--json", code=code
    )
    (result,) = json.loads(done.stdout)
    assert (result["status"], result["label"], result["simulated"]) == (status, "dunmoor", True)


def test_scan_with_a_model_imports_nothing_heavy(model):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "nirfield",
        "scan",
        "s",
        *HANDHELD,
        "-y",
        "--model",
        model,
    ]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported
    assert not {"scipy", "sklearn", "numba", "pandas", "matplotlib"} & set(imported)


def test_an_operator_can_skip_quit_and_resume():
    bench = ("scan", "w1", "--device", "sim:nirquest", "--operator", "night shift")
    stopped = nirfield(*bench, "--cuvette", "1,4", typed="s\n\n\nwhat\n\nq\n", code=1)
    assert "Load w1 in the 1 mm cuvette." in stopped.stderr
    assert "Nobody is there" in nirfield(*bench, typed="", code=1).stderr
    (outcome,) = json.loads(nirfield(*bench, "--json", typed="\n" * 4).stdout)
    assert [scan["mode"] for scan in outcome["scans"]] == ["4mm"] * 3
    with Project("nirfield.db") as project:
        scans = project.scans.of_sample("w1")
    assert [(s.warmed_up, s.operator) for s in scans[2:4]] == [(False, "night shift"), (True, "night shift")]


def test_a_sample_that_cannot_be_measured_is_exit_code_4():
    done = nirfield("scan", "m1", *HANDHELD, typed="\n\ns\n", code=4)
    assert "m1 was skipped" in done.stdout


def test_the_instrument_check_passes_or_fails():
    assert "PASS" in nirfield("scan", "--check-instrument", *HANDHELD, "-y").stdout
    failed = nirfield("scan", "--check-instrument", *HANDHELD, "-y", "--noise-limit", 1e-6, "--json", code=3)
    assert json.loads(failed.stdout)["drift"] < 0.02


def test_a_failed_instrument_check_stops_verdicts_until_it_passes_or_is_overridden(model):
    check = ("scan", "dunmoor-3", *HANDHELD, "--model", model, "--claim", "dunmoor")
    assert "no failed instrument check" in nirfield(*check, "-y", "--override", "why not", code=1).stderr
    nirfield("scan", "--check-instrument", *HANDHELD, "-y", "--noise-limit", 1e-6, code=3)
    refused = nirfield(*check, "-y", code=1)
    assert "failed its instrument check" in refused.stderr
    assert not refused.stdout
    nirfield(*check, typed="\nq\n", code=1)
    nirfield(*check, "-y", "--override", "limit mistyped")
    nirfield(*check, typed="k\n\n\n\n")
    nirfield(*check, "-y", code=1)
    nirfield("scan", "--check-instrument", *HANDHELD, "-y")
    nirfield(*check, "-y")
    with Project("nirfield.db") as project:
        states = [stored.instrument_state for stored in project.checks.all()]
    assert [(state.instrument_check.passed, state.override) for state in states] == [
        (False, "limit mistyped"),
        (False, "Overridden at the prompt."),
        (True, ""),
    ]
    assert all(state.warmed_up and state.reference_time for state in states)


@pytest.mark.parametrize("judging", [False, True])
def test_a_second_program_on_the_list_is_told_until_the_first_is_gone(model, judging):
    Path("list.csv").write_text("sample\ndunmoor-1\ndunmoor-2\n")
    nirfield("import", "list.csv")
    scan = ("scan", *HANDHELD, *(["--model", str(model)] * judging))
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "nirfield", *scan], **pipes) as first:
        assert b"Warming up" in first.stderr.readline()
        assert "Another program is working through" in nirfield(*scan, "-y", code=1).stderr
        nirfield("scan", "by-id", *HANDHELD, "-y")
        first.kill()
    nirfield(*scan, "-y")


def test_an_id_cannot_drive_the_terminal():
    assert "\x1b" not in nirfield("scan", "\x1b]0;x\x07[bold]", *HANDHELD, "-y").output


def test_a_mistake_makes_no_project():
    nirfield("scan", "s", *HANDHELD, "--claim", "x", code=2)
    nirfield("scan", "s", *HANDHELD, "--model", "missing.nirmodel", code=1)
    nirfield("scan", *HANDHELD, code=1)
    nirfield("import", "missing.csv", code=1)
    nirfield("export", "-o", "out.csv", code=1)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.jdx"])
def test_exported_spectra_import_unchanged(name):
    nirfield("scan", "=1+1", "--label", "Süd", "--device", "sim:nirquest", "--cuvette", "1,10", "-y")
    nirfield("export", "-o", name)
    assert "Nothing new" in nirfield("import", name).stdout
    nirfield("import", name, "--project", "copy.db")
    nirfield("export", "-o", f"copy-{name}", "--project", "copy.db")
    assert Path(name).read_bytes() == Path(f"copy-{name}").read_bytes()
    assert "exists" in nirfield("export", "-o", name, code=1).stderr


def test_results_are_one_row_a_check_in_every_format(model):
    for sample in ("=1+1", "007", "007"):
        nirfield("scan", sample, *HANDHELD, "--model", model, "-y")
    for arguments in (["r.csv", "--results"], ["r.xlsx"], ["r.json"], ["last.json", "--latest"]):
        nirfield("export", "-o", *arguments)
    rows = json.loads(Path("r.json").read_text())
    assert [(r["sample"], r["scans"], r["simulated"]) for r in rows[:2]] == [
        ("=1+1", "1 2 3", "yes"),
        ("007", "4 5 6", "yes"),
    ]
    assert [row["check"] for row in json.loads(Path("last.json").read_text())] == [1, 3]
    cells = list(load_workbook("r.xlsx").active.rows)
    assert [(row[0].value, row[0].data_type) for row in cells[1:]] == [
        ("=1+1", "s"),
        ("007", "s"),
        ("007", "s"),
    ]
    lines = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert [line["status"] for line in lines] == [row["status"] for row in rows]


def test_one_bad_file_imports_nothing():
    Path("good.csv").write_text("sample,900,910,920,930\na,1,2,3,4\n")
    Path("bad.csv").write_text("sample,900,910,920,930\nb,1,2,x,4\n")
    Path("lab.csv").write_text("sample,fat\na,3.5\nb,4\n")
    nirfield("import", "good.csv", "bad.csv", code=1)
    outcome = json.loads(nirfield("import", "lab.csv", "4mm=good.csv", "--json").stdout)
    assert (outcome["scans"], outcome["values"], outcome["unmatched"]) == (1, 1, ["b"])


def test_a_real_table_keeps_its_equal_replicates_and_imports_once(data):
    counts = [
        json.loads(nirfield("import", data / "drinks/nirscan.csv", "--json").stdout)["scans"] for _ in "12"
    ]
    assert counts == [288, 0]


@pytest.mark.parametrize("name", ["results.csv", "results.xlsx"])
def test_exported_verdicts_never_come_back_as_known_labels(brand_model, name):
    brand_model.save(Path("brand.nirmodel"))
    nirfield(
        "scan", "alderlea-901", "--model", "brand.nirmodel", "--device", "sim:xds?scenario=milk", "--yes"
    )
    nirfield("export", "-o", name, "--results")
    assert "a model's answers" in nirfield("import", name, code=1).stderr
    with Project("nirfield.db") as project:
        assert project.tables("known") == []


@pytest.mark.parametrize(
    ("heading", "options"), [("label", []), ("claim", []), ("claim", ["--claim", "dunmoor"])]
)
def test_each_listed_sample_is_judged_against_its_own_claim(model, heading, options):
    Path("list.csv").write_text(f"sample,{heading}\ndunmoor-50,cloverby\ndunmoor-51,Dunmoor\n")
    nirfield("import", "list.csv")
    scan = nirfield(
        "scan", "--model", model, *options, "--place", "Depot", *HANDHELD, "--yes", "--json", code=3
    )
    verdicts = {result["sample"]: (result["claim"], result["status"]) for result in json.loads(scan.stdout)}
    assert verdicts["dunmoor-50"] == ("cloverby", "mismatch")
    assert verdicts["dunmoor-51"][0] == "dunmoor"
    with Project("nirfield.db") as project:
        assert [check.notes.place for check in project.checks.all()] == ["Depot"] * 2
