"""A serial port, through pyserial."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from nirfield_drivers.errors import ConnectionLost, DriverError

BAUD = 115200
WRITE_TIMEOUT_S = 2.0


class SerialPort:
    def __init__(self, name: str) -> None:
        self._name = name
        try:
            self._serial = serial.Serial(name, BAUD, timeout=0, write_timeout=WRITE_TIMEOUT_S, exclusive=True)
        except Exception as error:
            # pyserial lets `termios.error` through, which is no `OSError` and which Windows lacks.
            raise _cannot_open(name, error) from error

    def write(self, data: bytes, endpoint: int = 0) -> None:
        with self._noting_loss():
            self._serial.write(data)

    def read(self, size: int, timeout_s: float, endpoint: int = 0) -> bytes:
        with self._noting_loss():
            # Each assignment makes pyserial configure the port anew.
            if self._serial.timeout != timeout_s:
                self._serial.timeout = timeout_s
            return bytes(self._serial.read(size))

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()

    @contextmanager
    def _noting_loss(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ConnectionLost(f"The serial port {self._name} is gone. Check its cable.") from error


def _cannot_open(name: str, error: Exception) -> DriverError:
    # On Windows pyserial gives no error number, but quotes the system's error by its class.
    number, quoted = getattr(error, "errno", None), str(error)
    if number in (errno.ENOENT, errno.ENXIO, errno.ENODEV) or "FileNotFoundError" in quoted:
        return ConnectionLost(f"There is no serial port {name}. Plug it in; `nirfield devices` lists ports.")
    if number in (errno.EAGAIN, errno.EBUSY) or "PermissionError" in quoted:
        return DriverError(f"Another program is using {name}. Close it first.")
    if number == errno.EACCES:
        return DriverError(
            f"You have no permission to use {name}. Join the group that owns it, which on most Linux "
            "systems is `sudo usermod -aG dialout $USER`, and log in again."
        )
    return DriverError(f"{name} cannot be used as a serial port ({quoted}). `nirfield devices` lists ports.")
