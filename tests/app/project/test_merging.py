import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from nirfield.errors import Contradiction, IdsInUse
from nirfield.project import InstrumentCheck


def row_counts(project):
    with closing(sqlite3.connect(project.path)) as sql:
        names = [name for (name,) in sql.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: sql.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}


@pytest.fixture
def field(inspector_of):
    """Something in every table."""
    inspector = inspector_of("field.db", "ann")
    project = inspector.project
    project.import_data(sheets=[{"sample": ["known"], "label": ["typo"]}])
    project.samples.correct("known", "label", "a", "misread")
    project.scans.exclude(inspector.scans("known", "study")[0].id, "bubble")
    control = inspector.scans("control", "control")[0]
    figures = {"noise": 1, "noise_limit": 0.1, "drift": None, "drift_limit": 1, "simulated": True}
    setup = {"instrument": control.instrument, "configuration": "", "sample": "control", "mode": ""}
    signature = {"operator": "ann", "time": inspector.reference.taken_at}
    project.journal.add_instrument_check(InstrumentCheck(**figures, **setup, **signature, scan_ids=(3, 4)))
    first = inspector.check("carton", "inconclusive", override="no spare")
    inspector.check("carton", fat="ok", first_portion=first)
    project.checks.confirm({2: "a"})
    return project


def test_a_project_comes_along_whole_and_only_once(inspector_of, field):
    office = inspector_of("office.db")
    office.check("earlier")
    before, theirs = row_counts(office.project), row_counts(field)
    assert all(theirs.values())
    outcome = office.project.import_data(projects=[field.path])
    expected = {name: before[name] + theirs[name] for name in theirs} | {"axes": 1}
    assert (row_counts(office.project), outcome.checks, outcome.scans) == (expected, 2, 8)

    first, further = office.project.checks.of_sample("carton")
    original = field.checks.get(2)
    state = original.instrument_state
    renumbered = replace(state, instrument_check=replace(state.instrument_check, scan_ids=(5, 6)))
    assert further == replace(
        original, id=3, first_portion=2, scan_ids=(7, 8, 9, 10), instrument_state=renumbered
    )
    assert first.instrument_state.override == "no spare"
    assert office.project.samples.history("known") == field.samples.history("known")
    for ours, own in zip(
        office.project.scans.of_sample("known"), field.scans.of_sample("known"), strict=True
    ):
        assert (ours.exclusion, ours.raw, ours.operator) == (own.exclusion, own.raw, "ann")
        np.testing.assert_array_equal(ours.values, own.values)

    assert office.project.import_data(projects=[field.path, office.project.path]).scans == 0
    assert row_counts(office.project) == expected


def test_a_correction_on_either_side_stands_and_a_contradiction_stops(project, field):
    def label_after_import(**options):
        project.import_data(projects=[field.path], **options)
        return project.samples.get("known").label

    project.import_data(sheets=[{"sample": ["known"], "label": ["a"]}])
    project.samples.correct("known", "label", "b")
    assert label_after_import() == "b"
    field.samples.correct("known", "label", "c")
    with pytest.raises(Contradiction, match="'b', not 'c'"):
        label_after_import()
    assert label_after_import(overwrite=True) == "c"
    field.samples.correct("known", "label", "d")
    assert label_after_import() == "d"


def test_two_studies_of_one_id_are_not_joined_unasked(inspector, project, field):
    inspector.scans("known", "study")
    with pytest.raises(IdsInUse, match="known"):
        project.import_data(projects=[field.path])
    assert project.import_data(projects=[field.path], same_id="separate").separated == ["known (2)"]
    assert project.import_data(projects=[field.path]).scans == 0


def test_an_imported_scan_does_not_hide_the_last_one_measured(inspector_of, project, inspector):
    own = inspector.scans("own")[-1]
    other = inspector_of("other.db")
    other.scans("theirs")
    project.import_data(projects=[other.project.path])
    assert project.scans.last(own.instrument, own.configuration).id == own.id
