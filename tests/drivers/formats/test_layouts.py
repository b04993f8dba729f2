"""Tables whose axis, ids or rows could be taken in more than one way."""

import numpy as np
import pytest

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import NoSpectra, Reader, read, read_sheet, write_spectra

NM = np.arange(1100, 1140, 2)
VALUES = (0.4 + np.outer([0.1, 0.2, 0.15], np.exp(-(((NM - 1120) / 8) ** 2))) + [[0], [0.01], [0.02]]).round(
    4
)


def text(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def wide(headings, *beside, values=VALUES):
    return text(headings, *([*lead, *row] for *lead, row in zip(*beside, values, strict=True)))


READ_UNASKED = {
    "wavenumbers below": text(["Sample (nm)", *NM], ["Sample (cm-1)", *(1e7 / NM).round(1)])
    + wide([], "abc"),
    "unnamed wavenumbers below": text(["sample", *NM], ["", *(1e7 / NM).round()]) + wide([], "abc"),
    "wavenumbers beside": text(["nm", "k", *"abc"], *zip(NM, 1e7 / NM, *VALUES, strict=True)),
    "padded ids": wide(["", *NM], ["200  ", "201  ", "204  "]),
    "unheaded lab value": wide(["", *NM], [3.5, 4.59, 4.1]),
    "flag": wide(["train", *NM], ["true", "true", "false"]),
    "rising first point": wide(NM),
    "raw counts too": wide(
        ["id", *(f"{name}_{nm}.0" for name in ("wr_raw", "spectrum", "sample_raw") for nm in NM)],
        "abc",
        values=np.hstack([VALUES * 900, VALUES, VALUES * 700]),
    ),
    "total of whole columns": wide(["sample", *NM], "abc") + text(["Sum", *(NM + VALUES.sum(axis=0))]),
    "total": wide(["sample", *NM], "abc") + text(["Total", *VALUES.sum(axis=0).round(2)]),
}


@pytest.mark.parametrize("name", READ_UNASKED)
def test_what_needs_no_question(table_of, name):
    table = table_of(READ_UNASKED[name])
    assert (table.axis.tolist(), table.values.tolist()) == (NM.tolist(), VALUES.tolist())


WITHOUT_AXIS = {
    "prefix": wide(["fat", *(f"wl{n}" for n in range(1, 21))], [3.5, 4, 5]),
    "pandas": wide(["", *range(20)], range(3)),
    "no headings": wide([]),
    "ids and a lab value": text(*([name, *row, 3.5] for name, row in zip([7, 8, 9], VALUES, strict=True))),
    "pixels": text(["pixel", *"abc"], *zip(range(20), *VALUES, strict=True)),
}


@pytest.mark.parametrize("name", WITHOUT_AXIS)
def test_an_axis_is_given_and_never_guessed(table_of, name):
    with pytest.raises(FormatError, match="axis=FIRST:LAST"):
        table_of(WITHOUT_AXIS[name])
    table = table_of(WITHOUT_AXIS[name], axis=(1100, 1138), axis_unit="nm")
    assert (table.axis.tolist(), table.values.tolist(), table.unit) == (NM.tolist(), VALUES.tolist(), "nm")
    assert table_of(WITHOUT_AXIS[name], axis=(1138, 1100)).values.tolist() == VALUES[:, ::-1].tolist()


def test_unheaded_columns(table_of):
    assert table_of(text(*VALUES.T), axis="points", layout="columns").values.tolist() == VALUES.tolist()
    assert table_of(text(*VALUES[:1].T), axis="points").values.tolist() == VALUES[:1].tolist()


def test_columns_that_were_taken_out_leave_a_gap(table_of):
    assert table_of("sample,V1,V2,V5\na,1,2,3\n", axis=(900, 908)).axis.tolist() == [900, 902, 908]


@pytest.mark.parametrize("suffix", [".csv", ".jdx"])
def test_numbered_points_stay_that(table_of, tmp_path, suffix):
    with (path := tmp_path / f"a{suffix}").open("wb") as file:
        write_spectra([table_of(WITHOUT_AXIS["prefix"], axis="points")], file, suffix)
    (table,) = read(path)
    assert (table.unit, table.axis.tolist()) == ("points", list(range(1, 21)))


def test_counts_of_the_wavelengths_size(table_of):
    table = table_of(wide(["Index", *NM], "123", values=VALUES + 1100), sample_column="index")
    assert (table.axis.tolist(), table.columns) == (NM.tolist(), {"sample": ["1", "2", "3"]})


def test_a_few_points_with_a_prefix(table_of):
    assert table_of("id,p900.4,p900.8\na,1,2\n").axis.tolist() == [900.4, 900.8]


def test_the_axis_shows_the_decimal_mark(table_of):
    assert table_of("178,23\t401,471\n178,61\t400,468\n").values.tolist() == [[401.471, 400.468]]


@pytest.mark.parametrize("turn", [list, lambda rows: zip(*rows, strict=True)])
def test_no_named_sample_vanishes(table_of, turn):
    rows = [["sample", *NM], ["good", *VALUES[0]], ["blank", *[""] * 20], ["Total", *VALUES[1]]]
    table = table_of(text(*turn([*rows, ["last", *[""] * 20]])))
    assert table.columns["sample"] == ["good", "blank", "Total", "last"]
    assert np.isnan(table.values).all(axis=1).tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sample_column": "kind+sample"}, {"sample": ["oat/7-1", "oat/7-2", "rye/7-1"]}),
        ({"sample_column": "none"}, {"sample": ["table-1", "table-2", "table-3"]}),
        ({"name_pattern": r"(?P<sample>.)-(?P<replicate>.)"}, {"sample": [*"777"], "replicate": [*"121"]}),
        (
            {"rename": {"kind": "label", "tuning": "test"}},
            {"label": ["oat", "oat", "rye"], "set": ["cal", "cal", "test"]},
        ),
        ({"rename": {"set": "split"}}, {"split": ["Cal", "Cal", "Tuning"], "set": None}),
    ],
)
def test_options_that_reshape_the_columns(table_of, options, expected):
    beside = ["oat", "oat", "rye"], ["7-1", "7-2", "7-1"], ["Cal", "Cal", "Tuning"]
    columns = table_of(wide(["kind", "sample", "Set", *NM], *beside), **options).columns
    assert {name: columns.get(name) for name in expected} == expected


@pytest.mark.parametrize("heading", ["tube", "sample"])
def test_the_sample_column_holds_for_the_sheet_too(table_of, saved, heading):
    sheet = saved("tube,fat\n1,3.5\n2,4\n3,5\n", "lab.csv")
    table = table_of(wide([heading, *NM], "123"), sample_column="tube", sample_sheet=sheet)
    assert table.columns == {"sample": ["1", "2", "3"], "fat": ["3.5", "4", "5"]}


def lab_sheet(ids, heading="sample"):
    return text([heading, "fat", "protein"], *([sample, 3.5, 2.5] for sample in ids))


@pytest.mark.parametrize("heading", ["sample", "tube"])
def test_lab_numbers_with_gaps_are_no_axis(saved, heading):
    with pytest.raises(NoSpectra):
        read(saved(lab_sheet([n for n in range(2301, 2320) if n != 2307], heading)))


@pytest.mark.parametrize("heading", ["sample", "tube"])
def test_known_samples_settle_evenly_spaced_ids(saved, heading):
    path = saved(lab_sheet(NM, heading))
    with pytest.raises(NoSpectra):
        Reader().spectra(path, samples=set(map(str, NM)))
    with pytest.raises(FormatError, match="sample ids or wavelengths"):
        Reader().spectra(path, samples=set())


def test_spectra_are_no_sheet(saved):
    with pytest.raises(FormatError, match="holds spectra"):
        read_sheet(saved(wide(["sample", *NM], "abc")))
