"""Whole conversations, with every request spelt out. No simulator takes part."""

import numpy as np
import pytest

from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ScanFailed
from nirfield_drivers.formats import read
from nirfield_drivers.nirscan.blobs import pack_config
from nirfield_drivers.nirscan.codec import UartExchange
from nirfield_drivers.nirscan.config import COLUMN, ScanConfig
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.link import Link
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import ScanRequest, Status

REFUSAL = None
IDLE, SCANNING = ("c0 0304", "01000000"), ("c0 0304", "03000000")
LAMP_FOLLOWS_SCAN = [("40 0501 0000", ""), ("40 2502 01", "")]
CLEAR_ERRORS = ("40 0504", "")
TI_OPENING = [
    ("c0 1602", "00010200" + "00" * 24),
    ("c0 3302", b"5510004\0".hex()),
    *[("c0 fd03", REFUSAL)] * 4,
    IDLE,
    ("c0 0f03", "01"),
    ("40 0e03 00", ""),
    *LAMP_FOLLOWS_SCAN,
    CLEAR_ERRORS,
]
TI_CLOSING = [IDLE, IDLE, *LAMP_FOLLOWS_SCAN, ("40 0e03 01", "")]


class Script:
    """A UART port. A request is its flags, command and parameters; a reply is its data."""

    def __init__(self, *steps):
        self.steps, self.unread = list(steps), b""

    def write(self, frame):
        request, reply = self.steps.pop(0)
        assert (frame[8:9] + frame[12:-4]).hex() == request.replace(" ", "")
        body = frame[12:14] + bytes.fromhex(reply or "")
        flags = frame[8] | (0x10 if reply is REFUSAL else 0)
        message = bytes([flags, frame[9]]) + len(body).to_bytes(2, "little") + body
        self.unread += b"ABCD" + sum(message).to_bytes(4, "little") + message + b"DCBA"

    def read(self, size, timeout_s):
        data, self.unread = self.unread[:size], self.unread[size:]
        return data

    def close(self):
        assert not self.steps


def opened(*steps, **setup):
    return NirScan(Link(Script(*steps), UartExchange, VirtualClock()), Setup(**setup))


def file(kind, blob):
    chunks = [("c0 2e00", blob[start : start + 510].hex()) for start in range(0, len(blob), 510)]
    return [(f"c0 2d00 {kind:02x}", len(blob).to_bytes(4, "little").hex()), *chunks]


def scan(before, after, errors=""):
    return [
        IDLE,
        ("40 1e02" + pack_config(ScanConfig(COLUMN.sections, name="id:cloth")).hex(), "e4000000"),
        ("40 2e02 0600", ""),
        ("40 0c04 0001", ""),
        *file(0, before),
        CLEAR_ERRORS,
        ("c0 3702", "c4090000"),
        ("40 1802 00", ""),
        SCANNING,
        ("c0 3702", "c4090000"),
        IDLE,
        ("c0 0404", errors.ljust(40, "0")),
        *file(0, after),
        IDLE,
    ]


@pytest.fixture
def blobs(data):
    both = (data / "nirscan/ti-column-textile.dat").read_bytes()
    return both[:3822], both[3822:]


def test_a_real_capture_through_the_driver_gives_the_ti_guis_absorbance(data, blobs):
    sample, factory = blobs
    unit = opened(*TI_OPENING, *file(2, factory), *scan(b"", sample), *TI_CLOSING)
    spectrum = unit.scan(ScanRequest(sample="cloth", reference=unit.factory_reference()))
    unit.close()
    rows = (data / "nirscan/ti-column-textile.csv").read_text().split("Sample Signal (unitless)")[1]
    vendor = np.loadtxt(rows.split(), delimiter=",")
    assert np.abs(spectrum.absorbance - vendor[:, 1]).max() < 5.1e-7
    assert (spectrum.instrument.name, spectrum.instrument.firmware) == ("NIRscan 5510004", "2.1.0")
    for saved in ("ti-column-textile.dat", "ti-column-textile.csv"):
        assert read(data / "nirscan" / saved)[0].columns["instrument"] == [spectrum.instrument.name]
    assert (spectrum.temperature_c, spectrum.overexposed, spectrum.raw) == (37.31, False, sample)


@pytest.mark.parametrize(("errors", "cause"), [("", "no new scan"), ("0100000010", "too much light or none")])
def test_a_failed_scan_does_not_return_the_one_before(blobs, errors, cause):
    sample, factory = blobs
    steps = [*file(2, factory), *scan(sample, sample, errors), *LAMP_FOLLOWS_SCAN]
    unit = opened(*TI_OPENING, *steps, *TI_CLOSING)
    with pytest.raises(ScanFailed, match=cause):
        unit.scan(ScanRequest(sample="cloth", reference=unit.factory_reference()))
    unit.close()


def test_a_scan_is_overexposed_if_any_one_of_its_repeats_was(blobs):
    sample, factory = blobs
    unit = opened(*TI_OPENING, *file(2, factory), *scan(b"", sample, "0100000010"), *TI_CLOSING)
    assert unit.scan(ScanRequest(sample="cloth", reference=unit.factory_reference())).overexposed
    unit.close()


def test_status_with_a_working_and_with_a_failed_sensor():
    working = [("c0 0203", "0cfeffff a00f0000"), ("c0 0a03", "9a010000"), ("c0 0404", "00" * 20)]
    failed = [("c0 0203", "ffffffff"), *[("c0 0a03", REFUSAL)] * 4, ("c0 0404", "0001" + "00" * 18)]
    unit = opened(*TI_OPENING, *working, *failed, *TI_CLOSING)
    assert unit.status() == Status(temperature_c=-5, humidity_percent=40, battery_v=4.1)
    assert unit.status() == Status(problems=("humidity sensor error 0",))
    unit.close()


@pytest.mark.parametrize(("firmware", "lit"), [("07040200", "01"), ("03060200", "03"), ("00050300", "0f")])
def test_the_lamp_is_held_on_as_each_firmware_wants_and_is_put_back(firmware, lit):
    unit = opened(
        ("c0 1602", firmware + "00" * 24),
        ("c0 3302", b"C36R011\0\0".hex()),
        ("c0 fd03", b"NIR-M-R2".ljust(16, b"\0").hex()),
        IDLE,
        ("c0 0f03", "00"),
        ("40 2502 00", ""),
        ("40 0501 01" + lit, ""),
        CLEAR_ERRORS,
        *[IDLE, IDLE, *LAMP_FOLLOWS_SCAN],
        lamp="on",
        gain=8,
    )
    assert (unit.identity.name, unit.identity.simulated) == ("NIR-M-R2 C36R011", False)
    unit.close()
