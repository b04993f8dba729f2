"""The blobs that a unit hands out, in the real layouts."""

import struct

import numpy as np

from nirfield_drivers.nirscan import blobs
from nirfield_drivers.nirscan.blobs import Scan
from nirfield_simulators.nirscan.engine import Engine

MATRIX_BYTES = 2428
MATRIX_WIDTHS = (*range(1, 11), 12, 14, 16, 18, 20, 25, 30, 40, 50)
#: What InnoSpectra's clocks read until they are set.
UNSET_CLOCK = bytes([18, 1, 1, 1, 0, 0, 0])
#: Stands for the stale memory that fills a real blob's unused parts.
STALE = 0xA5


def scan_blob(scan: Scan) -> bytes:
    images = (
        blobs.SCAN_HEAD.pack(_head(scan)) + blobs.pack_config(scan.config) + blobs.ADC.pack(*_slots(scan))
    )
    return images.ljust(blobs.SCAN_BYTES, bytes([STALE]))


def matrix_blob(engine: Engine) -> bytes:
    """No capture of a real one was obtainable. Here the signal grows in step with the width."""
    nm = np.linspace(900, 1700, 50)
    signal = np.outer(MATRIX_WIDTHS, np.rint(250 * engine.response(nm))).astype(int)
    return blobs.MATRIX.pack(*MATRIX_WIDTHS, *nm, *signal.flat).ljust(MATRIX_BYTES, bytes([STALE]))


def _head(scan: Scan) -> bytes:
    sensors = (round(scan.temperature_c * 100), 0, round(scan.humidity_percent * 100), scan.lamp_monitor)
    layout = (len(scan.adc), scan.first_black, scan.black_period, scan.gain)
    origin = (scan.counter, 0, 0, 0, *scan.coefficients, scan.serial.encode())
    return blobs.HEAD.pack(1, scan.name.encode(), UNSET_CLOCK, *sensors, *origin, *layout)


def _slots(scan: Scan) -> tuple[int, ...]:
    stale = struct.unpack("<i", bytes([STALE] * 4))
    return scan.adc + stale * (blobs.ADC_SLOTS - len(scan.adc))
