"""Models moved to another instrument with 10 samples, against models trained there."""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.tables import cells, table
from nirfield import NirfieldError, predict, train, transfer, validate
from nirfield.data import select
from nirfield_models.fitting.metrics import rmse

CASES = (
    ("wheat_instruments", ("a1", "a2", "a3"), "protein"),
    ("corn", ("m5", "mp5"), "oil"),
    ("corn", ("m5", "mp5"), "protein"),
)
STANDARDS, DRAWS = 10, 5


def split(folder, names):
    """Each instrument's calibration and its test set, a random third of the samples."""
    tables = [table(f"{folder}/{name}.csv") for name in names]
    test = np.random.default_rng(0).permutation(len(tables[0])) < len(tables[0]) // 3
    for name, each in zip(names, tables, strict=True):
        named = replace(each, columns=each.columns | {"instrument": [name] * len(each)})
        yield select(named, ~test), select(named, test)


def moved(folder, names, target, method):
    (first, _), *others = split(folder, names)
    parent = train(first, target, method=method).model
    for name, (calibration, test) in zip(names[1:], others, strict=True):
        native = validate(train(calibration, target, method=method).model, test).figures["rmsep"]
        for given, original in {"lab values": [], "--original": [first]}.items():
            outcomes = []
            for seed in range(DRAWS):
                standards = np.random.default_rng(seed).permutation(len(calibration)) < STANDARDS
                try:
                    model = transfer(parent, select(calibration, standards), original)
                except NirfieldError:
                    continue
                figures = validate(model, test).figures
                outcomes.append((figures["rmsep"] / native, 1 - figures["rejected"], figures["coverage"]))
            ratio, valued, covered = np.median(outcomes, axis=0)
            figures = f"{ratio:.2f}", f"{valued:.0%}", f"{covered:.1%}", DRAWS - len(outcomes)
            yield f"{names[0]} to {name}, {target}", method, given, *figures


def together(method):
    (a1, on_a1), (a2, _), (_, on_a3) = split(*CASES[0][:2])
    model = train([a1, a2], "protein", method=method).model
    errors = (rmse(predict(model, t).answers - cells(t, "protein").astype(float)) for t in (on_a1, on_a3))
    promised = model.head().promised["rmsep"], model.head().validation["rmsep"]
    return method, *(f"{each:.3f}" for pair in zip(promised, errors, strict=True) for each in pair)


if __name__ == "__main__":
    methods = sys.argv[1:] or ["auto", "pls"]
    print_table(
        "Transfer: RMSEP over that of a full calibration on the new instrument (median of five draws)",
        ["Case", "Method", "Given", "RMSEP ratio", "Get a value", "Covered", "Refused"],
        (row for case in CASES for method in methods for row in moved(*case, method)),
    )
    print_table(
        "One wheat model of a1 and a2, on unseen samples",
        ["Method", "Promised on its own", "On a1", "Promised on a new instrument", "Raw estimates on a3"],
        map(together, methods),
    )
