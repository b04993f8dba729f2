import subprocess
import sys
from typing import get_args

import pytest
from click.testing import CliRunner

from nirfield.cli import main
from nirfield.cli.read_options import QUANTITIES
from nirfield_drivers.table import Quantity


@pytest.fixture
def convert(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("Probe;4004;4000\n=1+1;80,5;90\n007;80,5;90\n\x1b[0m\n")
    return lambda *arguments: CliRunner().invoke(main, ["convert", *arguments])


def test_writes_the_wide_table_and_prints_the_notes(convert, tmp_path):
    result = convert("in.csv", "-o", "out.csv", "--axis-unit", "cm-1", "--quantity", "percent-transmittance")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "sample,axis_unit,spectral_quantity,4000,4004",
        "'=1+1,cm-1,percent transmittance,90.0,80.5",
        "007,cm-1,percent transmittance,90.0,80.5",
    ]
    assert result.stdout == "Wrote 2 spectra to out.csv.\n"
    assert r"line 4 (\x1b[0m)" in result.stderr
    assert "identical spectrum: =1+1 = 007" in result.stderr


def test_replaces_only_when_forced_and_never_its_input(convert, tmp_path):
    (tmp_path / "out.jdx").write_text("kept")
    assert "--force" in convert("in.csv", "-o", "out.jdx").stderr
    assert convert("in.csv", "missing.csv", "-o", "out.jdx", "--force").exit_code == 1
    assert (tmp_path / "out.jdx").read_text() == "kept"
    assert convert("in.csv", "-o", "in.csv", "--force").exit_code == 1
    assert convert("in.csv", "-o", "out.png").exit_code == 2
    assert convert("in.csv", "-o", "out.jdx", "--force").exit_code == 0


def test_every_quantity_can_be_asked_for():
    assert [word.replace("percent-", "percent ") for word in QUANTITIES] == list(get_args(Quantity))


def test_imports_stay_light(tmp_path):
    (tmp_path / "in.csv").write_text("sample,1100,1102\na,0.1,0.2\n")
    script = (
        "import sys, nirfield.cli.convert; assert 'numpy' not in sys.modules\n"
        "from nirfield_drivers.formats import read; read('in.csv')\n"
        "assert not {'scipy', 'openpyxl', 'h5py', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("output", ["scans/all.csv", "scans/a.csv", "scans/../sheet.csv", "linked.csv"])
def test_writes_nothing_that_it_reads(convert, tmp_path, output):
    (tmp_path / "scans").mkdir()
    for name in ("scans/a.csv", "linked.csv"):
        (tmp_path / name).write_text("1100,0.1\n1102,0.2\n")
    (tmp_path / "scans/b.csv").symlink_to(tmp_path / "linked.csv")
    (tmp_path / "sheet.csv").write_text("sample,fat\na,1\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}
    assert convert("scans", "--sample-sheet", "sheet.csv", "-o", output, "--force").exit_code == 1
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.csv")} == before


@pytest.mark.parametrize(
    "option",
    [
        "--axis=1:2",
        "--axis-unit=cm-1",
        "--quantity=absorbance",
        "--sheet=a",
        "--sample-column=a",
        "--rename=a=b",
    ],
)
def test_an_option_without_effect_is_refused(convert, tmp_path, option):
    (tmp_path / "in.csv").write_text("nm,Reflectance\n1100,0.5\n1102,0.6\n")
    result = convert("in.csv", option, "-o", "out.csv")
    assert (result.exit_code, f"Error: {option.partition('=')[0]} " in result.stderr) == (1, True)


def test_a_refusal_names_the_option(convert, tmp_path):
    (tmp_path / "in.csv").write_text("sample,V1,V2\na,0.5,0.6\n")
    assert "Pass --axis FIRST:LAST" in convert("in.csv", "-o", "out.csv").stderr
    assert convert("in.csv", "--axis", "900:1700", "-o", "out.csv").exit_code == 0
    assert (tmp_path / "out.csv").read_text() == "sample,900,1700\na,0.5,0.6\n"
