"""The commands of InnoSpectra's firmware 2.6.3 or TI's 2.1.0, by number. The driver's table is not used."""

import struct
from collections.abc import Callable
from dataclasses import replace

from nirfield_drivers.errors import ProtocolError
from nirfield_drivers.nirscan.blobs import pack_config, parse_config
from nirfield_drivers.nirscan.config import COLUMN, GAINS, HADAMARD, ScanConfig
from nirfield_simulators.nirscan.files import UNSET_CLOCK, matrix_blob, scan_blob
from nirfield_simulators.nirscan.scanner import HUMIDITY_PERCENT, Scanner

STORED_CONFIGS = (COLUMN, HADAMARD)
MAX_PATTERNS = 624

Handler = Callable[[bytes], bytes | None]


class Firmware:
    def __init__(self, scanner: Scanner, chunk_bytes: int) -> None:
        self._scanner = scanner
        self._chunk_bytes = chunk_bytes
        self._unread = b""
        self.active = 0
        self._reads: dict[int, Handler] = {
            0x0216: lambda _: struct.pack(
                "<7I", 0x020603 if scanner.innospectra else 0x020100, 0, 0, 0, 1, 1, 1
            ),
            0x0233: lambda _: scanner.serial.encode().ljust(9, b"\0"),
            0x0403: lambda _: struct.pack("<I", 1 | scanner.scanning() << 1 | scanner.button_flag << 7),
            0x0404: lambda _: bytes(scanner.errors),
            0x0222: lambda _: bytes([len(STORED_CONFIGS)]),
            0x0220: self._stored_config,
            0x0223: lambda _: bytes([self.active]),
            0x0228: lambda _: bytes([scanner.last_scan.gain if scanner.last_scan else 1]),
            0x0237: lambda _: struct.pack("<I", int(scanner.estimate_s() * 1000)),
            0x0219: lambda _: bytes([not scanner.scanning()]),
            0x002D: self._open_file,
            0x002E: self._next_chunk,
            0x0302: lambda _: struct.pack(
                "<iI", int(scanner.temperature_c() * 100), int(HUMIDITY_PERCENT * 100)
            ),
            0x030A: lambda _: struct.pack("<I", round(scanner.battery_v * 100)),
            0x030C: lambda _: UNSET_CLOCK,
            0x030F: lambda _: bytes([scanner.sleeps_when_idle]),
        }
        if scanner.innospectra:
            self._reads[0x03FD] = lambda _: b"NIR-M-R2".ljust(16, b"\0")
            self._reads[0x0081] = lambda _: bytes([scanner.activated])
        self._writes: dict[int, Handler] = {
            0x0405: lambda _: setattr(scanner, "errors", bytearray(20)),
            0x0224: self._select_config,
            0x021E: lambda blob: self._apply_config(parse_config(blob)),
            0x022E: self._set_repeats,
            0x040C: self._set_gain,
            0x0225: lambda flag: setattr(scanner, "lamp_follows_scan", bool(flag[0])),
            0x0105: self._set_power,
            0x0218: lambda _: scanner.start(),
            0x030E: lambda flag: setattr(scanner, "sleeps_when_idle", bool(flag[0])),
        }

    def carry_out(self, reading: bool, number: int, parameters: bytes) -> bytes | None:
        """The reply's data, or None for a command that is unknown or has impossible parameters."""
        self._scanner.scanning()
        try:
            return (self._reads if reading else self._writes)[number](parameters) or b""
        except (LookupError, ValueError, struct.error, ProtocolError):
            return None

    def _stored_config(self, index: bytes) -> bytes:
        blob = pack_config(STORED_CONFIGS[index[0]])
        return struct.pack("<I", len(blob)) + blob

    def _select_config(self, index: bytes) -> bytes:
        patterns = self._apply_config(STORED_CONFIGS[index[0]])
        self.active = index[0]
        return patterns

    def _apply_config(self, config: ScanConfig) -> bytes:
        patterns = self._use_config(config)
        self._scanner.renumber_last_scan()
        return patterns

    def _use_config(self, config: ScanConfig) -> bytes:
        in_range = all(section.start_nm >= 900 and section.end_nm <= 1700 for section in config.sections)
        patterns = sum(self._scanner.engine.patterns(config))
        if not (in_range and config.repeats and patterns <= MAX_PATTERNS):
            raise ValueError(config)
        self._scanner.config = config
        return struct.pack("<I", patterns)

    def _set_repeats(self, parameters: bytes) -> None:
        self._use_config(replace(self._scanner.config, repeats=struct.unpack("<H", parameters)[0]))

    def _set_gain(self, parameters: bytes) -> None:
        fixed, gain = parameters
        automatic = (fixed, gain) == (1, 0) if self._scanner.innospectra else not fixed and gain in GAINS
        if not (automatic or (fixed and gain in GAINS)):
            raise ValueError(parameters)
        self._scanner.fixed_gain = None if automatic else gain

    def _set_power(self, parameters: bytes) -> None:
        """Only cutting the controller's power puts a lit lamp out."""
        controller, lamp = parameters
        self._scanner.lamp_lit = bool(controller and (lamp or self._scanner.lamp_lit))

    def file(self, kind: int) -> bytes:
        scanner = self._scanner
        return {
            0: lambda: scan_blob(scanner.last_scan) if scanner.last_scan else b"",
            2: lambda: scan_blob(scanner.factory_scan),
            3: lambda: matrix_blob(scanner.engine),
        }[kind]()

    def _open_file(self, kind: bytes) -> bytes:
        self._unread = self.file(kind[0])
        return struct.pack("<I", len(self._unread))

    def _next_chunk(self, _: bytes) -> bytes:
        chunk, self._unread = self._unread[: self._chunk_bytes], self._unread[self._chunk_bytes :]
        return chunk
