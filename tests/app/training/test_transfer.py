from dataclasses import replace

import numpy as np
import pytest

from nirfield import NirfieldError, Project, connect, load_tables, predict, train, transfer
from nirfield.data import select
from nirfield.measuring import Bench, Study, run_unattended
from nirfield_models.fitting.metrics import rmse
from nirfield_models.fitting.standardisation import piecewise_direct
from nirfield_simulators.scenarios import SCENARIOS

BRANDS = SCENARIOS["milk"].labels


@pytest.fixture(scope="module")
def on_unit(tmp_path_factory):
    def measure(unit, samples):
        path = tmp_path_factory.mktemp("unit") / "milk.db"
        with (
            Project(path, create=True) as project,
            connect(f"sim:nir-m-r2?unit={unit}", real_time=False) as device,
        ):
            bench = Bench(project, device)
            for sample in samples:
                run_unattended(Study(bench, sample, label=sample.split("-")[0]))
            return project.tables()

    return measure


def cartons(numbers):
    return [f"{brand}-{number}" for number in numbers for brand in BRANDS]


@pytest.fixture(scope="module")
def first_model(on_unit):
    return train(on_unit(1, cartons(range(12))), "label", method="finlda-knn").model


@pytest.mark.parametrize("unit", [2, 3])
def test_a_second_unit_never_fails_a_genuine_claim_and_works_after_a_transfer(first_model, on_unit, unit):
    genuine, fakes = on_unit(unit, cartons(range(100, 106))), on_unit(unit, SCENARIOS["milk"].counterfeits)
    for brand in BRANDS:
        own = [r.status for r in predict(first_model, genuine, claim=brand) if r.sample.startswith(brand)]
        assert set(own) <= {"ok", "not_transferred"}

    moved = transfer(first_model, on_unit(unit, cartons(range(200, 203))))
    assert moved.head().provenance["parent"] == first_model.checksum
    assert np.mean([r.label == r.sample.split("-")[0] for r in predict(moved, genuine)]) >= 0.85
    assert set(predict(moved, fakes).status) == {"unknown"}
    with pytest.raises(NirfieldError, match="Transfer its parent"):
        transfer(moved, genuine)


def test_wrong_labels_are_refused(first_model, on_unit):
    (table,) = on_unit(2, cartons(range(200, 203)))
    with pytest.raises(NirfieldError, match="No transfer makes the model work"):
        transfer(
            first_model, replace(table, columns=table.columns | {"label": sorted(table.columns["label"])})
        )


def test_the_same_instrument_needs_no_transfer(first_model, on_unit):
    with pytest.raises(NirfieldError, match="does not help"):
        transfer(first_model, on_unit(1, cartons(range(200, 203))))


def test_pds_undoes_a_shift_of_the_axis():
    axis, rng = np.arange(120.0), np.random.default_rng(0)
    amounts, centres = rng.uniform(size=(40, 6)), np.linspace(10, 110, 6)[:, None]
    original, new = (amounts @ np.exp(-(((axis + shift - centres) / 12) ** 2)) for shift in (0, 1.3))
    corrected = piecewise_direct(new[:20], original[:20], 5, 1e-3)(new[20:])
    assert rmse(corrected - original[20:]) < 0.05 * rmse(new[20:] - original[20:])


@pytest.mark.parametrize("paired", [False, True])
def test_real_corn_moves_from_m5_to_mp5(data, paired):
    m5, mp5 = load_tables([data / "corn" / "m5.csv", data / "corn" / "mp5.csv"])
    part = np.arange(80) % 4
    parent, native = (train(select(each, part > 0), "protein", method="pls").model for each in (m5, mp5))
    moved = transfer(parent, select(mp5, part == 1), [m5] if paired else [])
    unseen, known = select(mp5, part == 0), np.array(mp5.columns["protein"], float)[part == 0]
    assert set(predict(parent, unseen).status) == {"unknown"}
    assert np.mean(predict(moved, unseen).status == "ok") >= 0.85
    assert rmse(predict(moved, unseen).answers - known) < 1.5 * rmse(predict(native, unseen).answers - known)
