import json

import pytest
from click.testing import CliRunner

import nirfield
from nirfield.cli import main
from nirfield.data import load_groups, load_tables
from nirfield_drivers.formats import ReadOptions


@pytest.fixture
def with_a_blank(data, tmp_path):
    header, first, *_ = (data / "corn/m5.csv").read_text().splitlines()
    (path := tmp_path / "new.csv").write_text("\n".join([header, first, "blank" + "," * header.count(",")]))
    return path


def test_a_blank_scan_is_left_out_with_a_note(with_a_blank):
    (table,) = load_tables(with_a_blank)
    assert (len(table), table.notes[-1]) == (1, "Left out, without a spectrum: blank.")


def test_a_blank_scan_gets_a_result(data, with_a_blank, tmp_path):
    model = str(tmp_path / "a.nirmodel")
    arguments = ["train", str(data / "corn/m5.csv"), "--target", "oil", "--method", "pls", "-o", model]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    printed = json.loads(CliRunner().invoke(main, ["predict", model, str(with_a_blank), "--json"]).stdout)
    assert printed[-1]["status"] == list(nirfield.predict(model, with_a_blank))[-1].status == "bad_scan"


@pytest.mark.parametrize(
    ("spelling", "expected"), [("{}", "20 labels and values"), ("{}.00", "have 1100.00 where")]
)
def test_lab_values_join_the_samples_of_the_project(tmp_path, monkeypatch, spelling, expected):
    monkeypatch.chdir(tmp_path)
    ids = range(1100, 1120) if "." in spelling else range(1100, 1140, 2)
    (tmp_path / "scans.csv").write_text(
        "id,900,902\n" + "".join(f"{spelling.format(n)},{n},1\n" for n in ids)
    )
    (tmp_path / "lab.csv").write_text("sample,fat\n" + "".join(f"{n},3.5\n" for n in ids))
    assert CliRunner().invoke(main, ["import", "scans.csv", "--layout", "rows"]).exit_code == 0
    assert expected in CliRunner().invoke(main, ["import", "lab.csv"]).output


def test_an_option_need_apply_to_one_group_only(with_a_blank):
    (table,), nothing = load_groups([[with_a_blank], []], ReadOptions(axis_unit="nm"))
    assert (table.unit, nothing) == ("nm", [])


def test_import_tries_the_project_before_it_reads(tmp_path):
    result = CliRunner().invoke(main, ["import", "missing.csv", "--project", str(tmp_path / "no/a.db")])
    assert "a.db cannot be written" in result.stderr
