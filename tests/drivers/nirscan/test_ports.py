"""The two real ports: pyserial on a pseudo-terminal, and a stand-in for hidapi's module."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from nirfield_drivers.addresses import Address, open_spectrometer
from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.nirscan import hid_port
from nirfield_drivers.nirscan.address import find_attached
from nirfield_drivers.nirscan.serial_port import SerialPort
from nirfield_simulators.addresses import build_rig
from nirfield_simulators.nirscan.cables import UsbCable
from nirfield_simulators.nirscan.scanner import Scanner

needs_terminals = pytest.mark.skipif(sys.platform == "win32", reason="no pseudo-terminals")


class HidDevice:
    """Fails as hidapi does: `write` by its result, `read` and `open_path` by `OSError`."""

    def __init__(self, cables):
        self.cables = cables

    def open_path(self, path):
        self.cable = self.cables[path]
        if self.cable is None:
            raise OSError("open failed")

    def write(self, data):
        assert (len(data), data[0]) == (65, 0)
        try:
            self.cable.write(data[1:])
        except ConnectionLost:
            return -1
        return len(data)

    def read(self, size, timeout_ms):
        assert isinstance(timeout_ms, int)
        assert timeout_ms > 0
        try:
            return list(self.cable.read(size, timeout_ms / 1000))
        except ConnectionLost:
            raise OSError("read error") from None

    def close(self):
        pass


@pytest.fixture
def bus(monkeypatch, tmp_path):
    cables = {}

    def enumerate_(vendor_id, product_id):
        assert (vendor_id, product_id) == (0x0451, 0x4200)
        return [{"path": path} for path in cables]

    def attach(unit, opens=True):
        rig = build_rig(Address.parse(f"sim:nir-m-r2?unit={unit}"), real_time=False)
        (node := tmp_path / f"hidraw{unit}").touch()
        cables[bytes(node)] = UsbCable(Scanner(rig), rig.faults, rig.clock) if opens else None
        return rig.faults

    module = SimpleNamespace(enumerate=enumerate_, device=lambda: HidDevice(cables))
    monkeypatch.setattr(hid_port, "hidapi", lambda: module)
    return attach


def test_the_installed_hidapi_fails_to_open_in_the_way_that_is_caught(tmp_path):
    (no_device := tmp_path / "plain file").touch()
    with pytest.raises(DriverError, match="cannot be opened"):
        hid_port.HidPort(bytes(no_device))


def test_on_macos_hidapi_is_loaded_before_the_thread_that_uses_it_starts():
    script = "import sys, numpy; sys.platform = 'darwin'; import nirfield.tui.station; sys.modules['hid']"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_a_unit_that_we_have_open_is_listed_without_being_disturbed(bus, monkeypatch):
    bus(1)
    unit = open_spectrometer("nirscan:usb")
    monkeypatch.setattr(HidDevice, "write", lambda *_: -1)
    assert [(found.address, found.problem) for found in find_attached()] == [("nirscan:usb:SIM0001", None)]
    unit.close()
    assert "unplugged" in find_attached()[0].problem


@pytest.mark.skipif(sys.platform != "linux", reason="hidraw")
def test_a_unit_that_another_program_holds_is_not_disturbed(bus):
    bus(1)
    with closing(hid_port.HidPort(hid_port.attached_paths()[0])):
        assert "Close any program" in find_attached()[0].problem


@pytest.mark.skipif(sys.platform != "linux", reason="hidraw")
def test_a_missing_permission_is_named(bus, monkeypatch):
    def forbidden(*_, **__):
        raise PermissionError

    bus(1)
    monkeypatch.setattr(hid_port, "Path", lambda _: SimpleNamespace(open=forbidden))
    assert "no permission" in find_attached()[0].problem


def test_units_are_told_apart_by_asking_them(bus):
    with pytest.raises(ConnectionLost, match="No NIRscan is attached"):
        open_spectrometer("nirscan:usb")
    bus(1), bus(2, opens=False), bus(3)
    assert [(found.address, bool(found.problem)) for found in find_attached()] == [
        ("nirscan:usb:SIM0001", False),
        ("nirscan:usb", True),
        ("nirscan:usb:SIM0003", False),
    ]
    with pytest.raises(DriverError, match="Several"):
        open_spectrometer("nirscan:usb")
    with pytest.raises(ConnectionLost, match=r"Found nirscan:usb:SIM0001.*cannot be opened"):
        open_spectrometer("nirscan:usb:SIM0002")
    assert open_spectrometer("nirscan:usb:SIM0003?gain=8").identity.serial == "SIM0003"


def test_an_unplug_is_seen_on_reading_and_on_writing(bus):
    faults = bus(1)
    unit = open_spectrometer("nirscan:usb")
    faults.force("unplug")
    for _ in range(2):
        with pytest.raises(ConnectionLost, match="unplugged or switched off"):
            unit.status()


@needs_terminals
def test_a_serial_port_gives_short_reads_is_locked_and_tells_of_a_cut():
    near, far = os.openpty()
    port = SerialPort(os.ttyname(far))
    with pytest.raises(DriverError, match="Another program"):
        SerialPort(os.ttyname(far))
    os.write(near, b"\r\n\x03\x11")
    assert (port.read(12, 0.05), port.read(12, 0.05)) == (b"\r\n\x03\x11", b"")
    os.close(near)
    os.close(far)
    for use in (lambda: port.read(1, 0.05), lambda: port.read(1, 0.01), lambda: port.write(b"x")):
        with pytest.raises(ConnectionLost, match="is gone"):
            use()
    port.close()


@needs_terminals
def test_a_port_that_refuses_its_settings_is_named(monkeypatch):
    termios = pytest.importorskip("termios")

    def refuse(*_):
        raise termios.error(22, "Invalid argument")

    near, far = os.openpty()
    monkeypatch.setattr(termios, "tcsetattr", refuse)
    with pytest.raises(DriverError, match="cannot be used as a serial port"):
        SerialPort(os.ttyname(far))
    os.close(near)
    os.close(far)


@needs_terminals
def test_what_is_no_serial_port_is_named_and_left_untouched(tmp_path):
    with pytest.raises(ConnectionLost, match="There is no serial port"):
        open_spectrometer(f"nirscan:{tmp_path / 'absent'}")
    (notes := tmp_path / "notes").write_text("mine")
    with pytest.raises(DriverError, match="cannot be used as a serial port"):
        open_spectrometer(f"nirscan:{notes}")
    assert notes.read_text() == "mine"
