"""Monitoring, updating, and choosing samples for the lab, on real sets. Arguments name the parts to run."""

import sys
from dataclasses import replace

import numpy as np
from scipy.stats import gmean

from benchmarks.common import print_table
from benchmarks.tables import cells, table
from nirfield import NirfieldError, predict, train, update, validate
from nirfield import select as select_for_lab
from nirfield.data import select
from nirfield_models.fitting.metrics import rmse
from nirfield_models.monitoring.health import health

MILK = "milk_weeks/transmittance.csv"
CONSTITUENTS = ("fat", "protein", "lactose")
SETS = {
    "diesel": ("diesel/nir.csv", "BP50"),
    "soil carbon": ("soil/nir.csv", "Ciso"),
    "soil nitrogen": ("soil/nir.csv", "Nt"),
    "wheat": ("wheat_instruments/a1.csv", "protein"),
    "milk fat": (MILK, "fat"),
    "milk protein": (MILK, "protein"),
}
LAB_VALUES, DRAWS = 20, 400


def with_values(name):
    path, target = SETS[name]
    spectra = table(path)
    return select(spectra, cells(spectra, target) != ""), target


def figures(results, known):
    """RMSEP of the raw answers, the share with a value, and the share of those that is covered."""
    covered = [r.low <= y <= r.high for r, y in zip(results, known, strict=True) if r.trusted]
    error = rmse(np.array([r.estimate for r in results]) - known)
    return f"{error:.3f}", f"{len(covered) / len(known):.0%}", f"{np.mean(covered):.1%}"


def failing(model, validation, bias=0.0):
    """The share of random sets of lab values on which the model does not hold."""
    random, results = np.random.default_rng(0), validation.results
    sets = (random.choice(len(results), LAB_VALUES, replace=False) for _ in range(DRAWS))
    found = (health(model.head(), [results[r] for r in rows], validation.truth[rows] + bias) for rows in sets)
    return f"{np.mean([each.holds is False for each in found]):.1%}"


def updating():
    milk = table(MILK)
    batch = cells(milk, "batch").astype(int)
    sent = np.array([(batch[:row] == own).sum() < 8 for row, own in enumerate(batch)]) | (batch == 1)

    def rows(target):
        values = cells(milk, target).astype(float)
        first = model = train(select(milk, batch == 1), target).model
        never, updated, refused = [], [], 0
        for number in range(2, 9):
            try:
                model = update(model, select(milk, sent & (batch <= number)))
            except NirfieldError:
                refused += 1
            rest = select(milk, ~sent & (batch == number))
            never += predict(first, rest)
            updated += predict(model, rest)
        known = np.concatenate([values[~sent & (batch == number)] for number in range(2, 9)])
        yield target, "never", *figures(never, known), f"{first.head().validation['rmsep']:.3f}", ""
        yield (
            target,
            "each batch",
            *figures(updated, known),
            f"{model.head().validation['rmsep']:.3f}",
            refused,
        )

    print_table(
        "Milk, trained on batch 1 and updated with the first 8 lab values of each later batch",
        ["Target", "Updated", "RMSEP", "Get a value", "Covered", "Last promised", "Updates refused"],
        (row for target in CONSTITUENTS for row in rows(target)),
    )


def monitoring():
    milk = table(MILK)
    batch = cells(milk, "batch").astype(int)
    model = train(select(milk, batch == 1), "lactose").model

    def drifted(number):
        rows = np.flatnonzero(batch == number)
        first = validate(model, select(milk, np.isin(np.arange(len(milk)), rows[:LAB_VALUES])))
        whole = validate(model, select(milk, batch == number))
        return (
            number,
            f"{whole.figures['rmsep']:.3f}",
            "holds" if first.holds else "fails",
            failing(model, whole),
        )

    print_table(
        f"Lactose, never updated (promised: {model.head().validation['rmsep']:.3f}), from 20 lab values",
        ["Batch", "RMSEP", "The first 20", "Random sets that fail"],
        map(drifted, range(2, 9)),
    )

    def sound(name):
        spectra, target = with_values(name)
        held_out = np.random.default_rng(0).random(len(spectra)) < 0.4
        model = train(select(spectra, ~held_out), target, group="sample").model
        validation, error = validate(model, select(spectra, held_out)), model.head().validation["rmsep"]
        return (
            name,
            failing(model, validation),
            *(failing(model, validation, s * 1.5 * error) for s in (1, -1)),
        )

    print_table(
        "Random held-out sets of 20 that fail",
        ["Set", "As they are", "Lab values up by 1.5 RMSEP", "Down"],
        map(sound, ("diesel", "soil carbon", "soil nitrogen")),
    )


def selecting():
    def ratios(name, count=30):
        """Of `pls`: from nothing, and added to a model of as many random samples."""
        spectra, target = with_values(name)
        ids, values = cells(spectra, "sample"), cells(spectra, target).astype(float)
        unknown = replace(spectra, columns={"sample": spectra.columns["sample"]})

        def fitted(rows):
            return train(select(spectra, np.isin(ids, ids[rows])), target, method="pls", group="sample").model

        for seed in range(6):
            order = np.random.default_rng(seed).permutation(len(ids))
            test, pool = np.sort(order[: len(ids) // 3]), order[len(ids) // 3 :]

            def error(rows, test=test):
                return rmse(
                    predict(fitted(rows), select(unknown, np.isin(ids, ids[test]))).answers - values[test]
                )

            def chosen(rows, model=None):
                picked = select_for_lab(select(unknown, np.isin(ids, ids[rows])), count, model)
                return np.flatnonzero(np.isin(ids, [each.sample for each in picked]))

            start = pool[:count]
            added = np.append(start, chosen(pool[count:], fitted(start)))
            yield error(chosen(pool)) / error(start), error(added) / error(pool[: 2 * count])

    each = {name: gmean(list(ratios(name))) for name in SETS}
    each["Geometric mean"] = gmean(list(each.values()))
    print_table(
        "RMSEP with 30 chosen samples, over that with 30 random ones (6 splits)",
        ["Set", "Without a model", "Added to a model of 30"],
        ([name, *(f"{ratio:.2f}" for ratio in own)] for name, own in each.items()),
    )


if __name__ == "__main__":
    for part in (monitoring, updating, selecting):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
