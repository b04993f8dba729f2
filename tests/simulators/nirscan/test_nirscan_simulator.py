import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import serial

from benchmarks.common import load
from nirfield_drivers.addresses import Address, open_spectrometer
from nirfield_drivers.errors import DriverError
from nirfield_drivers.nirscan.blobs import parse_scan
from nirfield_drivers.nirscan.config import Section
from nirfield_drivers.nirscan.patterns import wavelengths_nm
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_drivers.table import SpectraTable
from nirfield_simulators.addresses import build_rig, simulate
from nirfield_simulators.nirscan.attendant import Attendant
from nirfield_simulators.nirscan.files import scan_blob
from nirfield_simulators.nirscan.grid import draw_coefficients, recover_coefficients
from nirfield_simulators.nirscan.terminal import serve
from nirfield_simulators.replay import ReplayStage

needs_terminals = pytest.mark.skipif(sys.platform == "win32", reason="no pseudo-terminals")


def milk(options="", wait_s=600):
    simulation = simulate(f"sim:nir-m-r2?{options}", real_time=False)
    with closing(simulation.open()) as unit:
        white = unit.take_reference("white", "", None)
        simulation.clock.sleep(wait_s)
        simulation.stage.load("alderlea-1")
        return unit.scan(ScanRequest(sample="alderlea-1", reference=white))


def test_a_seed_decides_the_noise_and_a_unit_the_grid_but_the_transport_nothing():
    first = milk()
    assert first.raw == milk("transport=uart").raw
    assert np.array_equal(first.wavelengths_nm, milk("seed=1").wavelengths_nm)
    assert 0 < np.median(np.abs(first.absorbance - milk("seed=1").absorbance)) < 0.005
    assert 0.1 < np.abs(first.wavelengths_nm - milk("unit=2").wavelengths_nm).max() < 3


def test_column_and_hadamard_scans_see_the_same_water_band():
    column, hadamard = milk(), milk("config=hadamard")
    assert np.median(np.abs(column.absorbance - hadamard.absorbance)) < 0.003
    assert column.wavelengths_nm[column.absorbance.argmax()] == pytest.approx(1450, abs=15)


def test_a_reference_taken_cold_is_too_dim_for_the_warm_lamp():
    drift = np.median(milk(wait_s=600).absorbance - milk(wait_s=0).absorbance)
    assert drift == pytest.approx(np.log10(0.99), abs=0.001)


def test_blobs_have_the_layouts_of_real_ones(data):
    both = (data / "nirscan/isc-raw-hadamard.dat").read_bytes()
    for real, config in ((both[:3822], "hadamard"), (both[3822:], "column")):
        scan = parse_scan(real)
        for part in (slice(0, 60), slice(123, 147), slice(155, 189), slice(242, 275), slice(315, 1278)):
            assert scan_blob(scan)[part] == real[part]
        assert len(parse_scan(milk(f"config={config}").raw).adc) == len(scan.adc)


@pytest.mark.parametrize("seed", range(30))
def test_a_grid_is_recovered_from_its_rounded_axis(seed):
    rng = np.random.default_rng(seed)
    axis = wavelengths_nm(Section(), draw_coefficients(rng)).round(2)
    assert np.abs(wavelengths_nm(Section(), recover_coefficients(axis, rng)) - axis).max() < 0.02


@pytest.mark.parametrize("axis", [np.linspace(900, 1700, 228), np.linspace(1100, 2500, 228), np.arange(9.0)])
def test_another_instruments_axis_is_no_grid(axis):
    assert recover_coefficients(axis, np.random.default_rng(0)) is None


@needs_terminals
@pytest.mark.parametrize(("name", "config"), [("drinks", "hadamard"), ("powders", "column")])
def test_real_spectra_come_back_over_the_terminal_as_they_are_in_the_table(data, name, config):
    axis, values, columns = load(f"{name}/nirscan.csv")
    rig = build_rig(Address("sim", "nir-m-r2", {"replay": str(data / name / "nirscan.csv")}), real_time=False)
    with serve(rig) as path, closing(open_spectrometer(f"nirscan:{path}?config={config}")) as unit:
        white = unit.take_reference("white", "", None)
        for sample in np.unique(columns["sample"])[::16]:
            for row in values[columns["sample"] == sample][:3]:
                spectrum = unit.scan(ScanRequest(sample=sample, reference=white))
                assert np.abs(spectrum.wavelengths_nm - axis).max() < 0.01
                assert np.abs(spectrum.absorbance - row).max() < 2e-4


def test_the_attendant_follows_names_and_otherwise_the_tables_order():
    samples = ["a", "a", "b", "long" * 20]
    values = np.arange(1.0, 5).repeat(2).reshape(4, 2)
    table = SpectraTable(axis=np.array([900.0, 1700]), values=values, columns={"sample": samples})

    def seen(*names):
        stage = ReplayStage(table)
        attendant = Attendant(stage)
        return [attendant.prepare(name) or round(-np.log10(stage.expose(table.axis)[0])) for name in names]

    assert seen("id:b", "ref:white", "id:a", "id:a", "id:a", "id:" + "long" * 9) == [3, 0, 1, 2, 1, 4]
    assert seen("id:x", "id:y", "id:x") == [1, 3, 2]
    assert seen(*["Column 1"] * 6) == [0, 1, 2, 3, 4, 1]
    with pytest.raises(DriverError, match="has no sample 'x'"):
        ReplayStage(table).load("x")
    with pytest.raises(DriverError, match="Only absorbance"):
        ReplayStage(replace(table, quantity="reflectance"))


@needs_terminals
def test_the_command_answers_another_program_with_the_frames_of_a_real_unit():
    command = [sys.executable, "-m", "nirfield", "simulate", "nir-m-r2", "--fast", "--unit", "7"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with serial.Serial(path := server.stdout.readline().strip(), 115200, timeout=10) as port:
                port.write(bytes.fromhex("41424344 00000000 c0000200 1602 44434241"))
                assert port.read(16) == bytes.fromhex("41424344 d0000000 d0000000 44434241")
                port.write(bytes.fromhex("41424344 da000000 c0000200 1602 44434241"))
                assert port.read(46)[8:18] == bytes.fromhex("c0001e00 1602 03060200")
                port.write(bytes.fromhex("41424344 da00"))
                assert port.read(16) == bytes.fromhex("41424344 10000000 10000000 44434241")
            with closing(open_spectrometer(f"nirscan:{path}")) as unit:
                assert (unit.identity.serial, unit.identity.simulated) == ("SIM0007", True)
        finally:
            server.terminate()
