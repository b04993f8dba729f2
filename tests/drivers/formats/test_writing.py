import csv
import io
import json
from typing import get_args
from unicodedata import normalize

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import ROW_SUFFIXES, read, read_sheet, write_rows, write_spectra
from nirfield_drivers.table import Quantity, SpectraTable

AWKWARD = ["=1+1", "'=1+1", "../x", "[bold]", "007", "Süd 3", 'a,"b";\tc', "a\nb", "##END=", "$$", "-", "1,5"]
letters = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")
names = st.sampled_from(AWKWARD) | st.text(letters).map(lambda s: normalize("NFC", s).strip()).filter(bool)


def table(samples, axis=(1100, 1102, 1104), **fields):
    values = np.arange(len(samples) * len(axis)).reshape(len(samples), -1) / 7
    return SpectraTable(axis=np.array(axis, float), values=values, columns={"sample": samples}, **fields)


@st.composite
def tables(draw):
    samples = draw(st.lists(names, min_size=1, max_size=4))
    axis = sorted(draw(st.sets(st.floats(200, 12_000), min_size=2, max_size=6)))
    cells = {
        "label": names,
        "fat": st.sampled_from(["", "3.125", "-1e-05", "1200"]),
        "2024": st.just("2.5"),
        "mode": st.just("1mm"),
        "scan_config": st.just("column 900-1700 nm, width 6"),
        "simulated": st.sampled_from(["", "yes"]),
        "time": st.just("2024-03-01T10:00:00+01:00"),
    }
    chosen = draw(st.lists(st.sampled_from(list(cells)), unique=True))
    return SpectraTable(
        axis=np.array(axis),
        values=draw(
            arrays(float, (len(samples), len(axis)), elements=st.floats(-1e9, 1e9) | st.just(np.nan))
        ),
        columns={"sample": samples} | {name: [draw(cells[name]) for _ in samples] for name in chosen},
        unit=draw(st.sampled_from([None, "nm", "cm-1"])),
        quantity=draw(st.sampled_from([None, *get_args(Quantity)])),
    )


def written(path, write, content):
    with path.open("wb") as file:
        write(content, file, path.suffix)
    return path


def assert_equal(found, expected):
    assert len(found) == len(expected)
    for one, other in zip(found, expected, strict=True):
        assert (one.columns, one.unit, one.quantity) == (other.columns, other.unit, other.quantity)
        np.testing.assert_array_equal(one.axis, other.axis)
        np.testing.assert_array_equal(one.values, other.values)


@pytest.mark.parametrize("suffix", [".csv", ".jdx"])
@given(original=tables())
@example(original=table([*AWKWARD, "Mean"]))
@example(original=table(["1001", "1002", "```"]))
def test_spectra_read_back_unchanged(scratch, suffix, original):
    assert_equal(read(written(scratch / f"out{suffix}", write_spectra, [original])), [original])


def test_one_csv_takes_several_quantities_but_one_axis(tmp_path):
    mixed = [table(["a"], quantity="absorbance"), table(["b"], quantity="reflectance")]
    assert_equal(read(written(tmp_path / "a.csv", write_spectra, mixed)), mixed)
    mixed.append(table(["c"], axis=(900, 901.5, 904)))
    assert_equal(read(written(tmp_path / "a.jdx", write_spectra, mixed)), mixed)
    with pytest.raises(FormatError, match=r"\.jdx"):
        written(tmp_path / "a.csv", write_spectra, mixed)


@pytest.mark.parametrize("axis", [np.arange(1100, 1200, 2), np.geomspace(900, 1700, 50)])
def test_the_jcamp_package_reads_what_we_write(tmp_path, axis):
    import jcamp

    original = table(["a"], axis, unit="nm", quantity="absorbance")
    path = written(tmp_path / "a.jdx", write_spectra, [original])
    theirs = jcamp.readfile(str(path))
    np.testing.assert_allclose([theirs["x"], theirs["y"]], [original.axis, original.values[0]])
    assert max(map(len, path.read_text().splitlines())) <= 80


RESULTS = [
    {"sample": name, "value": np.float64(-3.125), "low": None} for name in [*AWKWARD, "\x1b[0m_x0041_"]
]


@pytest.mark.parametrize("suffix", ROW_SUFFIXES)
def test_results_read_back_unchanged(tmp_path, suffix):
    sheet = read_sheet(written(tmp_path / f"a{suffix}", write_rows, RESULTS))
    count = len(RESULTS)
    assert sheet == {
        "sample": [r["sample"].replace("\x1b", r"\x1b" if suffix == ".csv" else "\x1b") for r in RESULTS],
        "value": ["-3.125"] * count,
        "low": [""] * count,
    }


def test_a_formula_stays_text_and_a_number_a_number(tmp_path):
    rows = [{"sample": "=1+1", "value": -3.5, "low": float("nan")}]
    cells = openpyxl.load_workbook(written(tmp_path / "a.xlsx", write_rows, rows)).active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:2]] == [("=1+1", "s"), (-3.5, "n")]
    with written(tmp_path / "a.csv", write_rows, rows).open() as file:
        assert list(csv.reader(file))[1] == ["'=1+1", "-3.5", ""]
    records = json.loads(written(tmp_path / "a.json", write_rows, rows).read_text())
    assert records == [{"sample": "=1+1", "value": -3.5, "low": None}]


def test_a_csv_cannot_drive_a_terminal():
    write_rows([{"sample": "a\x1b[2J\x9b\r", "fat": 1}], file := io.BytesIO(), ".csv")
    assert file.getvalue() == b'sample,fat\n"a\\x1b[2J\\x9b\\x0d",1\n'


def test_simulated_has_one_spelling():
    columns = {"sample": list("abcde"), "simulated": ["No", "FALSE", "", "yes", "1"]}
    table = SpectraTable(axis=np.arange(2.0), values=np.ones((5, 2)), columns=columns)
    assert table.columns["simulated"] == ["", "", "", "yes", "yes"]
