import sys

import numpy as np
import pytest

from nirfield import Project, connect, predict, train
from nirfield.data import load_tables, select
from nirfield.measuring import Bench, FieldCheck, run_unattended
from nirfield_drivers.addresses import Address
from nirfield_simulators.addresses import build_rig
from nirfield_simulators.nirscan.terminal import serve


def test_the_demo_shows_every_kind_of_verdict(nirfield):
    output = nirfield("demo", "--folder", "demo").stdout
    lines = {line.split()[0]: line for line in output.splitlines() if line[:1].strip()}
    expected = {
        "alderlea-901": "GENUINE", "dunmoor-902": "MISMATCH", "skimmed-alderlea-903": "ADULTERATED",
        "fernhill-904": "UNKNOWN", "dunmoor-704": "FAIL", "dunmoor-929": "INCONCLUSIVE",
        "cloverby-907": "IDENTIFIED", "watered-alderlea-908": "UNKNOWN",
        "alderlea-911": "GENUINE", "alderlea-water15-912": "ADULTERATED", "fernhill-913": "UNKNOWN",
        "cloverby-909": "PASS", "brookvale-910": "FAIL",
        "arden-901": "GENUINE", "corran-902": "MISMATCH", "tanker-903": "UNKNOWN",
        "ethanol-12.5": "OK", "sweetened-ethanol-20": "UNKNOWN", "ethanol-70": "UNKNOWN",
    }  # fmt: skip
    assert {sample: lines[sample].split()[1] for sample in expected} == expected
    assert all("[simulated]" in lines[sample] for sample in expected)
    answers = output.split("alderlea-901")[1].splitlines()[1:4]
    assert [line.split()[:2] for line in answers] == [
        ["label", "GENUINE"],
        ["fat", "PASS"],
        ["protein", "OK"],
    ]
    assert "not empty" in nirfield("demo", "--folder", "demo", code=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_real_drinks_replayed_over_a_terminal_get_the_verdicts_of_the_table(data, tmp_path):
    source = data / "drinks" / "nirscan.csv"
    (table,) = load_tables(source)
    ids, labels = np.array(table.columns["sample"]), np.array(table.columns["label"])
    third_portion = np.char.endswith(ids, "-3")
    model = train(select(table, ~third_portion & (labels != "water")), "label", method="finlda-knn").model
    first_triplicate = np.array(table.columns["replicate"], int) <= 3
    expected = predict(model, select(table, third_portion & first_triplicate), claim="coconut")
    assert {"mismatch", "unknown"} <= set(expected.status)

    rig = build_rig(Address("sim", "nir-m-r2", {"replay": str(source)}), real_time=False)
    with (
        serve(rig) as port,
        connect(f"nirscan:{port}", real_time=False) as device,
        Project(tmp_path / "p.db", create=True) as project,
    ):
        bench = Bench(project, device)
        bench.warm_up.skip()
        for result in expected:
            check = FieldCheck(bench, result.sample, model, model_name="drinks", claim="coconut")
            run_unattended(check)
            assert (check.result.status, check.result.nearest) == (result.status, result.nearest)
        assert len(project.results.all()) == 16
