"""The wavelength selection papers' comparisons over five seeds, and the selectors' speed."""

import time

import numpy as np
from ikpls.numpy import PLS
from threadpoolctl import threadpool_limits

from benchmarks.common import load, print_table, seconds
from nirfield_models.designs import kennard_stone
from nirfield_models.fitting.metrics import rmse
from nirfield_models.selection.mc_uve import MCUVE
from nirfield_models.selection.methods import fit_method
from nirfield_models.selection.opwc import OPWC

SEEDS = range(5)
CORN, DIESEL, SOIL = ("corn/m5.csv", "oil"), ("diesel/nir.csv", "BP50"), ("soil/nir.csv", "Ciso")
ORDER = ["pls", "mc-uve-pls", "mc-uve-spa", "mc-uve-spa-mw", "opwc-pls", "mw-pls"]

#: Wavelengths kept, and the RMSEP unless another error is named. The soil paper measured other soils.
PUBLISHED = {
    CORN: {"mc-uve-pls": "106; RMSECV 0.0289", "mc-uve-spa": "37", "mc-uve-spa-mw": "64; 0.0381"},
    DIESEL: {"mc-uve-pls": "262", "mc-uve-spa": "30; 8.87", "mc-uve-spa-mw": "83; 5.97"},
    SOIL: {"pls": "860; SECV 0.250", "opwc-pls": "14; SECV 0.165", "mw-pls": "210; SECV 0.163"},
}
#: From independent trial implementations, on the same data and splits.
TRIAL = {
    CORN: {
        "pls": "700; 0.034",
        "mc-uve-pls": "88-106",
        "mc-uve-spa": "15-40",
        "mc-uve-spa-mw": "RMSEP 0.027-0.049",
    },
    DIESEL: {
        "pls": "401; 2.8-2.9",
        "mc-uve-pls": "262-274",
        "mc-uve-spa": "35-36",
        "mc-uve-spa-mw": "RMSEP 2.8-3.1",
    },
    SOIL: {"pls": "700; 0.83", "opwc-pls": "68; 0.84"},
}


def split(file, target):
    """Calibration and test: the file's own sets, or Kennard-Stone 3:1."""
    _, X, columns = load(file)
    measured = columns[target] != ""
    X, y = X[measured], columns[target][measured].astype(float)
    test = columns["set"][measured] == "test" if "set" in columns else kennard_stone(X)
    return X[~test], y[~test], X[test], y[test]


def summary(values):
    low, median, high = (f"{value:.3g}" for value in np.quantile(values, [0, 0.5, 1]))
    return median if low == high else f"{median} ({low}-{high})"


def comparison(case):
    X, y, X_test, y_test = split(*case)
    for name in ORDER:
        start = time.perf_counter()
        fits = [fit_method(name, X, y, seed=seed) for seed in (SEEDS[:1] if name == "mw-pls" else SEEDS)]
        took = (time.perf_counter() - start) / len(fits)
        figures = [
            (fit[-1].n_features_in_, fit[-1].rmsecv_, rmse(fit.predict(X_test) - y_test)) for fit in fits
        ]
        elsewhere = (table[case].get(name, "") for table in (PUBLISHED, TRIAL))
        yield f"`{name}`", *map(summary, zip(*figures, strict=True)), *elsewhere, f"{took:.2f}"


def ikpls_loop_seconds(X, y, factors, runs):
    """The Monte Carlo fits alone, at its best settings. Our figure includes choosing how many to keep."""
    rng = np.random.default_rng(0)
    subsets = [rng.permutation(len(y))[: round(0.8 * len(y))] for _ in range(runs)]

    def timed(algorithm, threads):
        model = PLS(algorithm=algorithm, scale_X=False, scale_Y=False, copy=False)
        with threadpool_limits(threads):
            return seconds(lambda: [model.fit(X[rows], y[rows], factors).B[-1] for rows in subsets], 2)

    return min(timed(algorithm, threads) for algorithm in (1, 2) for threads in (1, None))


def speed():
    X, y, *_ = split(*CORN)
    uve = MCUVE()
    ours = seconds(lambda: uve.fit(X, y), 5)
    theirs = ikpls_loop_seconds(X, y, uve.factors_, uve.runs)
    yield "MC-UVE on corn", f"{ours:.3f}", f"{theirs / ours:.1f} times faster than a loop of ikpls fits"
    yield "MC-UVE-SPA-MW on corn", f"{seconds(lambda: fit_method('mc-uve-spa-mw', X, y), 3):.3f}", ""
    soil, carbon, *_ = split(*SOIL)
    yield "OPWC on soil", f"{seconds(lambda: OPWC().fit(soil, carbon), 3):.3f}", ""


if __name__ == "__main__":
    print_table("Speed of the selectors", ["Fit", "Seconds", "Against its peer"], speed())
    for case in (CORN, DIESEL, SOIL):
        print_table(
            f"{case[0]}, {case[1]}: median and range of {len(SEEDS)} seeds (`mw-pls`: one)",
            ["Method", "Wavelengths", "RMSECV", "RMSEP", "Published", "Trial", "Seconds a fit"],
            comparison(case),
        )
