"""What the real files do not show, in files made from the published layouts."""

import struct

import jcamp as peer
import numpy as np
import pytest
from scipy.io import savemat

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import ReadOptions, read

ORDINATES = [1, 2, 3, 3, 2, 1, 0, -1, -2, -3]


def jcamp(lines, points=10, title="a"):
    return (
        f"##TITLE={title}\n##X_Units= nanometers $$ a remark\n##YFACTOR=0.5\n##FIRSTX=1000\n##LASTX=1009\n"
        f"##NPOINTS={points}\n##XYDATA=(X++(Y..Y))\n{lines}\n##END=\n"
    )


@pytest.mark.parametrize(
    "lines",
    [
        "1000 1 2 3 3 2\n1005 1 0 -1 -0.2E+01 -3",
        "1000 1,2,3,3,2,1,0,-1,-2,-3",
        "1000+1+2+3+3+2+1+0-1-2-3",
        "1000ABCCBA@abc",
        "1000ABCTBA@abc",
        "1000AJJ%jj\n1005Ajjjj\n1009c",
        "1000AJT%jX",
    ],
    ids=["plain", "commas", "packed", "squeezed", "repeated", "differenced", "differenced-repeated"],
)
def test_each_jcamp_compression(table_of, lines):
    table = table_of(jcamp(lines), "a.jdx")
    assert (table.axis.tolist(), (table.values[0] * 2).tolist()) == (list(range(1000, 1010)), ORDINATES)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (jcamp("1000AJJ%jj\n1005Bjjjj"), "check value fails"),
        (jcamp("1000ABC"), "holds 3 points"),
        (jcamp("1000As99999999999"), "more points"),
        (jcamp("1000As99999999", 10**9), "limit"),
        (jcamp("1000ABCCBA@abc").replace("nanometers", "HZ"), "axis is in HZ"),
        (jcamp("1000 1 2 3\n1001 3 2 1\n1002 0 -1 -2\n1009 -3"), "unevenly spaced"),
        (jcamp("1000AJJ%\n1000.5Cjjj\n1001@jjj\n1009c"), "unevenly spaced"),
        (jcamp("1000AJT%jX", title="a\n##DATA_TYPE= Mass Spectrum"), "mass spectrum"),
        (
            jcamp("1000AJT%jX") + jcamp("1000AJT%jX", title="b\n##SAMPLE DESCRIPTION= DARK SPECTRUM"),
            "raw counts",
        ),
    ],
)
def test_a_faulty_jcamp_file(table_of, content, message):
    with pytest.raises(FormatError, match=message):
        table_of(content, "a.jdx")


def test_a_file_of_the_jcamp_library(table_of):
    x, y = np.arange(1100.0, 1160, 2), np.arange(30) / 8
    content = peer.write({"title": "a", "xunits": "NANOMETERS", "yunits": "ABSORBANCE", "x": x, "y": y})
    table = table_of(content, "a.jdx")
    assert (table.axis.tolist(), table.values[0].tolist()) == (x.tolist(), y.tolist())


def test_titles_name_the_blocks_of_a_jcamp_file(table_of):
    content = jcamp("1000AJT%jX", title="007") + jcamp("1000A?CCBA@abc", title="b")
    assert table_of(content, "a.dx").columns == {"sample": ["007", "b"]}
    assert table_of(jcamp("1000AJT%jX", title="007"), "a.dx", sample_column="title").columns["sample"] == [
        "007"
    ]


def test_a_da_file_takes_lab_values_from_its_cn_file(table_of, saved):
    def record(name):
        header = struct.pack("<4x10s3H10xH96x", name, 3, 1100, 1106, 2)
        return header + struct.pack("<3f", 1, 2, 3).ljust(128)

    lab = np.zeros((2, 32), "<f4")
    lab[:, :2] = [[3.5, 0], [0, 4.1]]
    saved(b"fat       protein".ljust(384) + lab.tobytes(), "a.cn")
    table = table_of(record(b"a") + record(b"b"), "a.da")
    assert table.axis.tolist() == [1100, 1102, 1104]
    assert table.columns == {"sample": ["a", "b"], "fat": ["3.5", ""], "protein": ["", "4.1"]}


def test_a_deleted_foss_sample_is_left_out_and_said_so(data, table_of):
    content = bytearray((data / "formats/foss/VALK10.NIR").read_bytes())
    struct.pack_into("<2H", content, 2, 202, 1)
    content[0x380 + 15] = 1
    table = table_of(bytes(content), "a.nir")
    assert (len(table), table.notes) == (202, ("Left out, as the file marks them deleted: 1 samples.",))
    assert table.columns["sample"][0] != "T1D0AM"


EARLY_SETTINGS = [
    "Method:,Column 1,Built-In Reference,,,Model Name,NIR-M-R2",
    "Host Date-Time:,24/8/18 @ 13:16:30,1/1/18 @ 0:0:0,,,GUI Version,2.0",
    "Header Version:,1,1,,,Tiva Version,2.1",
    "Serial Number:,B1,B1",
    "Scan Config Name:,Column 1,SystemTest",
    "Digital Resolution:,2,228",
]
EARLY_CSV = "\n".join([*EARLY_SETTINGS, "Wavelength (nm),Absorbance (AU)", "901.5,0.25", "905.25,0.5"])
INNOSPECTRA_JCAMP = "\n##".join(
    [
        "##TITLE=Column 1",
        *EARLY_SETTINGS,
        "NPOINTS=2\n##XUNITS=Wavelength(nm)\n##YUNITS=Absorbance(AU)",
        "PEAK TABLE=X+(Y..Y)\n901.5,0.25\n905.25,0.5\n##END=",
    ]
)


@pytest.mark.parametrize(
    ("content", "name"), [(EARLY_CSV, "a.csv"), (INNOSPECTRA_JCAMP, "a.jdx")], ids=["csv", "jdx"]
)
def test_the_files_of_innospectras_early_program(table_of, content, name):
    table = table_of(content.encode("utf-8-sig"), name)
    assert (table.axis.tolist(), table.values.tolist()) == ([901.5, 905.25], [[0.25, 0.5]])
    assert (table.unit, table.quantity) == ("nm", "absorbance")


def test_each_scan_of_that_program_is_read_once(saved):
    for stamp in ("20180824_131630", "20180824_131640"):
        folder = saved(EARLY_CSV, f"scans/lot7Column 1_{stamp}.csv").parent
        saved(EARLY_CSV, f"scans/lot7Column 1_a_{stamp}.csv")
        saved(INNOSPECTRA_JCAMP, f"scans/lot7Column 1_a_{stamp}.jdx")
    saved(EARLY_CSV, "scans/lot7Column 1_a_20180824_131650.csv")
    (table,) = read(folder)
    assert [table.columns[name] for name in ("sample", "instrument", "reference_kind")] == [
        [cell] * 3 for cell in ("lot7", "NIR-M-R2 B1", "factory")
    ]


@pytest.mark.parametrize(
    ("width", "expected"), [("8.2", ["column 900-1700 nm, width 7, 2 points, 2.45 ms"]), ("7", None)]
)
def test_a_configuration_is_named_as_the_driver_names_it_or_not_at_all(table_of, width, expected):
    table = table_of(
        "***Scan Config Information***\nSection Config Type:,Column\nStart Wavelength (nm):,900\n"
        f"End Wavelength (nm):,1700\nPattern Width (nm):,{width}\nExposure (ms):,2.54\n"
        "Digital Resolution:,2\nWavelength (nm),Absorbance (AU)\n901.5,0.25\n905.25,0.5\n"
    )
    assert table.columns.get("scan_config") == expected


def test_a_combined_export_holds_replicates(table_of):
    table = table_of(
        "***Scan Config Information***\nModel Name:,NIR-M-R2\nSerial Number:,B1\n***Scan Data***\n"
        "Wavelength (nm),900,904\nReference Signal,1000,2000\nSample Signal,100,20\nSample Signal,10,200\n"
    )
    np.testing.assert_allclose(table.values, [[1, 2], [2, 1]])
    assert table.columns == {
        "sample": ["table"] * 2,
        "replicate": ["1", "2"],
        "instrument": ["NIR-M-R2 B1"] * 2,
    }


def savemat_7_3(path, contents):
    import hdf5storage

    arrays = {name: np.array(value) if isinstance(value, list) else value for name, value in contents.items()}
    hdf5storage.savemat(str(path), arrays, store_python_metadata=False)


@pytest.mark.parametrize("savemat", [savemat, savemat_7_3])
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_plain_matlab_matrices(tmp_path, turn, savemat):
    values, ids = np.arange(12).reshape(3, 4) / 10, np.array(["007", "b", "c"], object)
    contents = {"X": turn(values), "nm": [1100, 1102, 1104, 1106], "fat": [3.5, np.nan, 2], "ids": ids}
    savemat(tmp_path / "a.mat", contents)
    (table,) = read(tmp_path / "a.mat", ReadOptions(sample_column="ids"))
    assert (table.values.tolist(), table.unit) == (values.tolist(), "nm")
    assert table.columns == {"sample": ["007", "b", "c"], "fat": ["3.5", "", "2"]}


def test_a_matrix_without_an_axis_is_refused(tmp_path):
    savemat(tmp_path / "a.mat", {"X": np.ones((3, 300)), "pixel": np.arange(300)})
    with pytest.raises(FormatError, match="vector called wavelength"):
        read(tmp_path / "a.mat")
    (table,) = read(tmp_path / "a.mat", ReadOptions(axis=(1100, 1698)))
    assert (len(table), table.axis.tolist()) == (3, list(range(1100, 1700, 2)))


@pytest.mark.parametrize("savemat", [savemat, savemat_7_3])
def test_a_struct_laid_out_as_a_data_set(tmp_path, savemat):
    def cells(**sets):
        grid = np.empty((2, 2), object)
        for at in np.ndindex(2, 2):
            grid[at] = sets.get("at{}{}".format(*at), np.empty((0, 0)))
        return grid

    nm, values = np.array([[1100.0, 1102, 1104]]), np.arange(6.0).reshape(2, 3)
    labels = cells(at00=np.array(["ab", "cd"], object))
    fields = {"data": values, "axisscale": cells(at10=nm, at11="nm"), "label": labels, "class": cells()}
    savemat(tmp_path / "a.mat", {"corn": fields})
    (table,) = read(tmp_path / "a.mat")
    assert (table.values.tolist(), table.unit, table.columns) == (
        values.tolist(),
        "nm",
        {"sample": ["ab", "cd"]},
    )


@pytest.mark.parametrize(("one", "other"), [("{}cal", "{}val"), ("train_{}", "test_{}"), ("{}1", "{}2")])
def test_lab_values_stay_with_their_own_spectra(tmp_path, one, other):
    contents = {"axis": np.array([f"{nm} " for nm in range(1100, 1140, 2)])}
    for number, name in enumerate([one, other]):
        contents |= {name.format("X"): np.full((3, 20), number), name.format("y"): np.full((3, 1), number)}
    savemat(tmp_path / "a.mat", contents)
    for number, name in enumerate([one, other]):
        (table,) = read(tmp_path / "a.mat", ReadOptions(sheet=name.format("X")))
        del table.columns["sample"]
        assert (table.columns, table.values.max()) == ({name.format("y"): [str(number)] * 3}, number)


@pytest.mark.parametrize(
    "points", ["XYPOINTS=(XY..XY)\n900,5, 0,25\n902,5, 0,5", "XYDATA=(X++(Y..Y))\n900,5 0,25 0,5"]
)
def test_jcamp_with_decimal_commas(table_of, points):
    table = table_of(f"##TITLE=a\n##FIRSTX=900,5\n##LASTX=902,5\n##NPOINTS=2\n##{points}\n##END=", "a.jdx")
    assert (table.axis.tolist(), table.values.tolist()) == ([900.5, 902.5], [[0.25, 0.5]])
