"""Judging spectra from files, folders and projects with a saved model."""

from collections.abc import Iterable
from os import PathLike

from nirfield.data import Source, load_tables, to_spectra
from nirfield.modelling import columns
from nirfield_models.frozen.model import Model, load_model
from nirfield_models.frozen.results import Results

ModelSource = Model | str | PathLike[str]


def as_model(model: ModelSource) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def predict(model: ModelSource, data: Source | Iterable[Source], claim: str | None = None) -> Results:
    """One result for each sample and target, from the mean of the sample's scans in each mode.

    Without `claim`, a column of that name gives each sample its own.
    """
    model, tables = as_model(model), load_tables(data, keep_blank=True)
    claims = columns.claims(tables) if claim is None and model.classes else claim
    return model.predict(to_spectra(tables), claims)
