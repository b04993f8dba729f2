from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import pytest

from nirfield.instruments import connect
from nirfield.measuring import Bench
from nirfield.project import Project


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "p.db", create=True) as project:
        yield project


@pytest.fixture
def open_bench(project):
    with ExitStack() as stack:
        yield lambda address, **options: Bench(
            project, stack.enter_context(connect(address, real_time=False)), **options
        )


@pytest.fixture
def handheld(open_bench):
    return open_bench("sim:nir-m-r2")


@pytest.fixture
def grating(open_bench):
    return open_bench("sim:nirquest?scenario=water")


@pytest.fixture
def real():
    """A NIRQuest that the workflow takes for real, and the stage, which the test has to load itself."""
    with connect("sim:nirquest?scenario=water", real_time=False) as simulated:
        simulated.clock._start -= timedelta(days=7)  # A project dates nothing in the future.
        device = simulated.spectrometer
        device.identity = replace(device.identity, serial="NQ51A0001")
        stage, simulated.stage, simulated.switched_on = simulated.stage, None, None
        yield simulated, stage


@pytest.fixture
def advance():
    """Answers `go` up to the next prompt of one of `kinds`, or until `scans` more are stored."""

    def advance(run, *kinds, scans=None):
        for _ in range(1000):
            prompt = run.next()
            if prompt.kind in (*kinds, "done") or scans == 0:
                return prompt
            if run.step() and scans:
                scans -= 1
        pytest.fail(f"stuck at {prompt}")

    return advance
