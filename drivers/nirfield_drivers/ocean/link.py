"""Requests and replies, and getting back in step when a reply is late, cut or garbled."""

from collections.abc import Callable, Iterator
from operator import eq
from typing import TypeVar

from nirfield_drivers.errors import ConnectionLost, ProtocolError
from nirfield_drivers.ocean import codec
from nirfield_drivers.ocean.codec import Command, Endpoint, Frame
from nirfield_drivers.port import Port

T = TypeVar("T")

ATTEMPTS = 4
REPLY_TIMEOUT_S = 1.0
#: A pipe that is silent for so long after a fault has nothing more to say.
QUIET_S = 0.1
#: Whole packets at either USB speed, and more than any reply, so that surplus bytes show.
READ_BYTES = 2048
MOST_LEFTOVERS = 64
REPLUG = "Unplug its USB cable and its power supply, then plug them in again."


class Link:
    def __init__(self, port: Port) -> None:
        self._port = port
        self._regain_step()

    def send(self, command: Command, *arguments: int) -> None:
        self._port.write(codec.encode(command, *arguments))

    def slot(self, number: int) -> bytes:
        request = codec.encode(Command.READ_SLOT, number)
        return self._confirmed(request, 2 + codec.SLOT_BYTES, lambda reply: codec.decode_slot(reply, number))

    def temperature_c(self) -> float:
        """It may be changing, so two readings need only be near each other."""
        request = codec.encode(Command.READ_TEMPERATURE)
        return self._confirmed(request, 2, codec.decode_temperature_c, lambda a, b: abs(a - b) < 0.25)

    def frames(self, pixels: int, integration_ms: int) -> Iterator[Frame]:
        """Frames without end, none of which was begun before this call."""
        self.send(Command.SET_INTEGRATION_MS, integration_ms)
        request, size = codec.encode(Command.TAKE_FRAME), codec.frame_bytes(pixels)

        def take(timeout_s: float) -> Frame:
            return self._ask(
                request, Endpoint.FRAMES, size, timeout_s, lambda r: codec.decode_frame(r, pixels)
            )

        timeout_s = REPLY_TIMEOUT_S + integration_ms / 1000
        # The detector runs freely, so the first frame shows the last settings and the last sample.
        take(timeout_s + REPLY_TIMEOUT_S)
        while True:
            yield take(timeout_s)

    def close(self) -> None:
        self._port.close()

    def _confirmed(
        self, request: bytes, size: int, decode: Callable[[bytes], T], agree: Callable[[T, T], bool] = eq
    ) -> T:
        """With no checksum, only a second reading can vouch for the first."""
        readings: list[T] = []
        for _ in range(2 * ATTEMPTS):
            reading = self._ask(request, Endpoint.REPLIES, size, REPLY_TIMEOUT_S, decode)
            if any(agree(reading, earlier) for earlier in readings):
                return reading
            readings.append(reading)
        raise ProtocolError(f"The NIRQuest answers differently each time. {REPLUG}")

    def _ask(
        self, request: bytes, endpoint: Endpoint, size: int, timeout_s: float, decode: Callable[[bytes], T]
    ) -> T:
        fault = None
        for attempt in range(ATTEMPTS):
            self._port.write(request)
            if reply := self._receive(endpoint, size, timeout_s):
                try:
                    value = decode(reply)
                except ProtocolError as error:
                    fault = str(error)
                else:
                    if attempt:
                        self._regain_step()  # This may be the late reply, with the repeated one behind it.
                    return value
            self._regain_step()
        if fault:
            raise ProtocolError(f"The NIRQuest stays out of step: {fault}. {REPLUG}")
        raise ConnectionLost(f"The NIRQuest does not answer. {REPLUG}")

    def _receive(self, endpoint: Endpoint, size: int, timeout_s: float) -> bytes:
        reply = piece = self._port.read(READ_BYTES, timeout_s, endpoint)
        while piece and len(reply) < size:
            piece = self._port.read(READ_BYTES, QUIET_S, endpoint)
            reply += piece
        return reply

    def _regain_step(self) -> None:
        """Read until the unit is silent, as it speaks only when asked. The maker's way is unknown.

        Only on opening and after a fault: on macOS, a read that times out can lose the next packet.
        """
        for endpoint in (Endpoint.REPLIES, Endpoint.FRAMES):
            if all(self._port.read(READ_BYTES, QUIET_S, endpoint) for _ in range(MOST_LEFTOVERS)):
                raise ProtocolError(f"The NIRQuest keeps sending without being asked. {REPLUG}")
