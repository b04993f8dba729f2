import errno
import sys

import pytest
import usb.core

from nirfield_drivers.addresses import Address
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.ocean.address import find_attached, open_address
from nirfield_drivers.ocean.transport import UDEV_RULE, BulkPort, find_devices
from nirfield_drivers.spectrometer import Attached
from nirfield_simulators.nirquest.backend import Backend


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.fixture
def two(new_bench):
    return Backend(new_bench("unit=1").cable, new_bench("unit=2", pixels=256).cable)


def test_units_are_listed_and_chosen_by_serial_number(two):
    assert find_attached(two) == [
        Attached("ocean:usb:SIMNQ0001", "Ocean NIRQuest512"),
        Attached("ocean:usb:SIMNQ0002", "Ocean NIRQuest256"),
    ]
    unit = open_address(Address.parse("ocean:usb:SIMNQ0002"), None, two)
    assert unit.identity.serial == "SIMNQ0002"
    assert [cable.claimed for cable in two.cables] == [False, True]
    two.cables[0].claimed = True
    elsewhere, ours = find_attached(two)
    assert "Another program" in elsewhere.problem
    assert ours == Attached("ocean:usb:SIMNQ0002", "Ocean NIRQuest256")
    unit.close()
    assert not two.cables[1].claimed


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("ocean:usb", "Name one: ocean:usb:SIMNQ0001; ocean:usb:SIMNQ0002"),
        ("ocean:usb:NQ9", "'NQ9' was not found"),
        ("ocean:COM3", "USB only"),
        ("ocean:usb?gain=2", "no option 'gain'"),
    ],
)
def test_an_address_that_picks_no_unit(two, address, message):
    with pytest.raises(DriverError, match=message):
        open_address(Address.parse(address), None, two)


def test_an_empty_bus():
    assert find_attached(Backend()) == []
    with pytest.raises(ConnectionLost, match="No NIRQuest is attached"):
        open_address(Address.parse("ocean:usb"), None, Backend())


def test_a_missing_library_troubles_only_those_who_ask_for_a_nirquest(monkeypatch):
    monkeypatch.setattr(usb.core, "find", raising(usb.core.NoBackendError()))
    assert find_attached() == []
    with pytest.raises(DriverError, match="libusb-package"):
        open_address(Address.parse("ocean:usb"), None)


def test_the_libusb_that_pip_installs_is_used(two, monkeypatch):
    monkeypatch.setattr("libusb_package.get_libusb1_backend", lambda: two)
    assert len(find_attached()) == 2


@pytest.mark.parametrize(
    ("platform", "error", "advice"),
    [
        ("linux", usb.core.USBError("Access denied", errno=errno.EACCES), UDEV_RULE),
        ("win32", usb.core.USBError("Access denied", errno=errno.EACCES), "Another program"),
        ("win32", NotImplementedError(), "WinUSB"),
    ],
)
def test_a_refusal_to_open_is_explained(bench, monkeypatch, platform, error, advice):
    monkeypatch.setattr(sys, "platform", platform)
    bench.backend.open_device = raising(error)
    assert advice in find_attached(bench.backend)[0].problem


def test_a_failed_opening_frees_the_unit(bench):
    del bench.device.memory[2]
    with pytest.raises(DriverError, match="wavelength calibration"):
        bench.open()
    assert not bench.cable.claimed


def test_what_libusb_can_make_of_a_transfer(bench):
    port, cleared = BulkPort(find_devices(bench.backend)[0]), []
    assert port.read(512, 0, 0x82) == b""
    assert bench.rig.clock.monotonic() == 0.001
    bench.backend.bulk_read = raising(usb.core.USBError("Pipe error", errno=errno.EPIPE))
    bench.backend.clear_halt = lambda _, endpoint: cleared.append(endpoint)
    assert (port.read(512, 1, 0x82), cleared) == (b"", [0x82])
    bench.backend.bulk_write = lambda *_: 1
    with pytest.raises(ConnectionLost, match="cut short"):
        port.write(b"\x05\x00")
