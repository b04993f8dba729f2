"""Models moved to another instrument with 10 samples, against models trained there. Arguments are methods."""

import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np

from benchmarks.common import print_table
from benchmarks.tables import cells, table
from nirfield import NirfieldError, predict, train, transfer, validate
from nirfield.data import select
from nirfield_models.fitting.metrics import rmse

WHEAT = "wheat_instruments", ("a1", "a2", "a3"), "protein"
CASES = (WHEAT, ("corn", ("m5", "mp5"), "oil"), ("corn", ("m5", "mp5"), "protein"))
STANDARDS, DRAWS = 10, 5


def split(folder, names, random):
    """Each instrument's calibration, and its test set of a random third of the samples."""
    tables = [table(f"{folder}/{name}.csv") for name in names]
    test = random.permutation(len(tables[0])) < len(tables[0]) // 3
    named = (
        replace(t, columns=t.columns | {"instrument": [n] * len(t)})
        for n, t in zip(names, tables, strict=True)
    )
    return [(select(each, ~test), select(each, test)) for each in named]


def moved(folder, names, target, method):
    outcomes = defaultdict(list)
    for random in map(np.random.default_rng, range(DRAWS)):
        (first, _), *others = split(folder, names, random)
        parent, standards = (
            train(first, target, method=method).model,
            random.permutation(len(first)) < STANDARDS,
        )
        for name, (calibration, test) in zip(names[1:], others, strict=True):
            native = validate(train(calibration, target, method=method).model, test).figures["rmsep_accepted"]
            for given, original in {"lab values": [], "--original": [first]}.items():
                with suppress(NirfieldError):
                    found = validate(transfer(parent, select(calibration, standards), original), test).figures
                    ratio = found["rmsep_accepted"] / native
                    outcomes[name, given].append((ratio, 1 - found["rejected"], found["coverage"]))
    for (name, given), own in outcomes.items():
        ratios, valued, covered = np.transpose(own)
        ratio = f"{np.median(ratios):.2f} ({ratios.min():.2f} to {ratios.max():.2f})"
        shares = f"{np.median(valued):.0%}", f"{np.median(covered):.0%}"
        yield f"{names[0]} to {name}, {target}", method, given, ratio, *shares, DRAWS - len(own)


def together(method):
    def errors(random):
        (a1, on_a1), (a2, _), (_, on_a3) = split(*WHEAT[:2], random)
        model = train([a1, a2], "protein", method=method).model
        raw = rmse(predict(model, on_a3).answers - cells(on_a3, "protein").astype(float))
        own = (
            figures["rmsep_accepted"] for figures in (model.head().promised, validate(model, on_a1).figures)
        )
        return *own, model.head().validation["rmsep_accepted"], raw

    return method, *(
        f"{e:.3f}" for e in np.median([errors(np.random.default_rng(n)) for n in range(DRAWS)], axis=0)
    )


if __name__ == "__main__":
    methods = sys.argv[1:] or ["auto", "pls"]
    print_table(
        "Transfer: RMSEP over that of a full calibration on the new instrument (median of five draws)",
        ["Case", "Method", "Given", "RMSEP ratio", "Get a value", "Covered", "Refused"],
        (row for case in CASES for method in methods for row in moved(*case, method)),
    )
    print_table(
        "One wheat model of a1 and a2: RMSEP on unseen samples (median of five draws)",
        ["Method", "Promised on its own", "On a1", "Promised on a new instrument", "Raw estimates on a3"],
        map(together, methods),
    )
