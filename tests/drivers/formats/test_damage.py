"""Whatever is done to a file, reading it gives sound tables or our own error."""

import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from nirfield_drivers.errors import FormatError
from nirfield_drivers.formats import ReadOptions, read, read_sheet

#: Formats that show when they were cut short, with the bytes at their end that say nothing.
KNOW_THEIR_LENGTH = {
    "formats/foss/CALK10.CAL": 0,
    "formats/foss/xsComp_first20.da": 0,
    "formats/jcamp/dupinc2.jdx": 10,
    "formats/jcamp/PE1800.DX": 10,
    "formats/jcamp/example_compound_file.jdx": 10,
    "formats/spc/DEMO_3D.SPC": 0,
    "formats/spc/nir.spc": 2000,
    "formats/opus/BF_lo_01_soil_cal.1": 0,
    "formats/perkinelmer/spectra.sp": 0,
    "formats/perkinelmer/426475_1.sp": 0,
    "formats/asd/soil.asd": 220,
    "formats/asd/3L9257.000": 0,
    "formats/omnic/demo0.spa": 33_084,
    "formats/field_text/1566060_09506.sed": 10,
    "formats/agilent/ftir_ldpe_soil.asp": 30,
    "formats/tables/nirone_forensic_T_avg.xlsx": 0,
    "nirscan/ti-hadamard-milk.dat": 0,
    "nirscan/isc-gui3.9-leaf.dat": 100,
    "nirscan/isc-gui3.9-leaf.csv": 10,
    "nirscan/ti-oldgui-column-caffeine.csv": 20,
}
SIG = "formats/field_text/ACPL_D2_P1_T_1_000.sig"
splices = st.binary(min_size=1, max_size=8) | st.sampled_from(
    [b"\xff\xff\xff\x7f", b"\0" * 4, b"9e999", b"\n"]
)


def check(path, **options):
    with suppress(FormatError):
        for table in read(path, ReadOptions(**options)):
            assert table.values.shape == (len(table.columns["sample"]), len(table.axis))
            assert all(table.columns["sample"])
            assert all(len(cells) == len(table) for cells in table.columns.values())
            assert (np.diff(table.axis) > 0).all()
            assert not np.isinf(table.values).any()


@pytest.mark.parametrize("name", KNOW_THEIR_LENGTH)
def test_a_half_written_file_is_refused(data, saved, name):
    content = (data / name).read_bytes()
    for length in np.geomspace(1, len(content) - KNOW_THEIR_LENGTH[name] - 1, 12).astype(int):
        with pytest.raises(FormatError):
            read(saved(content[:length], name))


def test_a_sig_file_that_stops_inside_a_line_is_refused(data, saved):
    content = (data / SIG).read_bytes()
    for length in range(len(content) - 28, len(content) - 8):
        if 0 < len(content[:length].rpartition(b"\n")[2].split()) < 4:
            with pytest.raises(FormatError, match="cut short"):
                read(saved(content[:length], SIG))


@pytest.mark.parametrize("name", [*KNOW_THEIR_LENGTH, SIG])
@given(
    edits=st.lists(st.tuples(st.integers(0, 400) | st.integers(0, 30_000), splices), min_size=1, max_size=6)
)
@settings(max_examples=30)
def test_a_garbled_file(data, scratch, name, edits):
    content = bytearray((data / name).read_bytes())
    for at, splice in edits:
        at %= len(content)
        content[at : at + len(splice)] = splice
    path = scratch / name.rpartition("/")[2]
    path.write_bytes(content)
    check(path)


WORDS = ["", "sample", "nm", "Wavelength", "label", "replicate", "Absorbance", "axis_unit", "file", "Total"]
WORDS += [
    "1100",
    "1102",
    "1104",
    "1",
    "2",
    "X1106",
    "0.5",
    "1,234",
    "1e999",
    "nan",
    "7",
    '"',
    '"a',
    "é",
    "²",
    "Method:",
]
grids = st.lists(st.lists(st.sampled_from(WORDS), max_size=5), max_size=6)


@given(rows=grids, separator=st.sampled_from(",;\t "))
@settings(max_examples=200)
def test_any_table(scratch, rows, separator):
    path = scratch / "any.csv"
    path.write_text("\n".join(map(separator.join, rows)), "utf-8")
    check(path)
    check(path, axis="points")
    check(path, axis=(900, 1700), layout="columns")
    with suppress(FormatError):
        assert all(read_sheet(path)["sample"])


@given(
    content=st.binary(max_size=1200),
    suffix=st.sampled_from(["csv", "json", "dat", "da", "nir", "jdx", "sp", "asd", "spa", "sed", "sig"]),
)
def test_any_bytes(scratch, content, suffix):
    path = scratch / f"any.{suffix}"
    path.write_bytes(content)
    check(path)


def test_a_matlab_file_that_can_crash_scipy(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X": np.ones((2, 2))})
    doubles, unknown_type = struct.pack("<2I", 9, 32), struct.pack("<2I", 0x7FFF, 32)
    path.write_bytes(path.read_bytes().replace(doubles, unknown_type))
    with pytest.raises(FormatError, match="damaged or no MATLAB file"):
        read(path)
    savemat(path, {"X": np.ones((3, 2)), "nm": [900, 902]})
    assert len(read(path)[0]) == 3


@pytest.mark.parametrize(
    "name", ["a.spc", "a.nir", "a.sp", "a.spa", "a.001", "a.asd", "a.sig", "a.mat", "a.jws"]
)
def test_another_format_is_called_that(saved, name):
    path = saved(bytes.fromhex("d0cf11e0a1b11ae1") + b"Compound file" * 100, f"scans/{name}")
    with pytest.raises(FormatError, match="in a format that is not read") as refusal:
        read(path)
    assert "damaged" not in str(refusal.value)
    with pytest.raises(FormatError, match=f"No spectra were read.* their format is not read: {name}"):
        read(path.parent)
