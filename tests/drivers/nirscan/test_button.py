"""The unit's own button, with each firmware on each transport."""

import numpy as np
import pytest

from nirfield.instruments import connect
from nirfield_drivers.errors import DriverError, ScanCancelled, ScanFailed
from nirfield_drivers.nirscan.blobs import SCAN_BYTES, parse_scan
from nirfield_drivers.nirscan.decode import decode
from nirfield_drivers.nirscan.reference import absorbance, reference_counts
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_simulators.nirscan import firmware
from nirfield_simulators.nirscan.files import scan_blob
from nirfield_simulators.nirscan.scanner import Scanner

ROUTES = [f"transport={t}&maker={m}" for t in ("usb", "uart", "ble") for m in ("ti", "innospectra")]
ROUTES.append("transport=ble&key=yes")


class Handheld:
    """The white standard lies on the window until `press` puts a milk there."""

    def __init__(self, connection):
        self.connection, self.unit, self.clock = connection, connection.spectrometer, connection.clock
        self.faults = connection.simulation.faults
        self.white = self.unit.take_reference("white", "", None)

    def request(self, **more):
        return ScanRequest(sample="dunmoor-1", reference=self.white, trigger="button", **more)

    def press(self):
        self.connection.stage.load("dunmoor-1")
        self.connection.press_button()

    def pressed_within(self, seconds):
        return any(self.clock.sleep(0.1) or self.unit.pressed() for _ in range(10 * seconds))

    def collects_the_milk(self):
        return np.nanmedian(self.unit.collect(self.request()).absorbance) > 0.1


@pytest.fixture(params=ROUTES)
def handheld(request):
    with connect(f"sim:nir-m-r2?{request.param}", real_time=False) as connection:
        yield Handheld(connection)


@pytest.mark.parametrize("earlier_s", [0, 1, 60])
@pytest.mark.parametrize("fault", [None, "flat-battery", "late"])
def test_only_a_press_after_the_prompt_counts(handheld, earlier_s, fault):
    if fault and handheld.unit._device.scans_when_pressed:
        handheld.faults.force(fault, after=fault == "late")
    handheld.connection.press_button()
    handheld.clock.sleep(earlier_s)
    handheld.unit.start(handheld.request())
    assert not handheld.pressed_within(10)
    handheld.press()
    assert handheld.pressed_within(1)
    assert handheld.collects_the_milk()


def test_a_scan_that_passed_while_nobody_asked_is_found_and_served_once(handheld):
    handheld.unit.start(handheld.request())
    handheld.press()
    handheld.clock.sleep(30)
    assert handheld.collects_the_milk()
    with pytest.raises(DriverError, match="No such scan"):
        handheld.unit.collect(handheld.request())


def test_a_failed_scan_is_told_and_the_button_works_again(handheld):
    handheld.unit.start(handheld.request())
    handheld.faults.force("flat-battery")
    handheld.press()
    with pytest.raises(ScanFailed, match="battery"):
        handheld.unit.collect(handheld.request())
    handheld.connection.stage.load_reference("dark")
    handheld.unit.start(handheld.request())
    handheld.press()
    assert handheld.pressed_within(1)
    assert handheld.collects_the_milk()


def test_a_press_for_one_prompt_does_not_answer_another(handheld):
    handheld.unit.start_reference()
    handheld.connection.press_button()
    assert handheld.pressed_within(1)
    with pytest.raises(DriverError, match="No such scan"):
        handheld.unit.collect(handheld.request())
    until_s = handheld.clock.monotonic() + 20
    with pytest.raises(ScanCancelled):
        handheld.unit.scan(handheld.request(cancelled=lambda: handheld.clock.monotonic() > until_s))


@pytest.mark.parametrize("address", ["sim:nirquest", "sim:xds"])
def test_an_instrument_without_a_button_says_so(address):
    with connect(address, real_time=False) as connection, pytest.raises(DriverError, match="not by a button"):
        connection.spectrometer.start(ScanRequest(sample="a", trigger="button"))


@pytest.mark.parametrize("trigger", ["host", "button"])
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", ["ti-column-textile", "ti-hadamard-milk", "isc-raw-hadamard"])
def test_a_real_capture_gives_the_same_numbers_over_each_route(data, monkeypatch, name, route, trigger):
    both = (data / f"nirscan/{name}.dat").read_bytes()
    blobs = both[:SCAN_BYTES], both[SCAN_BYTES:]
    sample, factory = map(parse_scan, blobs)

    def real_blob(scan):
        return blobs[0] if scan is sample else blobs[1] if scan.config.repeats == 30 else scan_blob(scan)

    config = "hadamard" if sample.config.sections[0].hadamard else "column"
    with connect(f"sim:nir-m-r2?{route}&config={config}", real_time=False) as connection:
        unit = connection.spectrometer
        unit.take_reference("white", "", None)
        monkeypatch.setattr(Scanner, "_record", lambda *_: sample)
        monkeypatch.setattr(firmware, "scan_blob", real_blob)
        request = ScanRequest(sample="real", reference=unit.factory_reference(), trigger=trigger)
        unit.start(request)
        if trigger == "button":
            connection.press_button()
        spectrum = unit.collect(request)
    assert spectrum.raw == blobs[0]
    expected = absorbance(decode(sample).counts, reference_counts(sample, factory))
    np.testing.assert_array_equal(spectrum.absorbance, expected)
