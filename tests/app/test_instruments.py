import json
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner

from nirfield import instruments
from nirfield.cli import main
from nirfield.errors import NirfieldError
from nirfield.instruments import connect
from nirfield_drivers import addresses
from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan.codec import UsbExchange
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.link import Link
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import Attached, ScanRequest
from nirfield_drivers.trace import ReplayPort
from nirfield_simulators.addresses import simulate

FORBIDDEN = Attached("nirscan:usb", "NIR-M-R2", "You may lack permission.")


@pytest.fixture
def attached(monkeypatch):
    found = []
    for module in (instruments, addresses):
        monkeypatch.setattr(module, "find_attached", lambda: found)
    monkeypatch.setattr(instruments, "serial_ports", list)
    return found


def test_without_an_address_only_a_single_usable_instrument_is_chosen(attached):
    with pytest.raises(NirfieldError, match="No usable instrument"):
        connect(None, real_time=False)
    attached.append(FORBIDDEN)
    with pytest.raises(NirfieldError, match="lack permission"):
        connect(None, real_time=False)
    attached.append(Attached("sim:nir-m-r2?unit=5", "stands for a real one"))
    with connect(None, real_time=False) as connection:
        assert connection.spectrometer.identity.serial == "SIM0005"
    attached.append(Attached("ocean:usb:NQ1", "NIRQuest"))
    with pytest.raises(NirfieldError, match=r"Several.*ocean:usb:NQ1"):
        connect(None, real_time=False)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("COM3", "not an instrument's address"),
        ("bruker:usb", "no driver for 'bruker'"),
        ("sim:nano", "Choose from sim:nir-m-r2"),
        ("sim:nir-m-r2?gian=8", "no option 'gian'"),
        ("sim:nir-m-r2?gain=3", "Choose from auto, 1, 2"),
        ("sim:nir-m-r2?gain=8&gain=4", "once"),
        ("sim:nir-m-r2?lamp=on", "does not pick its gain"),
        ("sim:nir-m-r2?unit=-1", "whole number, 1 to"),
        ("sim:nir-m-r2?faults=fire", "no fault 'fire'"),
        ("sim:nir-m-r2?scenario=tea", "no simulated scenario"),
        ("sim:nir-m-r2?scenario=milk&replay=a.csv", "Leave one out"),
        ("nirscan:usb?unit=2", "no option 'unit'"),
    ],
)
def test_a_wrong_address_is_explained(address, message):
    with pytest.raises(DriverError, match=message):
        connect(address, real_time=False)


def test_another_unit_in_the_place_of_the_first_is_refused(monkeypatch):
    units = iter([1, 2, 1])
    monkeypatch.setattr(
        instruments,
        "open_spectrometer",
        lambda *_: simulate(f"sim:nir-m-r2?unit={next(units)}", False).open(),
    )
    with connect("nirscan:usb", real_time=False) as connection:
        with pytest.raises(NirfieldError, match="SIM0002 is attached in place of NIR-M-R2 SIM0001"):
            connection.reconnect()
        connection.reconnect()
        assert connection.spectrometer.status().problems == ()


def test_a_trace_with_faults_in_it_replays_to_the_same_spectrum(tmp_path):
    def measure(unit, before_unplug=lambda: None):
        spectrum = unit.scan(ScanRequest(sample="a", reference=unit.take_reference("white", "", None)))
        before_unplug()
        with pytest.raises(ConnectionLost):
            unit.status()
        return spectrum

    trace = tmp_path / "trace.txt"
    address = "sim:nir-m-r2?faults=late,corrupt,missing&fault_percent=50"
    with connect(address, real_time=False, trace=trace) as connection:
        faults = connection.simulation.faults
        live = measure(connection.spectrometer, lambda: faults.force("unplug"))
    assert faults.struck.total() > 3

    port = ReplayPort(trace.read_text())
    with closing(NirScan(Link(port, UsbExchange, VirtualClock()), Setup())) as unit:
        assert np.array_equal(measure(unit).absorbance, live.absorbance)
    assert not port.unplayed
    with pytest.raises(AssertionError, match="where the trace has"):
        NirScan(Link(ReplayPort(trace.read_text()), UsbExchange, VirtualClock()), Setup(config="active"))
    with pytest.raises(DriverError, match="exists already"):
        connect(address, real_time=False, trace=trace)


def test_devices_lists_problems_and_keeps_a_units_text_from_the_terminal(attached):
    attached += [FORBIDDEN, Attached("nirscan:usb:X", "NIR\x1b[2J")]
    output = CliRunner().invoke(main, ["devices"], color=True).output
    assert "lack permission" in output
    assert "NIR\\x1b[2J" in output
    listing = json.loads(CliRunner().invoke(main, ["devices", "--json"]).output)
    assert listing[0] == {"kind": "usb", **vars(FORBIDDEN)}
    assert [entry["address"] for entry in listing[2:]] == ["sim:nir-m-r2", "sim:nirquest", "sim:xds"]


def test_devices_searches_by_bluetooth_only_when_asked(attached, monkeypatch):
    monkeypatch.setattr(instruments, "in_range", lambda: [Attached("nirscan:ble:C36R011", "NIR-M-R2")])
    assert "nirscan:ble" not in CliRunner().invoke(main, ["devices"]).output
    listing = json.loads(CliRunner().invoke(main, ["devices", "--bluetooth", "--json"]).output)
    assert (listing[0]["kind"], listing[0]["address"]) == ("bluetooth", "nirscan:ble:C36R011")


def test_devices_prints_the_udev_rules_alone():
    rules = CliRunner().invoke(main, ["devices", "--udev"]).output.splitlines()
    assert 'SUBSYSTEM=="hidraw", ATTRS{idVendor}=="0451", ATTRS{idProduct}=="4200", TAG+="uaccess"' in rules
    assert all(rule.startswith(("#", "SUBSYSTEM==")) for rule in rules)
