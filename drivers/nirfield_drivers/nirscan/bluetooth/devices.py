"""A NIRscan over Bluetooth, where TI's and InnoSpectra's firmwares take their settings in different ways."""

import struct
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from nirfield_drivers.errors import DriverError, ScanCancelled, ScanFailed
from nirfield_drivers.nirscan.blobs import pack_config, parse_config, scan_counter, text
from nirfield_drivers.nirscan.bluetooth import gatt
from nirfield_drivers.nirscan.bluetooth.gatt import C
from nirfield_drivers.nirscan.bluetooth.link import PATIENCE_S, GattLink, garbled
from nirfield_drivers.nirscan.commands import Command
from nirfield_drivers.nirscan.config import TI_MODEL, ScanConfig
from nirfield_drivers.nirscan.device import LAMP_SETTLING_S, SCANNING, Device, Lamp
from nirfield_drivers.nirscan.link import SLICE_S, Refused
from nirfield_drivers.nirscan.register import REGISTER_BYTES, Problem, parse_errors
from nirfield_drivers.spectrometer import Status
from nirfield_drivers.spectrum import Identity

_LAMP_MODES = {"scan": b"\0", "on": b"\1", "off": b"\2"}
_MOST_INNOSPECTRA_REPEATS = 255


class _Found(NamedTuple):
    """A unit's settings before we changed them. `config` is the one in use, where that can be read."""

    active_id: int
    gain: int | None = None
    config: ScanConfig | None = None


#: By instrument, until they are put back. After a lost connection, the unit itself would report ours.
_found: dict[str, _Found] = {}


def bluetooth_device(link: GattLink) -> "BluetoothDevice":
    model, serial, firmware = (text(link.read(each)).strip() for each in (C.MODEL, C.SERIAL, C.FIRMWARE))
    identity = Identity(model, serial[:8], ".".join(firmware.split(".")[:3]))
    if key := link.read(C.ACTIVATED):
        return InnoSpectraDevice(link, identity, activated=key[0] == 1)
    if model.startswith("NIR-"):
        # It would misread TI's commands.
        raise DriverError(f"{identity.name} needs firmware 2.1.0.67 or later for Bluetooth. Use USB.")
    return BluetoothDevice(link, replace(identity, model=TI_MODEL))


class BluetoothDevice(Device):
    """With TI's firmware."""

    link: GattLink
    takes_any_config = False

    def __init__(self, link: GattLink, identity: Identity) -> None:
        self.link, self.identity = link, identity
        self._exposure_s = 0.0
        self._fetched: bytes | None = None

    def take_over(self, undo: ExitStack) -> None:
        undo.callback(self._set, Command.SLEEP_WHEN_IDLE, b"\1")
        self._set(Command.SLEEP_WHEN_IDLE, b"\0")
        undo.callback(self._put_back, _found.setdefault(self.identity.name, _Found(self._active_id())))

    def stored_configs(self) -> list[ScanConfig]:
        return list(self._stored.values())

    def active_config_index(self) -> int:
        found = _found.get(self.identity.name)
        return list(self._stored).index(found.active_id if found else self._active_id())

    def usable(self, config: ScanConfig, repeats: int | None) -> ScanConfig:
        if not self.takes_any_config:
            config = self._stored[self._id_of(config, repeats)]
        config = super().usable(config, repeats)
        self._exposure_s = config.exposure_s
        return config

    def use_config(self, config: ScanConfig) -> None:
        """The stored one is chosen even if it is active, as another may be in use since a session on USB."""
        self._activate(self._id_of(config, config.repeats))
        self.set_repeats(config.repeats)

    def status(self) -> Status:
        temperature, humidity, battery = map(self.link.read, (C.TEMPERATURE, C.HUMIDITY, C.BATTERY))
        return Status(
            temperature_c=struct.unpack("<h", temperature)[0] / 100 if len(temperature) == 2 else None,
            humidity_percent=struct.unpack("<H", humidity)[0] / 100 if len(humidity) == 2 else None,
            battery_percent=battery[0] if battery else None,
            problems=tuple(problem.text for problem in self.problems()),
        )

    def problems(self) -> list[Problem]:
        return parse_errors(self.link.read(C.ERRORS, REGISTER_BYTES))

    def clear_problems(self) -> None:
        self.link.write(C.ERRORS, b"\0")

    def scanning(self) -> bool:
        return bool(self.link.read(C.STATUS, 1)[0] & SCANNING)

    def scan_time_s(self) -> float:
        """The unit's estimate may have been lost. The stock scan takes three times its exposure."""
        self.link.drain()
        return max(self.link.estimate_s, 1 + 3 * self._exposure_s)

    def forget_scans(self) -> None:
        self.link.drain()
        self.link.announced = None

    def start_scan(self) -> float:
        """A write is acknowledged before it is carried out, so the status cannot be asked at once."""
        self.link.write(C.SCAN, b"\0")
        return max(self._exposure_s, LAMP_SETTLING_S)

    def has_new_scan(self) -> bool:
        self.link.drain()
        return self.link.announced not in (None, self._fetched)

    def new_scan(self) -> bytes | None:
        if self.has_new_scan() or any(self.has_new_scan() for _ in self.link.notifications(PATIENCE_S)):
            return self.link.persist(self._fetch_announced)
        return None

    def factory_reference(self) -> bytes:
        return self.link.read_file(C.ASK_REFERENCE)

    def reference_matrix(self) -> bytes:
        return self.link.read_file(C.ASK_MATRIX)

    def _set(self, command: Command, parameters: bytes) -> None:
        if self.link.read_file(C.COMMAND, gatt.command(command, parameters))[:1] != b"\0":
            raise Refused(f"The NIRscan refused the command {command}. Switch it off and on.")

    def _fetch_announced(self) -> bytes:
        """A unit keeps only its latest scan, so each attempt asks for the one that was announced last."""
        index = self.link.announced
        assert index is not None
        blob = self.link.fetch(C.ASK_SCAN_DATA, index)
        if scan_counter(blob) != int.from_bytes(index, "little"):
            raise garbled("it sent another scan than was asked for")
        self._fetched = index
        return blob

    @cached_property
    def _stored(self) -> dict[int, ScanConfig]:
        """By id, which is not the position."""
        listed = self.link.read_file(C.ASK_CONFIG_IDS)
        ids = [listed[at : at + 2] for at in range(0, len(listed) - 1, 2)]
        return {
            int.from_bytes(each, "little"): parse_config(self.link.read_file(C.ASK_CONFIG, each))
            for each in ids
        }

    def _id_of(self, config: ScanConfig, repeats: int | None) -> int:
        """Of a stored configuration with the same sections, and if possible the same repeats."""
        alike = [key for key, stored in self._stored.items() if stored.sections == config.sections]
        if not alike:
            stored = "; ".join(f"'{each.name}' is {each.shape}" for each in self._stored.values())
            raise DriverError(
                f"Over Bluetooth, {self.identity.name} scans only with the configurations that it stores, "
                f"and none is {config.shape}. Use USB, or store one with the maker's software. {stored}."
            )
        return min(alike, key=lambda key: self._stored[key].repeats != (repeats or config.repeats))

    def _active_id(self) -> int:
        """Some firmwares report only its low byte."""
        reported = int.from_bytes(self.link.read(C.ACTIVE_CONFIG, 1)[:2], "little")
        for candidate in (reported, *self._stored):
            if candidate in self._stored and candidate % 256 == reported % 256:
                return candidate
        raise garbled(f"its active configuration, {reported}, is not among those that it stores")

    def _activate(self, config_id: int) -> None:
        """The unit keeps this choice when it is switched off."""
        self.link.write(C.ACTIVE_CONFIG, struct.pack("<H", config_id))
        for _ in range(round(PATIENCE_S / SLICE_S)):
            if self._active_id() == config_id:
                return
            self.link.wait(SLICE_S)
        raise ScanFailed(f"{self.identity.name} does not change its configuration. Use USB.")

    def _put_back(self, found: _Found) -> None:
        with suppress(ScanCancelled):
            self.wait_until_idle()
        if found.config:
            self.use_config(found.config)
        else:
            self._activate(found.active_id)
        self.set_gain(found.gain)
        _found.pop(self.identity.name, None)


class InnoSpectraDevice(BluetoothDevice):
    """Without its activation key, it takes only a gain and the choice of a stored configuration."""

    def __init__(self, link: GattLink, identity: Identity, activated: bool) -> None:
        super().__init__(link, identity)
        self.takes_any_config = self._activated = activated

    def take_over(self, undo: ExitStack) -> None:
        in_use = parse_config(self.link.read_file(C.ASK_CONFIG_IN_USE, b"\1")) if self._activated else None
        found = _Found(self._active_id(), self.link.read(C.GAIN, 1)[0] or None, in_use)
        undo.callback(self._put_back, _found.setdefault(self.identity.name, found))
        version = [int(part) for part in self.identity.firmware.split(".") if part.isdecimal()]
        if self._activated and version >= [2, 4]:
            # Until 2.4.7, connecting locks the button.
            self.link.read_file(C.COMMAND, gatt.UNLOCK_BUTTON)

    def usable(self, config: ScanConfig, repeats: int | None) -> ScanConfig:
        config = super().usable(config, repeats)
        if not self._activated and self._stored[self._id_of(config, repeats)].repeats != config.repeats:
            raise self._needs_key("repeats")
        if self._activated and config.repeats > _MOST_INNOSPECTRA_REPEATS:
            raise DriverError(f"Over Bluetooth, ask for repeats={_MOST_INNOSPECTRA_REPEATS} or fewer.")
        return config

    def use_config(self, config: ScanConfig) -> None:
        if not self._activated:
            self._activate(self._id_of(config, config.repeats))
            return
        result = self.link.ask(C.USE_CONFIG, gatt.config_pieces(pack_config(config)))
        if result[:1] != b"\1" or result[2:4] == b"\xff\xff":
            raise self.cannot_scan(config)
        self.link.write(C.REPEATS, bytes([min(config.repeats, _MOST_INNOSPECTRA_REPEATS)]))

    def set_gain(self, gain: int | None) -> None:
        self.link.write(C.GAIN, bytes([gain or 0]))

    def set_lamp(self, lamp: Lamp) -> None:
        if self._activated:
            self.link.write(C.LAMP, _LAMP_MODES[lamp])
            self.link.wait(LAMP_SETTLING_S * (lamp != "scan"))
        elif lamp != "scan":
            raise self._needs_key("lamp")

    def release_lamp(self) -> None:
        self.set_lamp("scan")

    def _needs_key(self, option: str) -> DriverError:
        return DriverError(
            f"Over Bluetooth, {self.identity.name} takes the option '{option}' only with InnoSpectra's "
            "activation key. Leave the option out, or use USB."
        )
