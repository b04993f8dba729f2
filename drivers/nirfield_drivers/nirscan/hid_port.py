"""USB HID reports, through hidapi."""

import math
import os
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from nirfield_drivers.errors import ConnectionLost, DriverError

VENDOR_ID, PRODUCT_ID = 0x0451, 0x4200
UDEV_RULES = tuple(
    f'SUBSYSTEM=="{subsystem}", ATTRS{{idVendor}}=="{VENDOR_ID:04x}", '
    f'ATTRS{{idProduct}}=="{PRODUCT_ID:04x}", TAG+="uaccess"'
    for subsystem in ("hidraw", "usb")
)


def hidapi() -> Any:
    """On Linux `hid` goes through libusb and detaches the kernel's driver, which `hidraw` leaves alone."""
    try:
        return import_module("hidraw" if sys.platform == "linux" else "hid")
    except ImportError as error:
        raise DriverError(
            f"The hidapi library cannot be loaded ({error}). Run: pip install --force-reinstall hidapi"
        ) from error


def attached_paths() -> list[bytes]:
    return sorted({found["path"] for found in hidapi().enumerate(VENDOR_ID, PRODUCT_ID)})


class HidPort:
    def __init__(self, path: bytes) -> None:
        self._device = hidapi().device()
        self.closed = False
        try:
            with ExitStack() as held:
                if sys.platform == "linux":
                    import fcntl

                    # hidraw lets any number of programs in, and hidapi does not say why an open failed.
                    node = held.enter_context(Path(os.fsdecode(path)).open("r+b", buffering=0))
                    fcntl.flock(node, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._device.open_path(path)
                held.callback(self._device.close)
                self._held = held.pop_all()
        except PermissionError as error:
            raise DriverError(
                "You have no permission to use the NIRscan. `nirfield devices` prints the fix."
            ) from error
        except OSError as error:
            raise DriverError(
                "The NIRscan on USB cannot be opened. Close any program that uses it, or plug it in again."
            ) from error

    def write(self, data: bytes, endpoint: int = 0) -> None:
        # The first byte is the report id, which is not sent. hidapi tells of a failure only by its count.
        if self._device.write(b"\0" + data) < len(data):
            raise _unplugged()

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        try:
            # To hidapi, a time-out of 0 means for ever.
            return bytes(self._device.read(size, max(math.ceil(timeout_s * 1000), 1)))
        except OSError as error:
            raise _unplugged() from error

    def close(self) -> None:
        self.closed = True
        self._held.close()


def _unplugged() -> ConnectionLost:
    return ConnectionLost("The NIRscan was unplugged or switched off. Plug it in again.")
