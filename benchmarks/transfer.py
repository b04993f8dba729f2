"""Corn models moved from m5 to mp5 with 20 samples, against models trained on mp5."""

import numpy as np
from scipy.stats import gmean

from benchmarks.common import print_table
from benchmarks.tables import cells, table
from nirfield import NirfieldError, predict, train, transfer
from nirfield.data import select
from nirfield_models import kennard_stone
from nirfield_models.fitting.metrics import rmse

METHODS = ("pls", "auto")
PROPERTIES = ("moisture", "oil", "protein", "starch")


def rows(method):
    m5, mp5 = table("corn/m5.csv"), table("corn/mp5.csv")
    test = kennard_stone(m5.values, 0.25)
    standards = ~test
    standards[~test] = ~kennard_stone(m5.values[~test], 2 / 3)
    cases = {"lab values": [], "--original": []}
    for target in PROPERTIES:
        parent, native = (train(select(each, ~test), target, method=method).model for each in (m5, mp5))
        unseen, known = select(mp5, test), cells(mp5, target)[test].astype(float)
        for given, original in zip(cases, ([], [select(m5, standards)]), strict=True):
            try:
                results = predict(transfer(parent, select(mp5, standards), original), unseen)
            except NirfieldError:
                cases[given].append((np.nan,) * 3)
                continue
            covered = [r.low <= y <= r.high for r, y in zip(results, known, strict=True) if r.status == "ok"]
            ratio = rmse(results.answers - known) / rmse(predict(native, unseen).answers - known)
            cases[given].append((ratio, len(covered) / len(known), np.mean(covered)))
    for given, outcomes in cases.items():
        ratios, passed, covered = np.transpose(outcomes)
        each = ("refused" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios)
        mean = gmean(ratios, nan_policy="omit")
        yield [method, given, *each, f"{mean:.2f}", f"{np.nanmin(passed):.0%}", f"{np.nanmean(covered):.0%}"]


if __name__ == "__main__":
    print_table(
        "Transfer, corn m5 to mp5: RMSEP over that of a model trained on mp5 (Kennard-Stone quarter)",
        ["Method", "Given", *PROPERTIES, "Geometric mean", "Pass the gate, worst", "Covered"],
        (row for method in METHODS for row in rows(method)),
    )
