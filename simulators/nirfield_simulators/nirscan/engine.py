"""Lamp, mirror array and detector: from what is on the stage to ADC values.

Signal, dark level and noise are of the size seen in real captures. The drift is invented.
"""

import math
from dataclasses import dataclass

import numpy as np

from nirfield_drivers.nirscan.config import EXPOSURES_MS, ScanConfig, Section
from nirfield_drivers.nirscan.patterns import hadamard_sets, wavelengths_nm
from nirfield_drivers.spectrum import Floats
from nirfield_simulators.nirscan.grid import draw_coefficients, recover_coefficients
from nirfield_simulators.optics.detector import Detector
from nirfield_simulators.replay import ReplayStage
from nirfield_simulators.stage import Stage

FIRST_BLACK, BLACK_PERIOD = 24, 25
#: At gain 1: the brightest point of a white standard at width 6, and the level in the dark.
PEAK_COUNTS, DARK_COUNTS = 12_000, 2_500
#: For the stock configurations.
DETECTOR = Detector(stray_light=2e-4, read_noise=2e-4, shot_noise=5e-5)
WARM_UP_S = 20.0
COLD_DIMMING = 0.01


@dataclass(frozen=True)
class Exposure:
    """The light of each pattern, the black ones included, in units of `PEAK_COUNTS`."""

    light: Floats

    def adc(self, gain: int) -> Floats:
        return np.rint(gain * (DARK_COUNTS + PEAK_COUNTS * self.light))


class Engine:
    """A replayed table has its own noise, drift and grid already, so then the engine adds none."""

    def __init__(self, stage: Stage, serial_number: int, seed: int) -> None:
        self._stage = stage
        self._noise = np.random.default_rng([serial_number, seed])
        self._faithful = isinstance(stage, ReplayStage)
        build = np.random.default_rng(serial_number)
        self.coefficients = draw_coefficients(build)
        self._calibration_error_nm = build.normal(0, 0.5)
        self._peak_nm = build.normal(1380, 15)
        if isinstance(stage, ReplayStage):
            self.coefficients = recover_coefficients(stage.table.axis, build) or self.coefficients
            self._calibration_error_nm = 0.0

    def response(self, nm: Floats) -> Floats:
        """Lamp, grating and detector together."""
        if self._faithful:
            return np.full(len(nm), 5.0)
        edges: Floats = 1 / (1 + np.exp((925 - nm) / 14)) / (1 + np.exp((nm - 1665) / 18))
        return edges * np.exp(-0.5 * ((nm - self._peak_nm) / 330) ** 2)

    def temperature_c(self, running_s: float) -> float:
        return 27 - 2 * math.exp(-running_s / WARM_UP_S)

    def patterns(self, config: ScanConfig) -> list[int]:
        """How many each section shows."""
        return [len(self._patterned(section, np.zeros(section.points))) for section in config.sections]

    def expose_stage(self, config: ScanConfig, lamp: float, running_s: float) -> Exposure:
        nm = self._axis(config)
        cold = 0.0 if self._faithful else math.exp(-running_s / WARM_UP_S)
        drift = 1 - COLD_DIMMING * cold * (1300 / nm) ** 0.1
        return self._expose(config, lamp * drift * self._stage.expose(nm + self._calibration_error_nm))

    def expose_white(self, config: ScanConfig) -> Exposure:
        return self._expose(config, np.ones(len(self._axis(config))))

    def _axis(self, config: ScanConfig) -> Floats:
        return np.concatenate([wavelengths_nm(section, self.coefficients) for section in config.sections])

    def _expose(self, config: ScanConfig, arriving: Floats) -> Exposure:
        ends = np.cumsum([section.points for section in config.sections])
        points = np.split(arriving * self.response(self._axis(config)), ends[:-1])
        lit = np.concatenate(
            [
                self._detected(self._patterned(section, light * section.width / 6), section, config.repeats)
                for section, light in zip(config.sections, points, strict=True)
            ]
        )
        blacks = np.arange(FIRST_BLACK, len(lit) + 1, FIRST_BLACK)
        dark = self._detected(np.zeros(len(blacks) + 1), Section(), config.repeats)
        return Exposure(np.insert(lit, blacks, dark[1:]))

    def _patterned(self, section: Section, light: Floats) -> Floats:
        if not section.hadamard:
            return light
        return np.concatenate(
            [shown @ light[set_] for set_, shown in hadamard_sets(section, self.coefficients)]
        )

    def _detected(self, light: Floats, section: Section, repeats: int) -> Floats:
        if self._faithful:
            return light
        scale = math.sqrt(6 / repeats * EXPOSURES_MS[0] / section.exposure_ms)
        detector = Detector(
            stray_light=DETECTOR.stray_light,
            read_noise=DETECTOR.read_noise * scale,
            shot_noise=DETECTOR.shot_noise * scale,
        )
        return detector.read(light, self._noise)
