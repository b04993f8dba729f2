"""Samples that the user leaves out of a training, and what the error is with them counted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nirfield.data import of_samples
from nirfield.errors import USER_ERRORS, NirfieldError
from nirfield.modelling import columns
from nirfield.modelling.assembly import known_samples, spectra_of
from nirfield.modelling.fingerprints import fingerprints
from nirfield.modelling.recipe import Exclusion
from nirfield_drivers.table import SpectraTable
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.records import Excluded, Figures
from nirfield_models.frozen.results import Result
from nirfield_models.frozen.spectra import numbered


def exclusions_in(tables: Sequence[SpectraTable], given: Iterable[Exclusion]) -> tuple[Exclusion, ...]:
    """One for each sample. Text that is no id may be `ID:REASON`, and an id may hold a colon too."""
    samples, reasons = {sample for table in tables for sample in table.columns["sample"]}, dict[str, str]()
    for text, reason in given:
        sample = text.strip()
        while sample not in samples and ":" in sample and not reason:
            sample = sample.rpartition(":")[0].rstrip()
        if sample not in samples:
            raise NirfieldError(
                f"There is no sample '{text}' to exclude. Give one id at a time, spelt as in the data."
            )
        reasons[sample] = reason or text.strip()[len(sample) :].lstrip(": ") or reasons.get(sample, "")
    return tuple(map(Exclusion._make, reasons.items()))


def without(tables: Sequence[SpectraTable], exclusions: Iterable[Exclusion]) -> list[SpectraTable]:
    return of_samples(tables, {sample for sample, _ in exclusions}, keep=False)


def with_exclusions(
    head: Head,
    tables: Sequence[SpectraTable],
    exclusions: Sequence[Exclusion],
    validation: Validation,
    cross_validation: Validation,
) -> Head:
    """`head`, with a record of what it says of each excluded sample, and of its error with those counted.

    Each counts in the set that it was taken from.
    """
    records: list[Excluded] = []
    counted: dict[Validation, list[tuple[Result, str | float]]] = {cross_validation: [], validation: []}
    held_out = columns.test_samples(tables)
    for sample, reason in exclusions:
        if not (own := of_samples(tables, {sample})):
            continue
        record: Excluded = {"sample": sample, "reason": reason, "reference": None, "answer": None}
        # It may have been excluded just because its value or its scans cannot be used.
        with suppress(*USER_ERRORS):
            truth = record["reference"] = known_samples(own, head.target, head.judge.kind, head.classes)[0][
                sample
            ]
            (result,) = replace(head, useful=True).predict(
                *numbered(spectra_of(own, {sample})), np.array([""])
            )
            record["answer"] = result.nearest if head.classes else result.estimate
            counted[validation if sample in held_out else cross_validation].append((result, truth))
        records.append(record)
    figures = _counting(head.validation, validation, counted[validation])
    if validation is not cross_validation:
        figures["cross_validation"] = _counting(
            figures["cross_validation"], cross_validation, counted[cross_validation]
        )
    scans = fingerprints(tables, (record["sample"] for record in records))
    return replace(
        head, validation=figures, provenance={**head.provenance, "excluded": records, "excluded_scans": scans}
    )


def _counting(figures: Figures, validation: Validation, more: list[tuple[Result, str | float]]) -> Figures:
    if not more:
        return figures.copy()
    results, truth = zip(*more, strict=True)
    everything = replace(
        validation, results=[*validation.results, *results], truth=np.append(validation.truth, truth)
    )
    return {**figures, "with_excluded": everything.figures}
