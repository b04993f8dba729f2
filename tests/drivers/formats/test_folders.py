import shutil

import pytest

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import ReadOptions, identical_spectra, read


@pytest.fixture
def scans(saved, tmp_path):
    def read_folder(names, **options):
        for number, name in enumerate(names):
            saved(f"nm,Absorbance\n1100,0.5\n1102,{number}\n", f"scans/{name}.csv")
        (table,) = read(tmp_path / "scans", ReadOptions(**options))
        return table

    return read_folder


def ids(table):
    return [f"{s}#{r}" for s, r in zip(table.columns["sample"], table.columns["replicate"], strict=True)]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a_01", "a_02", "a_10", "b_01"], ["a#1", "a#2", "a#10", "b#1"]),
        (["a (1)", "a (2)"], ["a#1", "a#2"]),
        (["a-0", "a-1"], ["a#1", "a#2"]),
        (["lot7_rep1", "lot7_rep30"], ["lot7#1", "lot7#30"]),
        (["sample_1", "sample_2"], ["sample_1#1", "sample_2#1"]),
        (["milk_1", "milk_2", "milk_4"], ["milk_1#1", "milk_2#1", "milk_4#1"]),
        (["a_2023", "b_2024"], ["a_2023#1", "b_2024#1"]),
        (["a_Hadamard 1_143001_20180823_170214", "a_Hadamard 1_143002_20180823_170301"], ["a#1", "a#2"]),
        (["milk/s1_1", "milk/s1_2", "soy/s1_1"], ["milk/s1#1", "milk/s1#2", "soy/s1#1"]),
        (["milk/jar 7/scan1", "milk/jar 7/scan2"], ["jar 7#1", "jar 7#2"]),
        (["1mm/a_1", "1mm/a_2", "4mm/a_1"], ["a#1", "a#2", "a#1"]),
    ],
)
def test_sample_and_replicate_from_names(scans, names, expected):
    assert ids(scans(names)) == expected


def test_class_set_and_mode_from_folders(scans):
    columns = scans(["Test/Süd/1 mm/a", "train/soy/4mm/b"]).columns
    found = [columns[name] for name in ("label", "set", "mode")]
    assert found == [["Süd", "soy"], ["test", "train"], ["1mm", "4mm"]]


def test_a_pattern_settles_the_names(scans):
    table = scans(["07-milk-a", "07-milk-b"], name_pattern=r"(?P<sample>\d+)-(?P<label>\w+)")
    assert (ids(table), table.columns["label"]) == (["07#1", "07#2"], ["milk", "milk"])
    with pytest.raises(FormatError, match="finds no sample in the name 07-milk-a"):
        scans([], name_pattern="(?P<sample>x)")


def test_a_sample_sheet_in_the_folder(scans, saved):
    saved("File name;Sample;fat\nx_1;007;3,5\nX_2.CSV;8;2\nsub\\y.csv;007;3,5\nz;9;1\n", "scans/sheet.csv")
    saved("Measured on Monday.", "scans/readme.txt")
    table = scans(["sub/y", "x_1", "x_2"])
    assert (ids(table), table.columns["fat"]) == (["007#1", "007#2", "8#1"], ["3.5", "3.5", "2"])
    assert "sheet.csv lists what has no spectrum: z." in table.notes
    assert "Left out, as they hold no spectra: readme.txt." in table.notes
    with pytest.raises(FormatError, match=r"does not list new\.csv"):
        scans(["new"])


def test_a_sample_sheet_by_id(scans, saved):
    table = scans(["a_1", "a_2", "b_1"], sample_sheet=saved("sample,fat\na,3.5\n"))
    assert (ids(table), table.columns["fat"]) == (["a#1", "a#2", "b#1"], ["3.5", "3.5", ""])
    assert "Not in table.csv: b." in table.notes
    with pytest.raises(FormatError, match="lists a twice"):
        scans([], sample_sheet=saved("sample,fat\na,3.5\na,4\n"))


@pytest.mark.parametrize("content", ["", "nm,Absorbance\n1100,0.5\n1102", "11"])
def test_one_damaged_file_stops_the_folder(scans, saved, content):
    saved(content, "scans/broken.csv")
    with pytest.raises(FormatError, match=r"broken\.csv"):
        scans(["a"])


def test_each_scan_is_read_once_whatever_was_exported(data, tmp_path):
    for path in (data / "nirscan").glob("isc-gui3.13-white*"):
        shutil.copyfile(path, tmp_path / path.name)
    heard = []
    (table,) = read(tmp_path, progress=lambda *share: heard.append(share))
    assert (table.columns["file"], heard) == (["isc-gui3.13-white.dat"], [(0, 1), (1, 1)])


def test_identical_spectra_under_different_ids(table_of):
    table = table_of("sample,1100,1102\na,0,nan\na,0,nan\nb,1,2\nb,1,2\nc,-0,-nan\nd,nan,nan\ne,nan,nan\n")
    assert identical_spectra([table]) == [["a", "c"]]


def test_a_sheet_may_give_paths_from_its_own_folder(scans, saved):
    sheet = saved("file,fat\nscans/mon/a.csv,1\nscans/tue/a.csv,2\n")
    assert scans(["mon/a", "tue/a"], sample_sheet=sheet).columns["fat"] == ["1", "2"]
    assert read(sheet.parent / "scans/tue/a.csv", ReadOptions(sample_sheet=sheet))[0].columns["fat"] == ["2"]


def test_a_stray_table_is_left_out(scans, saved):
    saved("ID,Name,Sugar\nd0,Water,0\n", "scans/results.csv")
    assert "Left out, as they hold no spectra: results.csv." in scans(["a", "b"]).notes


def test_an_empty_folder(tmp_path):
    with pytest.raises(FormatError, match="It is empty"):
        read(tmp_path, progress=lambda done, total: done / total)
