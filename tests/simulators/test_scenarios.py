import numpy as np
import pytest

import nirfield
from nirfield_drivers.errors import DriverError
from nirfield_drivers.xds.adapter import XdsAdapter
from nirfield_models.voting.estimators import MovingWindowKNN, VotingKNN
from nirfield_simulators.scenarios import SCENARIOS, open_stage
from nirfield_simulators.studies import simulated_study

NM = np.arange(900.0, 1700, 4)


def held_out_accuracies(seed):
    """Of each cuvette's best window and then of the vote, on the last third of the samples."""
    tables = simulated_study("water", 486, seed=seed)
    labels, samples = (np.array(tables[0].columns[name]) for name in ("label", "sample"))
    modes = [t.values[:, t.values.max(axis=0) < XdsAdapter.traits.absorbance_ceiling] for t in tables]
    known = np.arange(len(labels)) < 2 * len(labels) // 3
    trials = [(MovingWindowKNN(step=8, norris=False), X) for X in modes]
    trials.append((VotingKNN([X.shape[1] for X in modes], step=8, norris=False), np.hstack(modes)))
    return [
        m.fit(X[known], labels[known], samples[known]).score(X[~known], labels[~known]) for m, X in trials
    ]


def test_no_cuvette_alone_tells_the_waters_apart_as_well_as_a_vote():
    *singles, vote = np.mean([held_out_accuracies(seed) for seed in range(2)], axis=0)
    print(f"\n1, 4, 10 mm: {np.round(singles, 2)}; vote: {vote:.2f}")
    assert 0.6 < min(singles) <= max(singles) < 0.92
    assert vote > max(singles) + 0.03


@pytest.mark.parametrize(
    ("scenario", "target", "method"),
    [("water", "label", "finlda-knn"), ("milk", "label", "finlda-knn"), ("ethanol", "ethanol", "pls")],
)
def test_a_gate_catches_the_counterfeits_and_passes_most_genuine_samples(scenario, target, method):
    family = SCENARIOS[scenario]
    modes, later = family.modes[:1], [sample.id for sample in family.study(120)[90:]]
    model = nirfield.train(simulated_study(scenario, 90, modes), target, method=method, effort="quick").model

    def results(ids):
        return nirfield.predict(model, simulated_study(scenario, ids, modes, seed=1))

    assert set(results(family.counterfeits).status) == {"unknown"}
    assert sum(result.modes[modes[0]]["distance"] <= 1 for result in results(later)) >= 24


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_study_is_seeded_marked_and_made_of_distinct_triplicates(scenario):
    first, again, other = (simulated_study(scenario, 30, seed=seed)[0] for seed in (0, 0, 1))
    assert np.array_equal(first.values, again.values)
    assert 0 < np.median(np.abs(first.values - other.values)) < 0.01
    assert set(first.columns["simulated"]) == {"yes"}
    assert first.columns["replicate"] == ["1", "2", "3"] * 30
    assert len(set(first.columns["sample"])) == 30


def test_an_id_decides_its_sample_before_a_label_does():
    milk = SCENARIOS["milk"]
    assert milk.sample("Dunmoor 7", looks_like="alderlea").label == "dunmoor"
    assert milk.sample("carton-1", looks_like="alderlea").label == "alderlea"
    assert len({milk.sample(f"carton-{n}", looks_like="my own brand").label for n in range(9)}) == 1
    assert milk.sample("watered-dunmoor-1").values["fat"] < 0.85 * milk.sample("dunmoor-1").values["fat"]
    assert SCENARIOS["ethanol"].sample("ethanol-12.5").values == {"ethanol": 12.5}


@pytest.mark.parametrize(
    "slip", [lambda s: s.present_empty(), lambda s: s.present_bubble(), lambda s: s.present_cuvette("4mm")]
)
def test_a_slip_spoils_one_scan(slip):
    stage = open_stage("water")
    stage.load("arden-1", "1mm")
    before = stage.expose(NM)
    slip(stage)
    assert np.abs(stage.expose(NM) - before).max() > 0.1
    assert np.abs(stage.expose(NM) - before).max() < 0.001


def test_an_unknown_scenario_is_refused_with_the_choices():
    with pytest.raises(DriverError, match="milk, water, ethanol"):
        open_stage("wine")


def test_a_milk_s_id_gives_its_level_of_water_or_urea():
    milk = SCENARIOS["milk"]
    assert milk.sample("alderlea-water100-1").values == {"fat": 0, "protein": 0}
    assert milk.sample("alderlea-water0-1").label == "alderlea"
    spiked = milk.sample("dunmoor-urea0.5-1")
    assert (spiked.label, min(spiked.liquid.solutes.values())) == ("urea-dunmoor", 0.005)
    fats = [milk.sample(f"alderlea-water12.5-{n}").values["fat"] for n in range(200)]
    assert np.mean(fats) == pytest.approx(0.875 * 3.6, abs=0.03)
