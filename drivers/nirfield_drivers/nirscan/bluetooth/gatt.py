"""The characteristics, the only writes that may be made, and the packets. No I/O."""

from enum import IntEnum
from typing import NamedTuple

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.commands import Command
from nirfield_drivers.nirscan.link import MAX_FILE_BYTES

#: TI's firmware advertises it. Whether InnoSpectra's does is unknown.
SCAN_SERVICE = "53455206-444c-5020-4e49-52204e616e6f"
SCAN_STARTED, SCAN_FINISHED = 0x01, 0xFF
#: Apply the 155 bytes that follow, and do not store them.
APPLY_CONFIG = bytes.fromhex("0c 01 00 9b")
UNLOCK_BUTTON = bytes.fromhex("02 42 03 01 00")
_CONFIG_PIECE, _PIECE_BYTES = 0x22, 18
_WRITE = 0x03


class Characteristic(IntEnum):
    """The maker's by their one distinct byte, and the standard ones by their 16-bit number."""

    TEMPERATURE = 0x01
    HUMIDITY = 0x02
    STATUS = 0x03
    ERRORS = 0x04
    COMMAND = 0x0B
    ASK_REFERENCE = 0x0F
    REFERENCE = 0x10
    ASK_MATRIX = 0x11
    MATRIX = 0x12
    ASK_CONFIG_IDS = 0x14
    CONFIG_IDS = 0x15
    ASK_CONFIG = 0x16
    CONFIG = 0x17
    ACTIVE_CONFIG = 0x18
    SCAN = 0x1D
    ASK_SCAN_DATA = 0x27
    SCAN_DATA = 0x28
    # Only InnoSpectra's firmware has these.
    ACTIVATED = 0x30
    ASK_CONFIG_IN_USE = 0x40
    CONFIG_IN_USE = 0x41
    USE_CONFIG = 0x42
    CONFIG_RESULT = 0x43
    LAMP = 0x44
    GAIN = 0x46
    REPEATS = 0x47

    BATTERY = 0x2A19
    MODEL = 0x2A24
    SERIAL = 0x2A25
    FIRMWARE = 0x2A26

    @property
    def uuid(self) -> str:
        if self > 0xFF:
            return f"{self:08x}-0000-1000-8000-00805f9b34fb"
        return f"434841{self:02x}-444c-5020-4e49-52204e616e6f"


C = Characteristic

#: For each request, the characteristic that notifies its reply.
REPLIES = {
    C.SCAN: C.SCAN,
    C.ASK_SCAN_DATA: C.SCAN_DATA,
    C.ASK_REFERENCE: C.REFERENCE,
    C.ASK_MATRIX: C.MATRIX,
    C.ASK_CONFIG_IDS: C.CONFIG_IDS,
    C.ASK_CONFIG: C.CONFIG,
    C.COMMAND: C.COMMAND,
    C.ASK_CONFIG_IN_USE: C.CONFIG_IN_USE,
    C.USE_CONFIG: C.CONFIG_RESULT,
}
_SETTINGS = (C.ERRORS, C.ACTIVE_CONFIG, C.LAMP, C.GAIN, C.REPEATS)
_COMMANDS = (
    Command.SET_GAIN,
    Command.SET_REPEATS,
    Command.SET_POWER,
    Command.LAMP_FOLLOWS_SCAN,
    Command.SLEEP_WHEN_IDLE,
)


def command(which: Command, parameters: bytes) -> bytes:
    """The group comes first, unlike on USB."""
    return which.number.to_bytes(2, "big") + bytes([_WRITE, len(parameters)]) + parameters


def config_pieces(blob: bytes) -> list[bytes]:
    starts = range(0, len(blob), _PIECE_BYTES)
    return [
        APPLY_CONFIG,
        *(bytes([_CONFIG_PIECE, len(blob) - at]) + blob[at : at + _PIECE_BYTES] for at in starts),
    ]


def may_write(characteristic: int, data: bytes) -> bool:
    """Other characteristics and commands replace the factory reference, the configurations or the key."""
    if characteristic == C.COMMAND:
        return data == UNLOCK_BUTTON or any(data == command(each, data[4:]) for each in _COMMANDS)
    if characteristic == C.USE_CONFIG:
        return data == APPLY_CONFIG or data[0] == _CONFIG_PIECE
    return characteristic in (*REPLIES, *_SETTINGS)


class Notification(NamedTuple):
    characteristic: int
    data: bytes


class Transfer:
    """A file from its packets: 0 and the size, then a counter and data. There is no checksum."""

    def __init__(self) -> None:
        self._size: int | None = None
        self._blob = self._last = b""

    def feed(self, packet: bytes) -> bytes | None:
        """The file, once it is whole. What comes before the size is left over from another transfer."""
        if not packet or packet == self._last:
            return None
        if self._size is None:
            if packet[0] or len(packet) < 5:
                return None
            self._size = int.from_bytes(packet[1:5], "little")
        elif packet[0] == (self._last[0] + 1) % 256:
            self._blob += packet[1:]
        else:
            raise ProtocolError(f"packet {packet[0]} followed packet {self._last[0]}")
        self._last = packet
        if not len(self._blob) <= self._size <= MAX_FILE_BYTES:
            raise ProtocolError(f"a file of {self._size} bytes came as {len(self._blob)}")
        return self._blob if len(self._blob) == self._size else None
