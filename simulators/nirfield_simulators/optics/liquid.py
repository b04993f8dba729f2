from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from nirfield_drivers.spectrum import Floats
from nirfield_simulators.optics.bands import Substance
from nirfield_simulators.optics.fitted import WATER


@dataclass(frozen=True)
class Liquid:
    """An ideal mixture: `solutes` by volume fraction, and water for the rest."""

    solutes: Mapping[Substance, float]
    #: Kubelka and Munk's S at 1000 nm. A clear liquid has none.
    scatter_per_mm: float = 0.0
    #: S falls with this power of the wavelength, faster for smaller particles.
    scatter_power: float = 1.0

    def absorption_per_mm(self, wavelengths_nm: Floats, temperature_c: float) -> Floats:
        total = (1 - sum(self.solutes.values())) * WATER.absorption_per_mm(wavelengths_nm, temperature_c)
        for solute, fraction in self.solutes.items():
            total += fraction * solute.absorption_per_mm(wavelengths_nm, temperature_c)
        return total

    def scattering_per_mm(self, wavelengths_nm: Floats) -> Floats:
        return self.scatter_per_mm * np.power(wavelengths_nm / 1000, -self.scatter_power)

    def mixed(self, added_share: float, added: Substance = WATER) -> "Liquid":
        """With so much of it replaced by water, or by something that dissolves."""
        kept = 1 - added_share
        solutes = {solute: kept * fraction for solute, fraction in self.solutes.items()}
        if added is not WATER:
            solutes[added] = solutes.get(added, 0) + added_share
        return replace(self, solutes=solutes, scatter_per_mm=kept * self.scatter_per_mm)
