"""Against figures that other libraries, or the vendors' own programs, gave for the same files."""

import csv

import numpy as np
import pytest

from nirfield_drivers.formats import ReadOptions, read

PERCENT = "percent transmittance"
# Spectra, points, then x and y at the low end and at the high end of the first spectrum.
EXPECTED = {
    "foss/VALK10.NIR": (203, 1050, 400, 0.0998566, 2498, 2.60877, "nm", "absorbance"),
    "foss/CALK10.CAL": (205, 1050, 400, 0.132888, 2498, 2.61258, "nm", "absorbance"),
    "foss/xsComp_first20.da": (20, 4200, 400, 0.0203276, 2499.5, 3.38786, "nm", None),
    "jcamp/PE1800.DX": (1, 3301, 700, 1.0124, 4000, 1.016, "cm-1", "transmittance"),
    "jcamp/dupdec1.jdx": (1, 3951, 450, 78.58, 4400, 82.25, "cm-1", PERCENT),
    "jcamp/dupinc2.jdx": (1, 3734, 400.172, 44.97, 3999.792, 74.56, "cm-1", PERCENT),
    "jcamp/fixinc2.jdx": (1, 3601, 400, 0.3487, 4000, 0.1275, "cm-1", "absorbance"),
    "jcamp/example_compound_file.jdx": (2, 2074, 3999.691, 0.52175, 11995.21, 0.032112, "cm-1", "absorbance"),
    "spc/nir.spc": (20, 700, 1100, 0.000200484, 2498, 0.00144118, "nm", "kubelka-munk"),
    "spc/Ft-ir.spc": (1, 1776, 450, 94.8835, 4000, 95.1375, "cm-1", PERCENT),
    "spc/m_evenz.spc": (32, 171, 200, 0, 800, 0, "nm", "absorbance"),
    "spc/DEMO_3D.SPC": (32, 171, 200, 0, 800, 0, "nm", "absorbance"),
    "spc/XYTRACE.SPC": (1, 3469, 317.235, 0, 870.334, 0, "nm", None),
    "opus/MMP_2107_Test1.001": (1, 1899, 3948, 0.797975, 11540, 0.0713999, "cm-1", "absorbance"),
    "opus/BF_lo_01_soil_cal.1": (1, 1716, 499.6746, 0.551766, 3997.397, 0.123978, "cm-1", "absorbance"),
    "perkinelmer/spectra.sp": (1, 3301, 700, 0.00417556, 4000, 0.0372394, "cm-1", "absorbance"),
    "perkinelmer/426475_1.sp": (1, 3551, 450, 0.0927148, 4000, 0.0304807, "cm-1", "absorbance"),
    "asd/soil.asd": (1, 2151, 350, 0.142602, 2500, 0.376340, "nm", "reflectance"),
    "asd/3L9257.000": (1, 2151, 350, 0.0268232, 2500, 0.335625, "nm", "reflectance"),
    "omnic/demo0.spa": (1, 778, 4003.497, 1.725229, 9997.172, 1.235290, "cm-1", "absorbance"),
    "field_text/1566060_09506.sed": (1, 2151, 350, 23.3105, 2500, 5.6832, "nm", "percent reflectance"),
    "field_text/ACPL_D2_P1_T_1_000.sig": (1, 998, 340.5, 7.88, 2522.8, 8.08, "nm", "percent reflectance"),
    "agilent/ftir_ldpe_soil.asp": (1, 1798, 650.4205, 0.027056, 3999.433, 0.00569463, "cm-1", "absorbance"),
    "../corn/corn.mat": (80, 700, 1100, 0.0444948, 2498, 0.730594, None, None),
    "tables/foss_wheat2_sensAIfood.csv": (2, 1050, 400, 0.246676, 2498, 0.579869, None, None),
    "tables/nirone_forensic_T_avg.xlsx": (71, 201, 1550, 0.41879, 1950, 0.502768, "nm", "absorbance"),
    "tables/ftir_pva_without_header.csv": (1, 863, 674.9918, 0.0135699, 3999.809, 0.0110575, None, None),
    "../nirscan/phone-app-demo-aspirin.csv": (
        1,
        85,
        850.805,
        0.082647,
        1779.88,
        0.085007,
        "nm",
        "absorbance",
    ),
    "../nirscan/ti-oldgui-column-caffeine.csv": (
        1,
        228,
        901.485,
        0.044249,
        1700.75,
        -0.002997,
        "nm",
        "absorbance",
    ),
    "../nirscan/isc-gui3.13-white_r.csv": (1, 228, 901.701, 1.025654, 1700.64, 1.053371, "nm", "reflectance"),
    "../plastics/led.csv": (426, 8, 940, 0.35998, 1720, 0.314537, None, None),
}


def one(path, **options):
    (table,) = read(path, ReadOptions(**options))
    return table


@pytest.mark.parametrize("name", EXPECTED)
def test_expected_values(data, name):
    table = one(data / "formats" / name)
    spectra, points, *ends, unit, quantity = EXPECTED[name]
    assert (table.values.shape, table.unit, table.quantity) == ((spectra, points), unit, quantity)
    found = [table.axis[0], table.values[0, 0], table.axis[-1], table.values[0, -1]]
    assert found == pytest.approx(ends, rel=1e-5)


def test_overlapping_detectors_hand_over_midway(data):
    table = one(data / "formats/field_text/ACPL_D2_P1_T_1_000.sig")
    points = dict(zip(table.axis, table.values[0], strict=True))
    assert {nm: value for nm, value in points.items() if 989 < nm < 999 or 1906 < nm < 1911} == {
        989.4: 41.02, 990.6: 41.08, 994.2: 39.82, 998.0: 39.97, 1906.2: 8.88, 1910.8: 9.70,
    }  # fmt: skip


@pytest.mark.parametrize(
    ("name", "first"),
    [("field_text/1566060_09506.sed", 0.5442653), ("field_text/ACPL_D2_P1_T_1_000.sig", 104.22)],
)
def test_a_radiometers_own_signal(data, table_of, name, first):
    with_commas = (data / "formats" / name).read_text().replace(".", ",").replace("Reflect,", "Reflect.")
    assert table_of(with_commas, name, quantity="intensity").values[0, 0] == first


def test_an_asd_file_without_a_reference_gives_counts(data, table_of):
    content = bytearray((data / "formats/asd/soil.asd").read_bytes())
    content[484 + 8 * 2151 : 486 + 8 * 2151] = bytes(2)
    table, counts = table_of(content, "a.asd"), one(data / "formats/asd/soil.asd", quantity="intensity")
    assert (table.quantity, table.columns["time"]) == ("intensity", ["2015-08-11T16:01:08"])
    assert (
        table.values.tolist() == counts.values.tolist() == [np.frombuffer(content, "<f8", 2151, 484).tolist()]
    )


def test_foss_lab_values_go_on_after_a_zero(data):
    columns = one(data / "formats/foss/CALK10.CAL").columns
    assert [columns[name][0] for name in ("sample", "REF_1", "REF_3")] == ["T2D0AM", "83.1772", "17.3916"]
    assert [columns[f"REF_{n}"][182] for n in (1, 2, 3)] == ["90.2733", "", "299.0555"]


def test_foss_records_keep_name_and_time(data):
    table = one(data / "formats/foss/xsComp_first20.da")
    assert (table.columns["sample"][0], table.columns["time"][0]) == ("1-MQ0008", "2014-07-11T15:46:27")
    assert table.values[0, table.axis == 1450] == pytest.approx(1.35915, rel=1e-5)


def test_the_old_spc_layout_equals_the_new(data):
    old, new = (one(data / "formats/spc" / name) for name in ("DEMO_3D.SPC", "m_evenz.spc"))
    np.testing.assert_allclose(old.values, new.values, atol=1e-7)
    assert new.values[0].max() == pytest.approx(0.129525, rel=1e-5)


@pytest.mark.parametrize("name", ["PE1800.DX", "dupdec1.jdx"])
def test_every_jcamp_point_agrees_with_the_jcamp_package(data, name):
    import jcamp

    path = data / "formats/jcamp" / name
    np.testing.assert_allclose(one(path).values[0, ::-1], jcamp.readfile(str(path))["y"])


def test_a_data_set_gives_the_published_table(data):
    table, published = one(data / "corn/corn.mat", sheet="mp6spec"), one(data / "corn/mp6.csv")
    np.testing.assert_allclose(table.values, published.values, atol=1e-6)
    assert table.columns["Protein"] == published.columns["protein"]
    assert "mp5spec" in one(data / "corn/corn.mat").notes[0]


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [
        ("ti-column-textile", 1e-6),
        ("ti-hadamard-applejuice", 2e-4),
        ("ti-hadamard-milk", 2e-4),
        ("isc-gui3.13-white", 1e-12),
        ("isc-gui3.9-leaf", 1e-12),
    ],
)
def test_a_dat_file_equals_the_vendors_csv(data, name, tolerance):
    binary, text = one(data / f"nirscan/{name}.dat"), one(data / f"nirscan/{name}.csv")
    np.testing.assert_allclose(binary.axis, text.axis, atol=1e-6)
    np.testing.assert_allclose(binary.values, text.values, atol=tolerance)
    assert text.columns.items() <= binary.columns.items()


def test_counts_equal_the_vendors_library(data):
    with (data / "nirscan/isc-raw-hadamard.expected.csv").open() as file:
        expected = np.array(list(csv.reader(file))[1:], float)
    path = data / "nirscan/isc-raw-hadamard.dat"
    np.testing.assert_allclose(one(path, quantity="intensity").values[0], expected[:, 1], atol=1)
    assert np.isnan(one(path).values[0, expected[:, 1] < -1]).all()


def test_a_csv_states_how_the_scan_was_taken(data):
    assert one(data / "nirscan/isc-gui3.9-leaf.csv").columns == {
        "sample": ["isc-gui3.9-leaf"],
        "instrument": ["NIR-S-G1 B07R011"],
        "scan_config": ["column 900-1700 nm, width 6, 228 points, 0.635 ms"],
        "reference_kind": ["white"],
        "time": ["2023-11-10T14:17:21"],
    }


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(".", ","),
        lambda text: text + "\r\n***Lamp Ramp Up ADC***\r\n1,2,3\r\n",
        lambda text: "Leaves\n" + text.lstrip("\ufeff").upper(),
    ],
    ids=["semicolons", "commas-for-both", "lamp-table", "title-and-capitals"],
)
def test_a_vendor_csv_from_another_computer(data, table_of, resave):
    path = data / "nirscan/isc-gui3.12-extended-range.csv"
    np.testing.assert_array_equal(table_of(resave(path.read_text("utf-8"))).values, one(path).values)
