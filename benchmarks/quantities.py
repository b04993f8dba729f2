"""MDW fusion against single modes, and what a calibration refuses."""

from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from benchmarks.common import print_table
from benchmarks.tables import as_triplicates, cells, splits, table, truth
from nirfield import USER_ERRORS, predict, train
from nirfield.data import select
from nirfield_models.fitting.metrics import rmse

FUSIONS = [
    ("emulsions/nir.csv", "emulsions/raman.csv", "PUFA_fat"),
    ("emulsions/nir.csv", "emulsions/raman.csv", "PUFA_sample"),
    ("corn/mp5.csv", "corn/mp6.csv", "oil"),
    ("corn/m5.csv", "corn/mp6.csv", "moisture"),
]
METHODS = ("pls", "auto")


def outcomes(model, spectra, target):
    """Rows of each sample's reference, raw estimate, and interval (NaN where it got no value)."""
    results = predict(model, spectra)
    known = truth(spectra[0], target, results.samples).astype(float)
    return np.array([known, results.answers, *np.array([(r.low, r.high) for r in results], float).T])


def coverage(reference, _estimates, low, high):
    return ((low <= reference) & (reference <= high))[np.isfinite(low)].mean()


def fusion_trial(first, second, target, seed):
    training, test = zip(
        *(next(splits(table(n, m), 4, seed)) for n, m in ((first, "a"), (second, "b"))), strict=True
    )
    model, published = (
        train(training, target, method="mdw-pls", as_published=p, seed=seed).model for p in (False, True)
    )
    results, known = predict(model, test), cells(test[0], target).astype(float)
    alone = [np.array([result.modes[mode]["value"] for result in results]) for mode in "ab"]
    errors = [rmse(values - known) for values in (*alone, predict(published, test).answers, results.answers)]

    better = int(np.argmin([member.rmsecv for member in model.head().judge.members]))
    spoiled = list(test)
    band = np.exp(-0.5 * np.linspace(-12, 12, len(test[better].axis)) ** 2) * np.ptp(test[better].values)
    spoiled[better] = replace(test[better], values=test[better].values + 0.3 * band)
    weight = max(result.modes["ab"[better]]["weight"] for result in predict(model, spoiled))
    return errors, weight, outcomes(model, spoiled, target)


def fusion_row(first, second, target):
    trials = Parallel(-1)(delayed(fusion_trial)(first, second, target, seed) for seed in range(20))
    errors, weights, spoiled = zip(*trials, strict=True)
    errors = np.mean(errors, axis=0)
    return [
        f"{first} + {second}, {target}", *(f"{error:.4g}" for error in errors),
        f"{errors[3] / errors[:2].min():.3f}", f"{max(weights):g}", f"{coverage(*np.hstack(spoiled)):.1%}",
    ]  # fmt: skip


def sucrose_rows():
    sucrose, drinks = table("sucrose/nirscan.csv", keep_set=True), table("drinks/nirscan.csv")
    test = as_triplicates(select(sucrose, cells(sucrose, "set") == "test"))
    models = {method: train(sucrose, "sucrose", method=method).model for method in METHODS}
    judged = [outcomes(model, [test], "sucrose") for model in models.values()]
    yield [
        "test triplicates",
        *(f"{np.isfinite(o[2]).mean():.1%} valued, {coverage(*o):.1%} covered" for o in judged),
    ]
    for drink in np.unique(cells(drinks, "label")):
        portions = select(drinks, cells(drinks, "label") == drink)
        said = [
            [f"{r.value:.1f}" if r.status == "ok" else r.status for r in predict(m, portions)]
            for m in models.values()
        ]
        if any(word != "unknown" for own in said for word in own):
            yield [drink, *map(", ".join, said)]


def main():
    print_table(
        "MDW: mean RMSEP of 20 random 3:1 splits; then with a false band in the better mode",
        ["Case", "First", "Second", "As printed", "Default", "Default / best", "Spoiled weight", "Covered"],
        (fusion_row(*case) for case in FUSIONS),
    )
    print_table(
        "The sucrose model, g/100 mL; other drinks are unknown", ["Samples", "pls", "auto"], sucrose_rows()
    )
    try:
        predict(train(table("corn/m5.csv"), "oil", method="pls").model, table("diesel/nir.csv"))
    except USER_ERRORS as error:
        print(f"\nDiesel given to a corn model: {error}")


if __name__ == "__main__":
    main()
