"""Verdicts and intervals on later, few and foreign samples: `python -m benchmarks.honesty [PART...]`."""

import sys
from dataclasses import replace

import numpy as np

from benchmarks.common import DATA, print_table
from benchmarks.tables import cells, splits, table
from nirfield import USER_ERRORS, load_tables, predict, train
from nirfield.data import select

QUANTITY_METHODS = ("auto", "pls", "opwc-pls", "mc-uve-spa-mw", "mdw-pls")
CLASS_METHODS = ("auto", "finlda-knn")
STEADY = {"diesel/nir.csv": ("BP50", "CN", "TOTAL"), "soil/nir.csv": ("Ciso", "Nt", "CEC")}
CLASS_SETS = (
    "powders/nirscan.csv",
    "drinks/nirscan.csv",
    "mayonnaise/nir.csv",
    "plastics/avantes.csv",
    "plastics/led.csv",
    "cultivars/scio.csv",
)


def measured(name, target):
    found = table(name)
    return select(found, cells(found, target) != "")


def intervals(model, test, target):
    """For each sample: whether it got a value, whether that is covered, the half-width and the raw error."""
    truths = dict(zip(test.columns["sample"], map(float, test.columns[target]), strict=True))
    results = [result for result in predict(model, test) if result.estimate is not None]
    truth = np.array([truths[result.sample] for result in results])
    low, high, estimate = np.array([(r.low, r.high, r.estimate) for r in results], float).T
    return np.array([np.isfinite(low), (low <= truth) & (truth <= high), (high - low) / 2, estimate - truth])


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def later_weeks(methods=QUANTITY_METHODS):
    milk = table("milk_weeks/transmittance.csv")
    batch = np.array(milk.columns["batch"], int)

    def row(method):
        cases = []
        for last in (1, 4):
            for target in ("fat", "protein", "lactose"):
                model = train(select(milk, batch <= last), target, method=method).model
                if not model.useful:
                    continue
                valued, covered, half, error = intervals(model, select(milk, batch > last), target)
                width = np.nanmedian(half) / np.sqrt(np.mean(error**2))
                cases.append((covered.sum() / valued.sum(), valued.mean(), width))
        coverage, valued, width = np.transpose(cases)
        shares = coverage.mean(), coverage.min(), valued.min()
        return [method, len(cases), *(f"{share:.1%}" for share in shares), f"{geometric_mean(width):.2f}"]

    header = [
        "Method",
        "Models of use",
        "Covered, mean",
        "Covered, worst",
        "Given a value, worst",
        "Half-width over RMSEP",
    ]
    print_table("Milk: later weeks, six cases", header, map(row, methods))


def steady_sets(methods=("auto", "pls", "mc-uve-spa-mw")):
    def row(name, target, method):
        folds = splits(measured(name, target), 3, 0)
        each = [intervals(train(known, target, method=method).model, new, target) for known, new in folds]
        valued, covered, half, _ = np.hstack(each)
        shares = covered.sum() / valued.sum(), valued.mean()
        return [target, method, *(f"{share:.1%}" for share in shares), f"{np.nanmedian(half):.4g}"]

    rows = (row(name, target, method) for name in STEADY for target in STEADY[name] for method in methods)
    print_table(
        "Diesel and soil: 3 random folds",
        ["Target", "Method", "Covered", "Given a value", "Half-width"],
        rows,
    )


def few_samples(methods=("auto", "pls")):
    sets = [(measured(name, targets[0]), targets[0]) for name, targets in STEADY.items()]
    sets.append((measured("diesel/nir.csv", "TOTAL"), "TOTAL"))

    def row(size, method):
        coverages, shares = [], []
        for draw in range(30):
            data, target = sets[draw % len(sets)]
            chosen = np.random.default_rng(draw).permutation(len(data)) < size
            try:
                model = train(select(data, chosen), target, method=method).model
            except USER_ERRORS:
                continue
            valued, covered, *_ = intervals(model, select(data, ~chosen), target)
            if model.useful and valued.any():
                coverages.append(covered.sum() / valued.sum())
                shares.append(valued.mean())
        return [
            size,
            method,
            len(coverages),
            *(f"{np.mean(each or [np.nan]):.1%}" for each in (coverages, shares)),
        ]

    header = ["Samples", "Method", "Accepted", "Covered", "Given a value"]
    print_table("Small calibrations: 30 draws", header, (row(n, m) for n in (8, 12, 20) for m in methods))


def foreign_samples(methods=("auto", "pls", "mc-uve-spa-mw")):
    drinks, corn, diesel = (table(f"{name}.csv") for name in ("drinks/nirscan", "corn/m5", "diesel/nir"))
    milks = select(drinks, ["milk" in label for label in drinks.columns["label"]])
    shared = np.isin(corn.axis, diesel.axis)
    corn = replace(corn, axis=corn.axis[shared], values=corn.values[:, shared])
    (cassava,) = load_tables(DATA / "cassava_field/intact.csv")
    abroad = np.array(cassava.columns["set"]) == "test"

    def row(method):
        sucrose = train(DATA / "sucrose/nirscan.csv", "sucrose", method=method).model
        oil = train(corn, "oil", method=method).model
        valued = [
            np.mean([r.value is not None for r in predict(*pair)])
            for pair in ((sucrose, milks), (oil, diesel))
        ]
        for target in ("dry_matter", "carotenoids"):
            test = select(cassava, abroad & np.array(cassava.columns[target]).astype(bool))
            given, covered, *_ = intervals(
                train(select(cassava, ~abroad), target, method=method).model, test, target
            )
            valued.append(np.mean(given - covered))
        return [method, *(f"{share:.1%}" for share in valued)]

    header = ["Method", "Milks valued", "Diesels valued", "Cassava dry matter missed", "Carotenoids missed"]
    print_table("Foreign samples", header, map(row, methods))


def names(methods=CLASS_METHODS, seeds=5, sets=CLASS_SETS):
    def row(name, method):
        data = table(name)
        truth, results = dict(zip(data.columns["sample"], data.columns["label"], strict=True)), []
        for seed in range(seeds):
            for known, new in splits(data, 3, seed):
                results += predict(train(known, "label", method=method, seed=seed).model, new)
        judged = [result for result in results if result.status != "bad_scan"]
        shares = [
            [
                r.label == truth[r.sample],
                r.label not in (None, truth[r.sample]),
                r.status == "inconclusive",
                r.status == "unknown",
                r.status != "unknown" and r.nearest != truth[r.sample],
            ]
            for r in judged
        ]
        return [name, method, *(f"{share:.1%}" for share in np.mean(shares, axis=0))]

    header = [
        "Set",
        "Method",
        "Named rightly",
        "Named wrongly",
        "Inconclusive",
        "Unknown",
        "Misnamed at most",
    ]
    print_table(f"Classes: 3 folds, {seeds} seeds", header, (row(name, m) for name in sets for m in methods))


def unseen_classes(methods=("auto", "finlda-knn"), sets=CLASS_SETS[:-1]):
    def row(name):
        data = table(name)
        labels = cells(data, "label")

        def passed(method, label):
            model = train(select(data, labels != label), "label", method=method).model
            return predict(model, select(data, labels == label)).status == "ok"

        return [
            name,
            *(f"{np.hstack([passed(m, label) for label in np.unique(labels)]).mean():.1%}" for m in methods),
        ]

    print_table(
        "Samples of a class that was left out of training, and are named", ["Set", *methods], map(row, sets)
    )


PARTS = {
    part.__name__: part
    for part in (later_weeks, steady_sets, few_samples, foreign_samples, names, unseen_classes)
}


def main(parts=PARTS):
    for name in parts:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
