"""The lamp and the cooled array of a simulated NIRQuest. Every figure is invented."""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from nirfield_drivers.clock import Clock
from nirfield_drivers.spectrum import Floats
from nirfield_simulators.optics.detector import Detector
from nirfield_simulators.scenarios.scenario import stable_rng

AMBIENT_C = 25.0
SET_POINT_C = -20.0
COOLER_LAG_S = 20.0
DARK_DOUBLING_K = 9.0

SATURATION_COUNTS = 62000
OFFSET_COUNTS = 1200
DARK_COUNTS_PER_MS = 150
PEAK_COUNTS_PER_MS = 2000
#: The response, as the unit's memory states it: 3 % short of linear at full scale.
LINEARITY = (1.0, -2e-7, -4e-12)
DETECTOR = Detector(stray_light=5e-4, read_noise=1e-4, shot_noise=3e-4)


class Sensor:
    """It starts cold, as a unit does that has been left powered."""

    def __init__(self, pixels: int, serial_number: int, seed: int, clock: Clock) -> None:
        built = stable_rng("nirquest", serial_number)
        cubic = built.normal((898, 1650, -28, -6), (2, 3, 1, 0.3)) / (pixels - 1.0) ** np.arange(4)
        self.wavelength_coefficients = tuple(float(f"{c:.6e}") for c in cubic)
        self.wavelengths_nm: Floats = polyval(np.arange(float(pixels)), self.wavelength_coefficients)
        lamp = np.exp(-0.5 * (np.log(self.wavelengths_nm / 1500) / 0.3) ** 2)
        #: The open beam, as a share of its brightest pixel.
        self.response = lamp * built.normal(1, 0.01, pixels)
        self.dark_counts_per_ms = DARK_COUNTS_PER_MS * built.lognormal(0, 0.1, pixels)
        self._rng = stable_rng("nirquest noise", serial_number, seed)
        self._clock = clock
        self._from_c = self._toward_c = SET_POINT_C
        self._since_s = clock.monotonic()

    @property
    def temperature_c(self) -> float:
        left = math.exp((self._since_s - self._clock.monotonic()) / COOLER_LAG_S)
        return self._toward_c + left * (self._from_c - self._toward_c)

    def head_for(self, temperature_c: float) -> None:
        self._from_c, self._toward_c = self.temperature_c, temperature_c
        self._since_s = self._clock.monotonic()

    def counts(self, light: Floats, integration_ms: int) -> Floats:
        """One frame, given the share of the lamp's light that the sample lets through."""
        full_light_ms = SATURATION_COUNTS / PEAK_COUNTS_PER_MS
        wells = DETECTOR.read(light * self.response * (integration_ms / full_light_ms), self._rng)
        linear = 65535 * np.minimum(wells, 2)
        measured = linear * polyval(linear * polyval(linear, LINEARITY), LINEARITY)
        warmth = 2 ** ((self.temperature_c - SET_POINT_C) / DARK_DOUBLING_K)
        dark = OFFSET_COUNTS + self.dark_counts_per_ms * (warmth * integration_ms)
        counts: Floats = np.minimum(np.rint(dark + measured * (SATURATION_COUNTS / 65535)), SATURATION_COUNTS)
        return counts
