"""What a head that is made from another inherits."""

from dataclasses import replace

from nirfield.modelling.genuine import labelled
from nirfield.modelling.recipe import Recipe
from nirfield.version import __version__
from nirfield_drivers.table import SpectraTable
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.model import Model
from nirfield_models.frozen.records import Ancestor, Provenance


def recipe_of(head: Head) -> Recipe:
    return replace(Recipe(**head.provenance["recipe"]), kind=head.judge.kind)


def as_trained(model: Model, tables: list[SpectraTable]) -> list[SpectraTable]:
    """As in training, files without labels are all genuine to a one-class model."""
    return labelled(tables, model.targets, recipe_of(model.heads[0]).genuine)


def descended(parent: Head, change: Ancestor, notes: list[str], fingerprints: list[str]) -> Provenance:
    """For a head that keeps its parent's calibration. `fingerprints` are those of the new samples."""
    return {
        **parent.provenance,
        "nirfield": __version__,
        "notes": notes,
        "corrected_with": parent.provenance.get("corrected_with", []) + fingerprints,
        "ancestry": [*parent.ancestry, change],
    }
