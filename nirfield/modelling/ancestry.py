"""What a head that is made from another inherits."""

from nirfield.modelling.recipe import Recipe
from nirfield.version import __version__
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.records import Ancestor, Provenance


def recipe_of(head: Head) -> Recipe:
    return Recipe(**head.provenance["recipe"] | {"kind": head.judge.kind})


def descended(parent: Head, change: Ancestor, notes: list[str], fingerprints: list[str]) -> Provenance:
    """For a head that keeps its parent's calibration. `fingerprints` are those of the new samples."""
    return {
        **parent.provenance,
        "nirfield": __version__,
        "notes": notes,
        "fingerprints": sorted({*parent.provenance["fingerprints"], *fingerprints}),
        "ancestry": [*parent.ancestry, change],
    }
