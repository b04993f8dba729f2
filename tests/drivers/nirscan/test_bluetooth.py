"""bleak's real scanner and client, on simulated back ends. No test touches a radio."""

import asyncio
import threading
from contextlib import closing

import pytest
from bleak.exc import BleakBluetoothNotAvailableError, BleakDBusError
from bleak.exc import BleakBluetoothNotAvailableReason as Reason

from nirfield.instruments import connect
from nirfield_drivers.addresses import Address, open_spectrometer
from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan import address as nirscan
from nirfield_drivers.nirscan.bluetooth import devices, radio
from nirfield_drivers.nirscan.bluetooth.address import find_in_range, open_link
from nirfield_drivers.nirscan.bluetooth.link import GattLink
from nirfield_drivers.nirscan.config import HADAMARD, ScanConfig, Section
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_drivers.trace import ReplayPort
from nirfield_simulators.addresses import build_rig
from nirfield_simulators.nirscan.air import Air, Client, Search
from nirfield_simulators.nirscan.peripheral import Peripheral
from nirfield_simulators.nirscan.scanner import Scanner

FIRMWARES = ["key=no", "key=yes", "maker=ti"]


@pytest.fixture(autouse=True)
def _no_unit_was_met_before(monkeypatch):
    monkeypatch.setattr(devices, "_found", {})


def nearby(*options):
    rigs = [build_rig(Address.parse(f"sim:nir-m-r2?{each}"), real_time=False) for each in options]
    clock = rigs[0].clock if rigs else VirtualClock()
    return Air(clock, *(Peripheral(Scanner(rig), rig.faults, clock) for rig in rigs))


def opened(air, serial="", **setup):
    return closing(NirScan(open_link(serial, None, air, *air.backends), Setup(**setup)))


def settings(peripheral):
    unit = peripheral.scanner
    lamp = unit.lamp_lit, unit.lamp_follows_scan
    return peripheral.firmware.active, unit.config, unit.fixed_gain, lamp, unit.sleeps_when_idle


@pytest.mark.parametrize("firmware", FIRMWARES)
def test_a_unit_has_one_identity_on_every_transport(firmware):
    identities = set()
    for transport in ("usb", "uart", "ble"):
        with connect(f"sim:nir-m-r2?{firmware}&transport={transport}", real_time=False) as connection:
            identities.add((connection.spectrometer.identity, connection.spectrometer.configuration))
    assert len(identities) == 1


def test_units_are_listed_and_chosen_by_asking_them():
    air, threads = nearby("unit=1&maker=ti", "unit=2&maker=ti", "unit=3", "unit=4"), threading.active_count()
    air.peripherals[3].name = "Headphones"
    listed = [found.address for found in find_in_range(air, *air.backends)]
    assert listed == [f"nirscan:ble:SIM000{number}" for number in (1, 2, 3)]
    with opened(air, "SIM0002") as unit:
        assert unit.identity.name == "NIRscan SIM0002"
    with pytest.raises(DriverError, match=r"Several.*SIM0003"):
        opened(air)
    with pytest.raises(ConnectionLost, match="SIM0009 was not found"):
        opened(air, "SIM0009")
    with pytest.raises(ConnectionLost, match="hold its scan button"):
        opened(nearby())
    assert all(peripheral.subscribers is None for peripheral in air.peripherals)
    assert threading.active_count() <= threads


def test_something_else_with_such_a_name_is_passed_over():
    air = nearby("unit=1", "unit=2")
    air.peripherals[0].name, air.peripherals[0].notifies = "NIRVANA", []
    with opened(air) as unit:
        assert unit.identity.serial == "SIM0002"


@pytest.mark.parametrize("interrupted", [False, True])
@pytest.mark.parametrize("firmware", FIRMWARES)
def test_what_we_change_is_put_back_even_after_a_lost_connection(firmware, interrupted):
    air = nearby(firmware)
    (peripheral,) = air.peripherals
    before = settings(peripheral)
    setup = {"config": "hadamard", "gain": 8} | ({} if firmware == "key=no" else {"lamp": "on", "repeats": 2})
    for loses_it in [True] * interrupted + [False]:
        with opened(air, **setup) as unit:
            assert unit.take_reference("white", "", None).settings["gain"] == 8
            assert peripheral.scanner.config.sections == HADAMARD.sections
            if loses_it:
                peripheral.disconnect()
    assert settings(peripheral) == before


@pytest.mark.parametrize(
    ("firmware", "setup", "message"),
    [
        ("maker=ti", {"config": ScanConfig((Section(points=100),))}, "none is column.*100 points.*Use USB"),
        ("key=no", {"config": ScanConfig((Section(points=100),))}, "only with the configurations"),
        ("key=no", {"repeats": 12}, "'repeats' only with InnoSpectra's activation key"),
        ("key=no", {"lamp": "on", "gain": 8}, "'lamp' only with"),
        ("key=yes", {"repeats": 256}, "repeats=255"),
        ("key=yes", {"config": ScanConfig((Section(end_nm=2150),))}, "cannot scan"),
    ],
)
def test_what_a_unit_cannot_take_is_refused(firmware, setup, message):
    with pytest.raises(DriverError, match=message), opened(nearby(firmware), **setup) as unit:
        unit.take_reference("white", "", None)


def test_old_innospectra_firmware_is_not_sent_tis_commands():
    air = nearby("key=no")
    del air.peripherals[0].reads[0x30]
    with pytest.raises(DriverError, match=r"needs firmware 2\.1\.0\.67"):
        opened(air)


def test_the_port_itself_refuses_an_unlisted_write():
    air = nearby("key=yes")
    with closing(open_link("", None, air, *air.backends)) as link, pytest.raises(ValueError, match="may not"):
        link.write(0x30, bytes(12))


def test_an_idle_connection_is_kept_alive(monkeypatch):
    monkeypatch.setattr(radio, "KEEP_ALIVE_S", 0.01)
    air, asked = nearby("maker=ti"), threading.Event()
    air.peripherals[0].reads[0x03] = lambda: asked.set() or b"\1"
    with closing(open_link("", None, air, *air.backends)):
        assert asked.wait(10)


def test_a_request_that_is_never_answered_is_a_lost_connection(monkeypatch):
    async def never(*_, **__):
        await asyncio.Event().wait()

    monkeypatch.setattr(radio.Radio.run, "__defaults__", (0.5,))
    monkeypatch.setattr(Client, "read_gatt_char", never)
    with pytest.raises(ConnectionLost, match="no answer"):
        opened(nearby("key=no"))


@pytest.mark.parametrize(
    ("error", "fix"),
    [
        (BleakBluetoothNotAvailableError("", Reason.NO_BLUETOOTH), "Plug one in"),
        (BleakBluetoothNotAvailableError("", Reason.POWERED_OFF), "Switch it on"),
        (BleakBluetoothNotAvailableError("", Reason.DENIED_BY_USER), "no permission"),
        (BleakDBusError("org.freedesktop.DBus.Error.AccessDenied", []), "no permission"),
        (FileNotFoundError(2, "No such file or directory"), "Switch the adapter on"),
    ],
)
def test_a_missing_adapter_or_permission_is_explained(monkeypatch, error, fix):
    async def refuse(_):
        raise error

    monkeypatch.setattr(Search, "start", refuse)
    with pytest.raises(DriverError, match=fix):
        opened(nearby())


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setattr("nirfield_drivers.nirscan.bluetooth.find_spec", lambda _: None)
    assert "pip install bleak" in nirscan.find_in_range()[0].problem
    with pytest.raises(DriverError, match="pip install bleak"):
        open_spectrometer("nirscan:ble")


def test_a_trace_with_faults_in_it_replays(tmp_path):
    def measure(unit):
        return unit.scan(ScanRequest(sample="a", reference=unit.take_reference("white", "", None))).raw

    address = "sim:nir-m-r2?transport=ble&maker=ti&faults=late,repeated&fault_percent=50"
    with connect(address, real_time=False, trace=tmp_path / "trace") as connection:
        live = measure(connection.spectrometer)
    assert connection.simulation.faults.struck.total()
    port = ReplayPort((tmp_path / "trace").read_text())
    with closing(NirScan(GattLink(port, VirtualClock()), Setup())) as unit:
        assert measure(unit) == live
    assert not port.unplayed
