"""USB bulk transfers through pyusb, and what its errors mean to a user."""

import errno
import math
import sys
from contextlib import suppress
from typing import Any

import libusb_package
import usb.core
import usb.util

from nirfield_drivers.errors import ConnectionLost, DriverError
from nirfield_drivers.ocean.codec import MODELS, VENDOR_ID, Endpoint

INTERFACE = 0
WRITE_TIMEOUT_MS = 1000
UDEV_RULE = f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{VENDOR_ID:04x}", TAG+="uaccess"'


def find_devices(backend: Any = None) -> list[Any]:
    """pyusb's devices, unopened. `backend` stands in for libusb."""
    try:
        backend = backend or libusb_package.get_libusb1_backend()
        found = usb.core.find(find_all=True, backend=backend, idVendor=VENDOR_ID)
        return [device for device in found if device.idProduct in MODELS]
    except usb.core.NoBackendError:
        raise DriverError(
            "A NIRQuest needs the libusb library, which cannot be loaded or found no USB. "
            "Run: pip install --force-reinstall libusb-package"
        ) from None
    except usb.core.USBError as error:
        raise DriverError(f"USB devices cannot be listed ({error.strerror}). Replug and try again.") from None


class BulkPort:
    def __init__(self, device: Any) -> None:
        self._device = device
        self.closed = False
        try:
            device.set_configuration()
            usb.util.claim_interface(device, INTERFACE)
            for endpoint in Endpoint:
                device.clear_halt(endpoint)
        except (usb.core.USBError, NotImplementedError) as error:
            self.close()
            raise _cannot_open(error) from None

    def write(self, data: bytes, endpoint: int = 0) -> None:
        try:
            sent = self._open_device().write(Endpoint.COMMANDS, data, WRITE_TIMEOUT_MS)
        except usb.core.USBError as error:
            raise _lost(error.strerror) from None
        # pyusb raises no time-out once some bytes have passed.
        if sent != len(data):
            raise _lost("a command was cut short")

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        """`size` must be whole packets, or libusb drops a packet that does not fit."""
        device = self._open_device()
        # To libusb a time-out of 0 means for ever.
        timeout_ms = max(1, math.ceil(1000 * timeout_s))
        try:
            return bytes(device.read(endpoint, size, timeout_ms))
        except usb.core.USBTimeoutError:
            return b""
        except usb.core.USBError as error:
            if error.errno not in (errno.EPIPE, errno.EOVERFLOW):
                raise _lost(error.strerror) from None
        # Only this transfer failed. If the unit is gone as well, the next one will say so.
        with suppress(usb.core.USBError):
            device.clear_halt(endpoint)
        return b""

    def close(self) -> None:
        self.closed = True
        with suppress(usb.core.USBError):
            usb.util.dispose_resources(self._device)

    def _open_device(self) -> Any:
        # pyusb would open the device again without being asked.
        if self.closed:
            raise ConnectionLost("The connection to the NIRQuest is closed. Open it again.")
        return self._device


def _lost(cause: str) -> ConnectionLost:
    return ConnectionLost(f"The NIRQuest is gone ({cause}). Check its USB cable and its power supply.")


def _cannot_open(error: Exception) -> DriverError:
    if isinstance(error, NotImplementedError):
        return DriverError("libusb has no driver for the NIRQuest. On Windows, bind it to WinUSB.")
    code = getattr(error, "errno", None)
    if code == errno.EACCES and sys.platform == "linux":
        return DriverError(
            "You lack permission to use the NIRQuest. Add this line to /etc/udev/rules.d/70-nirfield.rules, "
            f"run `sudo udevadm control --reload` and replug it:\n{UDEV_RULE}"
        )
    # Windows and macOS deny access to a device that is in use.
    if code in (errno.EBUSY, errno.EACCES):
        return DriverError("Another program is using the NIRQuest. Close that program and try again.")
    return _lost(str(error))
