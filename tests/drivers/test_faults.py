"""A slice of benchmarks/faults.py, with faults three times as frequent."""

import sys

import pytest

from benchmarks.faults import ROUTES, Operator, resources, simulated


@pytest.mark.skipif(sys.platform == "win32", reason="counts handles in /dev/fd")
@pytest.mark.parametrize("name", ROUTES)
def test_every_scan_is_got_and_is_right_and_nothing_is_left_open(name):
    route = ROUTES[name]
    scans, before = route.scans // 40, resources()
    with simulated(route, "faults=all&fault_percent=15&seed=1") as simulation:
        operator = Operator(simulation, route)
        operator.measure(scans)
    assert (operator.tally.right, operator.tally.wrong, operator.tally.lost) == (scans, 0, 0)
    assert not operator.tally.hung
    assert operator.tally.faults.total() > scans / 2
    assert (resources() <= before)[1:].all()
