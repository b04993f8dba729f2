"""A unit's state and its scans, after Texas Instruments' published firmware."""

import struct
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nirfield_drivers.errors import DriverError
from nirfield_drivers.nirscan.blobs import Scan
from nirfield_drivers.nirscan.config import COLUMN, GAINS, ScanConfig
from nirfield_drivers.spectrum import SIMULATED_SERIAL_PREFIX
from nirfield_simulators.addresses import Rig
from nirfield_simulators.nirscan.engine import BLACK_PERIOD, FIRST_BLACK, Engine, Exposure

ADC_CEILING = 8_388_607
AUTOMATIC_GAIN_CEILING = 7_549_747
LAMP_SETTLING_S = 0.625
LAMP_MONITOR = 850
HUMIDITY_PERCENT = 40.0
#: A flag of the error register, and the byte that holds its code.
SCAN_ERROR, BATTERY_ERROR, UART_ERROR = (0, 4), (9, 14), (11, 16)
LAMP_DRIVER, ADC_DATA = 0x04, 0x10
OPTIONS = ("maker", "key")


class Scanner:
    def __init__(self, rig: Rig, instant: bool = False) -> None:
        """If `instant`, a scan passes its time on the rig's clock at once and claims to need none."""
        self.serial = f"{SIMULATED_SERIAL_PREFIX}{rig.serial_number:04}"
        self.innospectra = rig.address.choice("maker", ("innospectra", "ti"), "innospectra") == "innospectra"
        self.activated = rig.address.choice("key", ("yes", "no"), "no") == "yes"
        if self.activated and not self.innospectra:
            raise DriverError("Only InnoSpectra's firmware has a key. Leave out key=yes or maker=ti.")
        #: While a host is connected by Bluetooth, it is told of each scan's start and success.
        self.announce: Callable[[bytes], None] | None = None
        self.engine = Engine(rig.stage, rig.serial_number, rig.seed)
        #: Told the configuration's name as each scan starts.
        self.before_scan: Callable[[str], None] = lambda name: None
        self._clock, self._faults, self._instant = rig.clock, rig.faults, instant
        self._counter = 0
        # Opening the simulator stands for switching it on. A replug is too short to cool it.
        self._started_s = rig.clock.monotonic()
        factory = replace(COLUMN, name="SystemTest", repeats=30)
        self.factory_scan = self._record(factory, self.engine.expose_white(factory), 64, 1.0)
        self.power_on()

    def power_on(self) -> None:
        self.config = COLUMN
        self.fixed_gain: int | None = None
        self.lamp_follows_scan = True
        self.lamp_lit = False
        self.sleeps_when_idle = True
        self.battery_v = 4.1
        self.errors = bytearray(20)
        self.last_scan: Scan | None = None
        self._counter = (self._counter >> 16) + 1 << 16
        self._finish: Callable[[], None] | None = None
        self._ends_s = 0.0
        self.button_flag = self._button_dead = self._press_queued = self._by_button = False

    def leave_as_a_killed_program_would(self) -> None:
        self.lamp_follows_scan, self.lamp_lit, self.fixed_gain = False, True, 1
        self.flag(SCAN_ERROR, ADC_DATA)
        self._run(lambda: None)

    def renumber_last_scan(self) -> None:
        """A configuration in the slew layout gives the old readings a new header, as a scan would."""
        self._counter += 1
        if self.last_scan:
            self.last_scan = replace(self.last_scan, counter=self._counter % 2**32, config=self.config)

    def flag(self, error: tuple[int, int], code: int) -> None:
        bit, code_at = error
        self.errors[bit // 8] |= 1 << bit % 8
        self.errors[code_at] |= code

    def temperature_c(self) -> float:
        return self.engine.temperature_c(self._clock.monotonic() - self._started_s)

    def estimate_s(self) -> float:
        return 0.0 if self._instant else self._duration_s()

    def scanning(self) -> bool:
        """Also brings the state up to the present."""
        if self._finish and self._clock.monotonic() >= self._ends_s:
            finish, self._finish, before = self._finish, None, self.last_scan
            finish()
            self._end_scan(succeeded=self.last_scan is not before)
        return self._finish is not None

    def press_button(self) -> None:
        if self.scanning():
            self._press_queued = not (self.innospectra or self._by_button)
        elif self._button_dead:
            return
        elif self.innospectra and not self.announce:
            self.button_flag = True
        else:
            self.start()
            self._by_button = True

    def _end_scan(self, succeeded: bool) -> None:
        self._button_dead = not succeeded and (self._button_dead or self._by_button or self.innospectra)
        queued, self._press_queued = self._press_queued, False
        self.button_flag = self._by_button = False
        if succeeded and self.announce and self.last_scan:
            self.announce(struct.pack("<BI", 0xFF, self.last_scan.counter))
        if queued:
            self.press_button()

    def start(self) -> None:
        if self.announce:
            self.announce(struct.pack("<BI", 0x01, round(1000 * self.estimate_s())))
        self.before_scan(self.config.name)
        self.lamp_lit |= self.lamp_follows_scan
        self.battery_v = 3.0 if self._faults.strikes("flat-battery") else 4.1
        lamp = float(self.lamp_lit and not self._faults.strikes("dead-lamp"))
        if self.battery_v < 3.3:
            self.flag(BATTERY_ERROR, 1)
            self._run(lambda: self.flag(SCAN_ERROR, LAMP_DRIVER))
        elif not lamp and self.lamp_follows_scan and not self.fixed_gain:
            self._run(lambda: self.flag(SCAN_ERROR, ADC_DATA))
        else:
            self._measure(lamp)

    def _measure(self, lamp: float) -> None:
        running_s = self._clock.monotonic() - self._started_s
        config, exposure = self.config, self.engine.expose_stage(self.config, lamp, running_s)
        fitting = [gain for gain in GAINS if exposure.adc(gain).max() <= AUTOMATIC_GAIN_CEILING]
        gain = self.fixed_gain or max(fitting, default=1)
        if self._faults.strikes("saturation"):
            exposure = Exposure(exposure.light * 1.5 * ADC_CEILING / np.ptp(exposure.adc(gain)).clip(1))

        def finish() -> None:
            self.last_scan = self._record(config, exposure, gain, lamp)
            self.lamp_lit &= not self.lamp_follows_scan
            if ADC_CEILING in self.last_scan.adc:
                self.flag(SCAN_ERROR, ADC_DATA)

        self._run(finish)

    def _run(self, finish: Callable[[], None]) -> None:
        self._finish, self._ends_s = finish, self._clock.monotonic() + self._duration_s()
        if self._instant:
            self._clock.sleep(self._duration_s())

    def _duration_s(self) -> float:
        """2.5 s for the stock column scan, like a real unit."""
        shown = zip(self.engine.patterns(self.config), self.config.sections, strict=True)
        repeat_s = 0.165 + sum(patterns * section.exposure_ms for patterns, section in shown) / 1000
        return LAMP_SETTLING_S * self.lamp_follows_scan + self.config.repeats * repeat_s

    def _record(self, config: ScanConfig, exposure: Exposure, gain: int, lamp: float) -> Scan:
        self._counter += 1
        return Scan(
            name="",
            serial=self.serial,
            clock=None,
            counter=self._counter % 2**32,
            temperature_c=self.temperature_c(),
            humidity_percent=HUMIDITY_PERCENT,
            lamp_monitor=round(LAMP_MONITOR * lamp),
            coefficients=self.engine.coefficients,
            config=config,
            gain=gain,
            first_black=FIRST_BLACK,
            black_period=BLACK_PERIOD,
            adc=tuple(exposure.adc(gain).clip(-ADC_CEILING, ADC_CEILING).astype(int).tolist()),
        )
