import numpy as np
import pytest

from nirfield.errors import NirfieldError
from nirfield.measuring import Study, run_unattended
from nirfield_simulators.xds.da import encode_record

NM = np.arange(1100.0, 1300.0, 2.0)


@pytest.fixture
def bench(tmp_path, open_bench):
    """The real adapter, to which a record named for another sample has come, and then three named for w1."""
    (folder := tmp_path / "exports").mkdir()
    bench = open_bench(f"xds:{folder}")
    records = [
        encode_record(number, name, bench.connection.clock.now(), NM, np.sin(NM / 50) + 1 + 1e-4 * number)
        for number, name in enumerate(["w2", "w1", "w1", "w1"])
    ]
    (folder / "day.da").write_bytes(b"".join(records))
    return bench


@pytest.mark.parametrize(("answer", "first"), [("keep", "w2"), ("skip", "w1")])
def test_a_record_named_for_another_sample_stops_and_asks(bench, project, advance, answer, first):
    run = Study(bench, "w1", modes=["1mm"])
    assert "'w2'" in advance(run, "name").text
    assert run.step("go") is None
    run.next()
    run.step(answer)
    advance(run)
    assert [scan.settings["record"] for scan in project.scans.of_sample("w1")] == [first, "w1", "w1"]


def test_nobody_there_settles_no_name(bench, project):
    with pytest.raises(NirfieldError, match="Somebody has to settle"):
        run_unattended(Study(bench, "w1", modes=["1mm"]))
    assert project.scans.count() == 0
