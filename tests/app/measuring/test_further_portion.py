"""`scan` after an inconclusive check."""

import json
from pathlib import Path

import pytest

from nirfield import Project, combine, connect, train
from nirfield.measuring import Bench, Study, run_unattended
from nirfield_simulators.scenarios import SCENARIOS

#: Its fat is 3.01 %.
AT_THE_LIMIT = "dunmoor-929"


@pytest.fixture(scope="module")
def fat_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fat")
    with Project(folder / "p.db", create=True) as project, connect("sim:nir-m-r2", real_time=False) as unit:
        bench = Bench(project, unit)
        for sample in SCENARIOS["milk"].study(30):
            run_unattended(Study(bench, sample.id, label=sample.label))
            project.samples.correct(sample.id, "fat", str(sample.values["fat"]))
    train(folder / "p.db", "fat", method="pls", limits=(3, None)).model.save(folder / "fat.nirmodel")
    return folder / "fat.nirmodel"


@pytest.fixture
def scan(nirfield, fat_model):
    def run(*arguments, code=4, typed=None):
        fixed = ("--device", "sim:nir-m-r2", "--model", fat_model, "--skip-warm-up", "--json")
        done = nirfield("scan", *arguments, *fixed, code=code, typed=typed)
        return [(each["sample"], each["final"]) for each in json.loads(done.stdout or "[]")], done.stderr

    return run


def test_an_operator_is_asked_for_one_further_portion_and_no_more(scan):
    results, said = scan(AT_THE_LIMIT, typed="\n" * 9)
    assert results == [(AT_THE_LIMIT, True)]
    assert said.count(f"Load a further portion of {AT_THE_LIMIT}") == 1
    assert "which is final" in scan(AT_THE_LIMIT, "--yes", code=1)[1]


@pytest.mark.parametrize("answer", ["s\n", "q\n", ""])
def test_without_the_further_portion_the_first_verdict_stands(scan, answer):
    results, said = scan(AT_THE_LIMIT, typed="\n\n" + answer)
    assert results == [(AT_THE_LIMIT, False)]
    assert "run this command again" in said
    assert scan(AT_THE_LIMIT, "--yes")[0] == [(AT_THE_LIMIT, True)]


@pytest.mark.parametrize("unattended", [False, True])
def test_in_a_list_only_an_operator_loads_a_further_portion(nirfield, scan, unattended):
    Path("list.csv").write_text(f"sample\n{AT_THE_LIMIT}\nalderlea-902\n")
    nirfield("import", "list.csv")
    results, _ = scan("--yes") if unattended else scan(typed="\n" * 9)
    assert results == [(AT_THE_LIMIT, not unattended), ("alderlea-902", False)]
    if unattended:
        assert scan("--yes")[0] == [(AT_THE_LIMIT, True)]


@pytest.fixture
def brand_and_fat(tmp_path, fat_model):
    brand = train(fat_model.with_name("p.db"), "label", method="finlda-knn").model
    combine([brand, fat_model]).save(tmp_path / "both.nirmodel")
    return ("--device", "sim:nir-m-r2", "--model", "both.nirmodel", "--yes", "--json")


@pytest.mark.parametrize(("claim", "code", "asked"), [("dunmoor", 4, 1), ("alderlea", 3, 0)])
def test_a_further_portion_is_asked_for_only_if_no_head_has_failed_the_sample(
    nirfield, brand_and_fat, claim, code, asked
):
    printed = nirfield("scan", AT_THE_LIMIT, "--claim", claim, *brand_and_fat, code=code).stdout
    assert json.loads(printed)[1]["status"] == "inconclusive"
    assert printed.count("Measure one further portion") == asked


def test_a_claim_that_the_model_does_not_know_awaits_no_portion(nirfield, brand_and_fat):
    Path("list.csv").write_text(f"sample,claim\n{AT_THE_LIMIT},acme\n")
    nirfield("import", "list.csv")
    for _ in range(3):
        done = nirfield("scan", *brand_and_fat, code=4)
        assert "Correct the claim" in done.stdout
        assert "portion" not in done.stdout + done.stderr
