"""Five invented brands of milk, which differ in recipe and in how finely they are homogenised."""

import re
from typing import NamedTuple

from nirfield_simulators.optics.fitted import WATER
from nirfield_simulators.optics.invented import FAT, LACTOSE, PROTEIN, UREA
from nirfield_simulators.optics.liquid import Liquid
from nirfield_simulators.scenarios.scenario import Sample, Scenario, kind_of, stable_rng, words


class Recipe(NamedTuple):
    fat_percent: float
    protein_percent: float
    lactose_percent: float
    scatter_power: float


BRANDS = {
    "alderlea": Recipe(3.6, 3.3, 4.7, 1.10),
    "brookvale": Recipe(1.6, 3.5, 4.9, 1.45),
    "cloverby": Recipe(4.3, 3.6, 4.6, 0.95),
    "dunmoor": Recipe(3.2, 3.1, 4.8, 1.35),
    "elmcroft": Recipe(2.4, 3.9, 5.0, 1.20),
}
OUTSIDER = "fernhill"
RECIPES = BRANDS | {OUTSIDER: Recipe(3.0, 1.9, 7.5, 0.75)}
BATCH_SPREAD = Recipe(0.12, 0.05, 0.05, 0.015)
ADDED_WATER = (0.2, 0.3)
SKIMMED_OFF = 0.2
#: Each with the word for a milk that holds it.
ADULTERANTS = {"water": (WATER, "watered"), "urea": (UREA, "urea")}
#: `water5` or `urea0.5` in an id is the level in per cent.
_LEVEL = re.compile(r"(?<![a-z])(water|urea)(?:ed)?(\d+(?:\.\d+)?)", re.I)


class Milk(Scenario):
    labels = tuple(BRANDS)
    modes = ("",)
    counterfeits = ("watered-alderlea-1", "watered-cloverby-2", "watered-dunmoor-3", "fernhill-001")
    unsteadiness_au = 1e-3

    def sample(self, sample_id: str, looks_like: str = "") -> Sample:
        brand = kind_of(sample_id, looks_like, self.labels, OUTSIDER)
        rng = stable_rng("milk", sample_id)
        fat, protein, lactose, scatter_power = rng.normal(RECIPES[brand], BATCH_SPREAD).tolist()
        fat *= 1 - SKIMMED_OFF * ("skimmed" in words(sample_id))
        liquid = Liquid(
            {FAT: fat / 100, PROTEIN: protein / 100, LACTOSE: lactose / 100},
            scatter_per_mm=(0.55 * fat + 0.15 * protein) * rng.normal(1, 0.01),
            scatter_power=scatter_power,
        )
        added = {name.lower(): min(float(level) / 100, 1) for name, level in _LEVEL.findall(sample_id)}
        if "watered" in words(sample_id):
            added.setdefault("water", rng.uniform(*ADDED_WATER))
        for name, share in added.items():
            substance, word = ADULTERANTS[name]
            liquid, brand = liquid.mixed(share, substance), f"{word}-{brand}" if share else brand
        values = {"fat": liquid.solutes[FAT], "protein": liquid.solutes[PROTEIN]}
        return Sample(
            sample_id, liquid, brand, {name: round(100 * share, 2) for name, share in values.items()}
        )
