"""Judging spectra from files, folders and projects with a saved model."""

from collections.abc import Iterable
from os import PathLike

from nirfield.data import Source, load_tables, to_spectra
from nirfield_models.frozen.model import Model, load_model
from nirfield_models.frozen.results import Results

ModelSource = Model | str | PathLike[str]


def as_model(model: ModelSource) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def predict(model: ModelSource, data: Source | Iterable[Source], claim: str | None = None) -> Results:
    """One result a sample, from the mean of its scans in each mode."""
    return as_model(model).predict(to_spectra(load_tables(data, keep_blank=True)), claim)
