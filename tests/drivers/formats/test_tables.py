from datetime import date

import numpy as np
import openpyxl
import pytest

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import NoSpectra, ReadOptions, limits, read, read_sheet

HEADER = "sample,label,fat,1100,1102.5,1104,1106"
CLEAN = f"{HEADER}\n007,milk,3.5,0.1,0.25,-0.3,1.125\nSüd 3,soy,1.25,0.5,0.6,0.7,0.8\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
AXIS, VALUES = [1100, 1102.5, 1104, 1106], [[0.1, 0.25, -0.3, 1.125], [0.5, 0.6, 0.7, 0.8]]
COLUMNS = {"sample": ["007", "Süd 3"], "label": ["milk", "soy"], "fat": ["3.5", "1.25"]}


def text(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def headed(pattern):
    return text([ROWS[0][:3] + [pattern.format(cell) for cell in ROWS[0][3:]], *ROWS[1:]])


LONG_AXIS = "".join(f"{nm},0.1,0.2\n" for nm in range(1100, 1140, 2))
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "utf-16-be": CLEAN.replace("\n", "\n" * 300).encode("utf-16-be").join([b"\xfe\xff", b""]),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": GERMAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": CLEAN.replace("ü", "u\u0308"),
    "thousands": GERMAN.replace("110", "1.10"),
    "sep-line": "sep=;\n" + GERMAN,
    "title": "Milk study, 2024\nOperator:,7\n\n" + CLEAN,
    "method-title": "Method:,transflectance\n" + CLEAN,
    "empty-rows": CLEAN.replace("\n", "\n,,,\n \n"),
    "trailing-separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", ", "),
    "quoted": text([[f'"{cell}"' for cell in row] for row in ROWS]),
    "quoted-commas": text([[f'"{cell.replace(".", ",")}"' for cell in row] for row in ROWS]),
    "capitals": CLEAN.replace("sample,label", "Sample ID,LABEL"),
    "x": headed("X{}"),
    "matlab": headed("x{}").replace("1102.5", "1102_5"),
    "nm": headed("{} nm"),
    "bracketed": headed("Abs ({} NM)"),
    "descending": text([row[:3] + row[:2:-1] for row in ROWS]),
    "text-last": text([row[3:] + row[:3] for row in ROWS]),
    "pasted-twice": text([ROWS[0], ROWS[1], ROWS[0], ROWS[2]]),
    "row-names": CLEAN.removeprefix("sample,"),
    "minus-sign": CLEAN.replace("-", "\u2212"),
    "transposed": text(zip(*ROWS, strict=True)),
    "long": text(
        [[*ROWS[0][:3], "wavelength", "value"]]
        + [[*row[:3], x, y] for row in ROWS[1:] for x, y in zip(ROWS[0][3:], row[3:], strict=True)]
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_a_table_as_people_save_it(table_of, name):
    table = table_of(SAME[name])
    assert (table.axis.tolist(), table.values.tolist(), table.columns) == (AXIS, VALUES, COLUMNS)
    assert table.notes == ()


POINTS = list(zip(ROWS[0][3:], ROWS[1][3:], ROWS[2][3:], strict=True))
IN_COLUMNS = {
    "plain": text([("Wavelength (nm)", "007", "Süd 3"), *POINTS]),
    "units-row": text([("Wavelength", "007", "Süd 3"), ("[nm]", "[counts]", "[counts]"), *POINTS]),
    "bare-units": text([("Wavelength", "007", "Süd 3"), ("nm", "AU", "AU"), *POINTS]),
    "wavenumbers-too": text(
        [("nm", "cm-1", "007", "Süd 3"), *((x, str(1e7 / float(x)), *y) for x, *y in POINTS)]
    ),
    "numpy": "# Milk\n# " + text([("nm", "007", "Süd 3"), *POINTS]),
    "axis-last": text([("007", "Süd 3", "nm"), *((a, b, x) for x, a, b in POINTS)]),
    "index": text([("", "nm", "007", "Süd 3"), *((str(i), *point) for i, point in enumerate(POINTS))]),
    "remarks": text([("nm", "007", "Süd 3", "remarks"), *((*point, "fine") for point in POINTS)]),
    "pairs": text([("nm", "007", "", "nm", "Süd 3"), *((x, a, "", x, b) for x, a, b in POINTS)]),
    "settings": text([("Start wavelength", "1100", "nm"), ("nm", "007", "Süd 3"), *POINTS]),
    "footer": text([("nm", "007", "Süd 3"), *POINTS, ("Gain", "64")]),
}


@pytest.mark.parametrize("name", IN_COLUMNS)
def test_spectra_in_columns(table_of, name):
    table = table_of(IN_COLUMNS[name])
    assert (table.axis.tolist(), table.values.tolist(), table.unit) == (AXIS, VALUES, "nm")
    assert table.columns == {"sample": ["007", "Süd 3"]}


@pytest.mark.parametrize("separator", [",", ";", "\t", "   "])
def test_two_columns_are_named_by_their_file(table_of, separator):
    table = table_of(text([point[:2] for point in POINTS], separator), "lot 7.txt")
    assert (table.axis.tolist(), table.values.tolist()) == (AXIS, VALUES[:1])
    assert table.columns == {"sample": ["lot 7"]}


@pytest.mark.parametrize(
    ("headings", "row", "quantity"),
    [
        ("Wave ;Sample ;Dark ;Absorbance\n[nm] ;[counts] ;[counts] ;[A.U]", "{};900;12;{}", "absorbance"),
        ("Wavelength,Absorbance\nnm,AU", "{},{}", "absorbance"),
        ("x_Axis:Wavelength (nm)\ty_Axis:%Reflectance", "{}\t{}", "percent reflectance"),
        ("nm,Reflectance,Std. dev.", "{},{},0.001", "reflectance"),
        ("Wavelength (nm),Wavenumber,Processed", "{0},-{0},{1}", None),
        ("# nm absorbance", "{} {}", "absorbance"),
    ],
)
def test_what_describes_one_scan_is_no_sample(table_of, headings, row, quantity):
    table = table_of("\n".join([headings, *(row.format(x, y) for x, y, _ in POINTS)]))
    assert (table.axis.tolist(), table.values.tolist()) == (AXIS, VALUES[:1])
    assert (table.columns, table.unit, table.quantity) == ({"sample": ["table"]}, "nm", quantity)


def test_a_row_of_wavenumbers_is_no_sample(table_of):
    nm = np.arange(1100, 1140, 2)
    table = table_of(text([["sample", *map(str, nm)], ["cm-1", *map(str, 1e7 / nm)], ["a", *["0.1"] * 20]]))
    assert (table.columns["sample"], table.notes) == (
        ["a"],
        ("Left out, without a spectrum: line 2 (cm-1).",),
    )


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_rows_as_numpy_saves_them(tmp_path, delimiter):
    nm, values = list(range(1100, 1140, 2)), np.arange(40).reshape(2, 20) / 7
    np.savetxt(tmp_path / "a.txt", values, delimiter=delimiter, header=delimiter.join(map(str, nm)))
    (table,) = read(tmp_path / "a.txt")
    assert (table.axis.tolist(), table.values.tolist()) == (nm, values.tolist())


def test_a_point_that_is_commented_out_stays_out(table_of):
    assert table_of("# 1098,9\n" + text(point[:2] for point in POINTS)).values.tolist() == VALUES[:1]


@pytest.mark.parametrize("gap", ["", "nan", "NaN", "NA", "#N/A", "-1.23e34"])
def test_gaps_anywhere(table_of, gap):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((60, 300)) < 0.3, np.nan, rng.integers(-99, 999, (60, 300)))
    rows = [["a", *(gap if np.isnan(value) else f"{value:g}" for value in row)] for row in values]
    table = table_of(text([["sample", *map(str, range(900, 1500, 2))], *rows]))
    np.testing.assert_array_equal(table.values, values)
    assert table.notes[0].endswith(f": {np.isnan(values).sum()}.")


def test_headings_are_told_from_settings_and_from_quantities(table_of):
    assert table_of("Operator,Bo\nPoints,2\n1100,0.1\n1102.5,0.2\n").columns == {"sample": ["table"]}
    assert table_of(f"nm,A,T\n{LONG_AXIS}").columns == {"sample": ["A", "T"]}


def test_two_instruments_side_by_side_are_refused(table_of):
    headings = [f"{name}_{x}" for name in ("nir", "mir") for x in range(1100, 1140, 2)]
    with pytest.raises(FormatError, match="two rows of wavelengths"):
        table_of(text([["sample", *headings], ["a", *["0.1"] * 40]]))


def test_rising_counts_are_not_taken_for_headings(table_of):
    table = table_of("1100,2000,3000\n1102,2010,3005\n1104,2020,3015\n")
    assert (table.axis.tolist(), table.values[0].tolist()) == ([1100, 1102, 1104], [2000, 2010, 2020])


@pytest.mark.parametrize(
    ("content", "options", "unit", "quantity", "first"),
    [
        ("Wavenumber,%T\n4000,91\n3998,92\n", {}, "cm-1", "percent transmittance", 3998),
        ("cm-1,Transmittance\n4000,91\n3998,92\n", {}, "cm-1", "percent transmittance", 3998),
        ("cm-1,Transmittance\n4000,0.9\n3998,1.02\n", {}, "cm-1", "transmittance", 3998),
        ("sample,1.1 µm,1.2 µm\na,0.1,0.2\n", {}, "nm", None, 1100),
        ("sample,1.1,1.2\na,0.1,0.2\n", {"axis_unit": "um"}, "nm", None, 1100),
        ("sample,4000,4004\na,0.1,0.2\n", {}, None, None, 4000),
        (
            "sample,4000,4004\na,9,8\n",
            {"axis_unit": "cm-1", "quantity": "intensity"},
            "cm-1",
            "intensity",
            4000,
        ),
        ("sample,1100 nm,1102 nm\na,0.1,0.2\n", {"axis_unit": "cm-1"}, "nm", None, 1100),
        ("Size (µm),sample,1100,1102\n2.5,a,0.1,0.2\n", {}, None, None, 1100),
    ],
)
def test_units_and_quantities(table_of, content, options, unit, quantity, first):
    table = table_of(content, **options)
    assert (table.unit, table.quantity, table.axis[0]) == (unit, quantity, first)


@pytest.mark.parametrize(
    ("content", "message", "option", "samples"),
    [
        ("jar,day,1100,1102\na,x,1,2\nb,y,1,3\n", "`sample_column", {"sample_column": "JAR"}, ["a", "b"]),
        ("oil,1100,1102\nsoy,1,2\nsoy,1,3\n", "none", {"sample_column": "none"}, ["table-1", "table-2"]),
        (",901,902\n501,0.1,0.2\n503,0.3,0.4\n", "`layout", {"layout": "rows"}, ["501", "503"]),
        (",901,902\n501,0.1,0.2\n503,0.3,0.4\n", "`layout", {"layout": "columns"}, ["901", "902"]),
        (f"sample,1001,1005\n{LONG_AXIS}", "`layout", {"layout": "columns"}, ["1001", "1005"]),
        ("sample;1100;1102\na;1,234;2,345\n", "`decimal", {"decimal": "comma"}, ["a"]),
        ("sample;fat;1100;1102\na;3.125;0,1;0,2\n", "`decimal", {"decimal": "point"}, ["a"]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(table_of, content, message, option, samples):
    with pytest.raises(FormatError, match=message):
        table_of(content)
    assert table_of(content, **option).columns["sample"] == samples


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEADER, "no spectrum below"),
        (CLEAN[:-9], "Line 3 has 5 cells"),
        (CLEAN.replace("0.25", "0,25"), "Line 2 has 8 cells"),
        (CLEAN.replace("0.25", "O.25"), "Line 2, column 5 holds 'O.25'"),
        (CLEAN.replace("0.25", "[1]"), r"holds '\[1\]'"),
        (CLEAN.replace(",0.25", "").replace("0.6", "0.6,1"), "Line 2 has 6 cells"),
        ("sample,a,,b,\nreplicate,1,2,1,2\n1100,.1,.2,.3,.4\n1102,.1,.2,.3,.4\n", "has no heading"),
        ("3999,64,0,4637\n4003,50,0,0427\n4007,36,-0,0104\n", "both separators and decimal marks"),
        (CLEAN.replace("007", ""), "missing on line 2"),
        (CLEAN.replace("007", '"007'), "quotation mark on line 2"),
        (CLEAN.replace("1104", "1102.5"), "two columns headed 1102.5"),
        (CLEAN.replace("1100", "ca. 1100"), "column 4"),
        (CLEAN.replace("1100", ""), "Column 4 has readings, but no wavelength"),
        (CLEAN.replace("1100", "#REF!"), "Column 4 has readings, but no wavelength"),
        (CLEAN.replace("label", "fat"), "two columns called fat"),
        (CLEAN + CLEAN.replace("110", "120"), "Line 4 starts a table with other wavelengths"),
        (IN_COLUMNS["plain"].replace("1100", "n/a"), "Line 2 has readings, but no wavelength"),
        (IN_COLUMNS["plain"].replace("1104", ""), "Line 4 has readings, but no wavelength"),
        ("sample," + ",".join(f"V{n}" for n in range(1, 301)) + "\na" + ",0.5" * 300, "column numbers"),
        (text([["0.1", "0.2", "0.3"]] * 3), "column numbers"),
        (text([("pixel", "counts"), *((str(n), "7") for n in range(300))]), "column numbers"),
    ],
)
def test_a_fault_is_named(table_of, content, message):
    with pytest.raises(FormatError, match=f"table.csv: .*{message}"):
        table_of(content)


def test_nothing_is_dropped_unsaid(table_of):
    table = table_of(
        CLEAN.replace("0.25", "#DIV/0!").replace("soy", "Milk")
        + "late,soy,2\nMean,,2,0.3,0.6,0.2,0.96\nExported by Bo Li,\n"
    )
    assert table.columns["sample"] == ["007", "Süd 3", "late"]
    assert np.isnan(table.values).sum(axis=1).tolist() == [1, 0, 4]
    assert table.notes == (
        "Left out, without a spectrum: line 6 (Exported by Bo Li).",
        "Left out, as a summary: line 5 (Mean).",
        "Cells without a reading: 5.",
        "These labels differ only in spelling, and count as different: milk, Milk.",
    )


@pytest.mark.parametrize("spelling", ["{!r}", "{:.4f}", "{:.7E}", "{:+.0f}"])
def test_every_digit_is_read_as_python_reads_it(table_of, spelling):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(40, 300)) * 10.0 ** rng.integers(-30, 30, (40, 300))
    numbers[numbers < -1e20] *= -1
    rows = [[spelling.format(number) for number in row] for row in numbers.tolist()]
    table = table_of(text([list(map(str, range(900, 1500, 2))), *rows]))
    assert table.values.tolist() == [list(map(float, row)) for row in rows]


@pytest.mark.parametrize("name", ["°C", "\u22120.3", "牛奶", "😀", "x" * 1001 + "ü", "Süd\x1b[0m"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_id_in_unicode(table_of, name, encoding):
    assert table_of(f"sample,1100,1102,1104\n{name},1,2,3".encode(encoding)).columns["sample"] == [name]


def test_a_late_accent_in_a_large_table(saved):
    body = ("a" + ",0.123456" * 200 + "\n") * 700
    header = "sample," + ",".join(map(str, range(1000, 1400, 2)))
    heard = []
    path = saved(f"{header}\n{body}é{body[1:]}".encode("cp1252"))
    (table,) = read(path, progress=lambda done, total: heard.append(done / total))
    assert (table.values.shape, table.columns["sample"][700]) == ((1400, 200), "é")
    assert 0 < heard[0] < heard[-1] <= 1


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_its_first_sheet_of_spectra(tmp_path):
    rows = [ROWS[0][:3] + AXIS, ["007", "milk", 3.5, *VALUES[0]], ["Süd 3", "soy", "1,25", *VALUES[1]]]
    path = workbook(tmp_path / "a.xlsx", about=[["A study"]], spring=[["Title"], [], *rows], autumn=rows[:2])
    (table,) = read(path)
    assert (table.axis.tolist(), table.values.tolist(), table.columns) == (AXIS, VALUES, COLUMNS)
    assert table.notes == ("The sheet spring was read. Pass `sheet` for autumn.",)
    assert len(read(path, ReadOptions(sheet="Autumn"))[0]) == 1


def test_a_stray_cell_far_away_is_refused_before_loading(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FormatError, match="limit of 50,000,000 cells"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_LINE_CHARACTERS", "MAX_POINTS", "MAX_VALUES"])
def test_limits(table_of, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(FormatError, match="limit of 3 "):
        table_of(CLEAN)


@pytest.mark.parametrize(
    "content",
    [
        "sample,fat\n1001,3.5\n1002,\n1005,1200.25\n",
        "Lab results\nSample:;milk\n\nfat;Sample No.\n3,5;1001\nn/a;1002\n1.200,25;1005\n",
        "Lab No\tfat\n1001\t3.5\n1002\t#N/A\n1005\t1 200.25\n",
    ],
)
def test_lab_values_are_a_sheet_and_no_spectrum(saved, content):
    with pytest.raises(NoSpectra):
        read(saved(content))
    assert read_sheet(saved(content)) == {"sample": ["1001", "1002", "1005"], "fat": ["3.5", "", "1200.25"]}


def test_a_sheet_in_a_workbook(tmp_path):
    rows = [["ID", "fat", "day"], [17, 3.125, date(2024, 3, 1)], ["007", "3,5"]]
    path = workbook(tmp_path / "a.xlsx", about=[["A study"]], lab=rows)
    expected = {"sample": ["17", "007"], "fat": ["3.125", "3.5"], "day": ["2024-03-01", ""]}
    assert read_sheet(path, ReadOptions(decimal="comma")) == expected
    with pytest.raises(FormatError, match="`decimal"):
        read_sheet(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,3.5\nb,4.5\n", "no row of headings"), ("sample,fat\na,3\nTotal,3\n", "Line 3 is a summary")],
)
def test_a_faulty_sheet(saved, content, message):
    with pytest.raises(FormatError, match=message):
        read_sheet(saved(content))
