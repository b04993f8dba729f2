"""The driver against packets written out from the specification. No simulator or radio takes part."""

import pytest

from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.blobs import SCAN_BYTES, pack_config
from nirfield_drivers.nirscan.bluetooth import gatt
from nirfield_drivers.nirscan.bluetooth.link import GattLink
from nirfield_drivers.nirscan.config import COLUMN, HADAMARD, ScanConfig
from nirfield_drivers.nirscan.driver import NirScan
from nirfield_drivers.nirscan.setup import Setup
from nirfield_drivers.spectrometer import ScanRequest, Status


class Script:
    """Takes exactly the listed writes, each followed by its notifications. Reads come from a table."""

    def __init__(self, values, *writes):
        self.values, self.writes, self.unread = {0x03: "01", 0x04: "00" * 20, **values}, list(writes), []

    def write(self, data, endpoint):
        expected, *notifications = self.writes.pop(0)
        assert f"{endpoint:02x}{data.hex()}" == expected.replace(" ", "")
        assert gatt.may_write(endpoint, data)
        self.unread += notifications
        if endpoint == 0x18:
            self.values[0x18] = data[:1].hex()

    def read(self, size, timeout_s, endpoint):
        if endpoint:
            return bytes.fromhex(self.values.get(endpoint, ""))
        return bytes.fromhex(self.unread.pop(0) if self.unread else "")

    def close(self):
        assert not self.writes


def file(characteristic, blob):
    pieces = [blob[at : at + 19].hex() for at in range(0, len(blob), 19)]
    head = f"{characteristic} 00 {len(blob).to_bytes(4, 'little').hex()}"
    return [head, *(f"{characteristic} {number:02x} {piece}" for number, piece in enumerate(pieces, 1))]


def command(packet):
    return f"0b {packet}", "0b 00 01000000", "0b 01 00"


def identity(model, serial, firmware):
    return {0x2A24: model.hex(), 0x2A25: serial.hex(), 0x2A26: firmware.hex(), 0x18: "06"}


STORED = [
    ("14 00", "15 00 04000000", "15 01 0400 0600"),
    ("16 0400", *file("17", pack_config(COLUMN))),
    ("16 0600", *file("17", pack_config(HADAMARD))),
]
LAMP_FOLLOWS_SCAN = [command("01 05 03 02 00 00"), command("02 25 03 01 01")]


def test_a_ti_unit_scans_and_is_put_back(data):
    both = (data / "nirscan/ti-column-textile.dat").read_bytes()
    sample, index = both[:SCAN_BYTES], both[120:124].hex()
    packets = file("28", sample)
    assert len(packets) == 1 + 202
    port = Script(
        {**identity(b"Nano", b"5510004\n\0x", b"2.1.0"), 0x01: "0cfe", 0x02: "ffffffff", 0x2A19: "5000"},
        *STORED,
        command("03 0e 03 01 00"),
        *LAMP_FOLLOWS_SCAN,
        ("04 00",),
        ("0f 00", *file("10", both[SCAN_BYTES:])),
        ("18 0400",),
        command("02 2e 03 02 06 00"),
        command("04 0c 03 02 01 40"),
        ("04 00",),
        ("1d 00", "1d 01 c4090000", f"1d ff {index}"),
        (f"27 {index}", *packets[:50], *packets[51:]),
        (f"27 {index}", packets[-1], *packets[:7], *packets[6:]),
        *LAMP_FOLLOWS_SCAN,
        ("18 0600",),
        command("04 0c 03 02 00 01"),
        command("03 0e 03 01 01"),
    )
    unit = NirScan(GattLink(port, VirtualClock()), Setup(gain=64))
    assert unit.identity.name == "NIRscan 5510004"
    assert unit.status() == Status(temperature_c=-5, battery_percent=80)
    assert unit.scan(ScanRequest(sample="cloth", reference=unit.factory_reference())).raw == sample
    unit.close()


def test_an_activated_innospectra_unit_is_unlocked_and_put_back():
    earlier = pack_config(ScanConfig(HADAMARD.sections, repeats=9))
    remainders = [155, 137, 119, 101, 83, 65, 47, 29, 11]
    pieces = [(f"42 22 {left:02x} {earlier[155 - left :][:18].hex()}",) for left in remainders]
    port = Script(
        {**identity(b"NIR-M-R2\0", b"C36R011\0\0", b"2.6.12"), 0x30: "01", 0x46: "08"},
        ("40 01", *file("41", earlier)),
        *STORED,
        ("0b 02 42 03 01 00", "0b 00 01000000 03 42 02 00", "0b 01 00"),
        ("44 01",),
        ("04 00",),
        ("44 00",),
        ("42 0c 01 00 9b",),
        *pieces[:-1],
        (*pieces[-1], "43 01 00 ed00"),
        ("47 09",),
        ("46 08",),
    )
    unit = NirScan(GattLink(port, VirtualClock()), Setup(lamp="on", gain=16))
    assert (unit.identity.name, unit.identity.firmware) == ("NIR-M-R2 C36R011", "2.6.12")
    unit.close()


@pytest.mark.parametrize(
    "write",
    [
        *["32 00", "48 00", "30 00", "1e 00", "1c 41", "42 0c 01 01 9b"],
        *["0b ff 01 03 00", "0b 02 30 03 00", "0b 00 25 03 01 00", "0b 02 42 03 01 01", "0b 02 25 05 01 00"],
    ],
)
def test_what_could_harm_a_unit_may_not_be_written(write):
    packet = bytes.fromhex(write)
    assert not gatt.may_write(packet[0], packet[1:])


def test_packets_of_any_length_make_a_file_but_a_surplus_does_not():
    transfer = gatt.Transfer()
    packets = ["07 aa", "00 03000000", "01 aa", "01 aa", "02 bbcc"]
    assert [transfer.feed(bytes.fromhex(each)) for each in packets] == [None] * 4 + [b"\xaa\xbb\xcc"]
    transfer = gatt.Transfer()
    transfer.feed(bytes.fromhex("00 01000000"))
    with pytest.raises(ProtocolError, match="came as 2"):
        transfer.feed(bytes.fromhex("01 aabb"))
