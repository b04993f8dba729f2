"""The firmware of a simulated NIRQuest. It shares no code with the driver's codec, so as to check it."""

import struct
from typing import NamedTuple

import numpy as np

from nirfield_drivers.spectrum import SIMULATED_SERIAL_PREFIX
from nirfield_simulators.addresses import Rig
from nirfield_simulators.nirquest.sensor import AMBIENT_C, LINEARITY, SATURATION_COUNTS, SET_POINT_C, Sensor

PRODUCT_IDS = {512: 0x1026, 256: 0x1028}
REPLIES, FRAMES = 0x81, 0x82
POWER_UP_INTEGRATION_MS = 10
BLANK_SLOT = b"\xff" * 15
#: Light this much stronger saturates any exposure.
GLARE = 1000.0


class Reply(NamedTuple):
    endpoint: int
    data: bytes
    delay_s: float = 0.0


class Device:
    def __init__(self, rig: Rig, pixels: int = 512) -> None:
        self.product_id = PRODUCT_IDS[pixels]
        self.sensor = Sensor(pixels, rig.serial_number, rig.seed, rig.clock)
        self.memory = _factory_memory(f"{SIMULATED_SERIAL_PREFIX}NQ{rig.serial_number:04}", self.sensor)
        self.lamp_line = False
        self.fan_on = self.cooler_on = True
        self.set_point_c = SET_POINT_C
        self.integration_ms = POWER_UP_INTEGRATION_MS
        self._stage, self._faults = rig.stage, rig.faults
        self._light = np.zeros(pixels)
        self._seen: str | None = None
        self._stale = False
        self.last_frame = self._frame()

    def obey(self, command: bytes) -> Reply | None:
        """Like the real unit, it answers nothing to what it does not understand."""
        argument = int.from_bytes(command[1:], "little")
        match command[0], len(command):
            case 0x01, 1:
                self._integrate_for(POWER_UP_INTEGRATION_MS)
            case 0x02, 5 if 1 <= argument <= 1_600_000:
                self._integrate_for(argument)
            case 0x03, 3:
                self.lamp_line = bool(argument)
            case 0x05, 2:
                return Reply(REPLIES, command + self.memory.get(argument, BLANK_SLOT))
            case 0x09, 1:
                return Reply(FRAMES, self._next_frame(), self.integration_ms / 1000)
            case 0x70, 3:
                self.fan_on = bool(argument)
            case 0x71, 3:
                self._cool(bool(argument), self.set_point_c)
            case 0x72, 1:
                return Reply(REPLIES, struct.pack("<h", round(10 * self.sensor.temperature_c)))
            case 0x73, 3:
                self._cool(self.cooler_on, struct.unpack("<xh", command)[0] / 10)
        return None

    def _cool(self, on: bool, set_point_c: float) -> None:
        self.cooler_on, self.set_point_c = on, set_point_c
        self.sensor.head_for(set_point_c if on else AMBIENT_C)

    def _integrate_for(self, integration_ms: int) -> None:
        self.integration_ms, self._stale, self._seen = integration_ms, True, None

    def _next_frame(self) -> bytes:
        if self._stale:
            self._stale = False
            return self.last_frame
        # The frames of one sample under one setting are one scan, and so one look at the stage.
        if self._seen != self._stage.sample:
            self._seen = self._stage.sample
            self._light = self._lamp() * self._stage.expose(self.sensor.wavelengths_nm)
        self.last_frame = self._frame()
        return self.last_frame

    def _lamp(self) -> float:
        if self._faults.strikes("dead-lamp"):
            return 0.0
        return GLARE if self._faults.strikes("saturation") else 1.0

    def _frame(self) -> bytes:
        counts = self.sensor.counts(self._light, self.integration_ms)
        return (counts - 32768).astype("<i2").tobytes() + b"\x69"


def _factory_memory(serial: str, sensor: Sensor) -> dict[int, bytes]:
    texts = {
        0: serial,
        **{1 + power: f"{c:.6e}" for power, c in enumerate(sensor.wavelength_coefficients)},
        **{6 + power: f"{c:.6e}" for power, c in enumerate(LINEARITY)},
        14: str(len(LINEARITY) - 1),
    }
    memory = {slot: (text.encode() + b"\0").ljust(15, b"\xff") for slot, text in texts.items()}
    memory[17] = struct.pack("<BBhI7x", True, True, round(10 * SET_POINT_C), SATURATION_COUNTS)
    return memory
