"""What every driver promises. With NIRFIELD_DEVICE set to an address, a real instrument is held to it too.

Leave its white standard, or its empty cuvette, in the beam.
"""

import os
from contextlib import suppress
from datetime import timedelta

import numpy as np
import pytest

from nirfield.instruments import connect
from nirfield_drivers.errors import DriverError, ScanCancelled
from nirfield_drivers.spectrometer import ScanRequest

SIMULATED = [
    "sim:nir-m-r2",
    "sim:nir-m-r2?transport=uart&config=hadamard",
    "sim:nir-m-r2?maker=ti",
    "sim:nir-m-r2?transport=ble",
    "sim:nir-m-r2?transport=ble&key=yes&repeats=12",
    "sim:nir-m-r2?transport=ble&maker=ti&config=hadamard",
    "sim:nirquest",
    "sim:xds",
]
HARDWARE = os.environ.get("NIRFIELD_DEVICE")


class Session:
    def __init__(self, connection):
        self.connection, self.reference = connection, None
        self.mode = "1mm" if self.unit.traits.takes_cuvettes else ""
        for step in self.unit.traits.reference_steps:
            if connection.stage:
                connection.stage.load_reference(step, self.mode)
            else:
                self.ask_for(step)
            self.reference = self.unit.take_reference(step, self.mode, self.reference)
        if not connection.stage:
            self.ask_for("white")

    @property
    def unit(self):
        return self.connection.spectrometer

    def ask_for(self, step):
        if len(self.unit.traits.reference_steps) > 1:
            input(f"\nPresent the {step} reference, then press Enter. ")

    def scan(self, sample="first", **request):
        if self.connection.stage:
            self.connection.stage.load(sample, self.mode)
        return self.unit.scan(
            ScanRequest(**{"sample": sample, "mode": self.mode, "reference": self.reference, **request})
        )


@pytest.fixture(params=[*SIMULATED, *filter(None, [HARDWARE])])
def session(request):
    with connect(request.param, real_time=False) as connection:
        yield Session(connection)


def test_a_spectrum_is_whole_and_says_where_it_comes_from(session):
    spectrum, unit = session.scan(), session.unit
    assert spectrum.wavelengths_nm.shape == spectrum.absorbance.shape
    assert (np.diff(spectrum.wavelengths_nm) > 0).all()
    assert np.isfinite(spectrum.absorbance).mean() > 0.5
    assert not np.isinf(spectrum.absorbance).any()
    assert not spectrum.overexposed
    assert (spectrum.instrument, spectrum.configuration) == (unit.identity, unit.configuration)
    assert spectrum.reference_kind == (session.reference.kind if session.reference else "instrument")
    assert abs(session.connection.clock.now() - spectrum.taken_at) < timedelta(minutes=5)


def test_a_simulator_says_that_it_is_one(session):
    assert session.unit.identity.simulated or session.connection.address == HARDWARE


def test_each_scan_is_a_new_one_and_replicates_agree(session):
    first, second = session.scan(), session.scan(replicate=2)
    assert np.array_equal(first.wavelengths_nm, second.wavelengths_nm)
    assert 0 < np.nanmedian(np.abs(first.absorbance - second.absorbance)) < 0.01


def test_a_scan_can_be_cancelled_and_the_next_one_works(session):
    with pytest.raises(ScanCancelled):
        session.scan(cancelled=lambda: True)
    assert not session.scan().overexposed


def test_a_healthy_unit_has_no_problems(session):
    session.scan()
    assert session.unit.status().problems == ()


def test_a_reconnection_finds_the_same_unit_and_keeps_the_reference(session):
    before = session.scan()
    session.connection.reconnect()
    after = session.scan(replicate=2)
    assert after.instrument == before.instrument
    assert np.nanmedian(np.abs(after.absorbance - before.absorbance)) < 0.01


def test_the_factory_reference_is_usable_or_refused(session):
    with suppress(DriverError):
        session.reference = session.unit.factory_reference()
        assert session.reference.kind == "factory"
    assert np.isfinite(session.scan().absorbance).mean() > 0.5


@pytest.mark.parametrize("address", [a for a in SIMULATED if a != "sim:xds"])
def test_a_missing_reference_and_another_units_are_refused(address):
    other = address + ("&" if "?" in address else "?") + "unit=2"
    with connect(address, real_time=False) as ours, connect(other, real_time=False) as theirs:
        for reference in (None, Session(theirs).reference):
            with pytest.raises(DriverError, match="reference"):
                Session(ours).scan(reference=reference)


def test_closing_twice_is_harmless_and_ends_all_scanning(session):
    session.unit.close()
    session.unit.close()
    with pytest.raises(DriverError):
        session.scan(cancelled=iter([False] * 100 + [True]).__next__)
