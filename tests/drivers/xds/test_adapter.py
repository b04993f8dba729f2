import os
import shutil
from collections import deque
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from nirfield_drivers.addresses import open_spectrometer
from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ConnectionLost, DriverError, NameContradiction, ScanFailed
from nirfield_drivers.formats import read
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_drivers.xds.adapter import Setup, XdsAdapter
from nirfield_simulators.xds.da import encode_record

NM = np.arange(1100.0, 2500, 100)
HEADER = "sample," + ",".join(f"{nm:g}" for nm in NM) + "\n"
REAL_RECORD_BYTES = 17024


def da(name, level):
    return encode_record(1, name, datetime(2024, 5, 1, tzinfo=UTC), NM, np.full(len(NM), level))


def row(name, level):
    return name + f",{level:.6f}" * len(NM) + "\n"


class Lab(VirtualClock):
    """An export folder in which planned writes happen while the adapter waits."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.planned = folder, deque()

    def open(self, **setup):
        self.adapter = XdsAdapter(self.folder, Setup(wait_s=60, **setup), self)
        return self

    def write(self, name, data):
        with (self.folder / name).open("ab") as file:
            file.write(data if isinstance(data, bytes) else data.encode())

    def later(self, name, data, after_s=1):
        self.planned.append((self.monotonic() + after_s, name, data))

    def sleep(self, seconds):
        super().sleep(seconds)
        while self.planned and self.planned[0][0] <= self.monotonic():
            self.write(*self.planned.popleft()[1:])

    def scan(self, sample, mode="1mm", **request):
        return self.adapter.scan(ScanRequest(sample=sample, mode=mode, **request))

    def level(self, *arguments, **request):
        return round(self.scan(*arguments, **request).absorbance[-1], 4)

    def expect_nothing(self):
        with pytest.raises(ScanFailed, match="No scan reached"):
            self.scan("a")


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "exports").mkdir()
    return Lab(tmp_path / "exports")


def test_a_real_file_that_grows_by_a_record(lab, data):
    real = data / "formats/foss/xsComp_first20.da"
    (table,), content = read(real), real.read_bytes()
    lab.write("run.da", content[: 2 * REAL_RECORD_BYTES])
    lab.open()
    for index in range(2, 20):
        lab.later("run.da", content[index * REAL_RECORD_BYTES : (index + 1) * REAL_RECORD_BYTES])
        spectrum = lab.scan(table.columns["sample"][index])
        assert np.array_equal(spectrum.absorbance, table.values[index])
    assert spectrum.wavelengths_nm[[0, -1]].tolist() == [400, 2499.5]
    assert not spectrum.instrument.simulated


@pytest.mark.parametrize("name", ["VALK10.NIR", "CALK10.CAL"])
def test_a_real_winisi_file_is_served_in_order(lab, data, name):
    (table,) = read(data / "formats/foss" / name)
    lab.open().later(name, (data / "formats/foss" / name).read_bytes())
    for sample, values in zip(table.columns["sample"][:5], table.values, strict=False):
        assert np.array_equal(lab.scan(sample).absorbance, values)


def test_what_was_there_before_is_never_served(lab):
    lab.write("old.da", da("a", 0.1))
    lab.write("notes.txt", "calibrated on Monday")
    lab.open()
    os.utime(lab.folder / "old.da", (1, 1))
    lab.later("~$lock.csv", "x")
    lab.later("new.tmp", da("a", 0.2))
    lab.expect_nothing()
    shutil.copy(lab.folder / "old.da", lab.folder / "copy.da")
    with pytest.raises(ScanFailed, match="exported before"):
        lab.scan("a")
    lab.later("all.da", da("a", 0.1) + da("a", 0.3))
    assert lab.level("a") == 0.3


def test_a_file_half_written_at_the_start_is_old(lab):
    lab.write("run.da", da("a", 0.1) + da("a", 0.2)[:150])
    lab.open().later("run.da", da("a", 0.2)[150:])
    with pytest.raises(ScanFailed, match="incomplete at the start"):
        lab.scan("a")
    lab.later("run.da", da("a", 0.3))
    assert lab.level("a") == 0.3


@pytest.mark.parametrize("cut", [0, 50, 128, 150, 255])
def test_a_half_written_record_is_waited_for(lab, cut):
    lab.open().later("run.da", da("a", 0.5)[:cut])
    lab.later("run.da", da("a", 0.5)[cut:], after_s=8)
    assert lab.level("a") == 0.5


def test_a_text_file_is_not_read_between_two_writes(lab):
    lab.open().later("run.csv", HEADER + row("a", 0.25)[:-6])
    lab.later("run.csv", row("a", 0.25)[-6:], after_s=1.75)
    assert lab.level("a") == 0.25


def test_a_table_that_was_empty_at_the_start_grows_by_rows(lab):
    lab.write("run.csv", "")
    lab.open().later("run.csv", HEADER)
    for level in (0.1, 0.2):
        lab.later("run.csv", row("a", level))
        assert lab.level("a") == level


def test_a_file_that_is_replaced_each_time(lab):
    lab.open()
    for level in (0.1, 0.2):
        (lab.folder / "last.da").write_bytes(da("a", level))
        assert lab.level("a") == level


def test_a_damaged_file_is_named_once(lab):
    lab.open().later("bad.da", da("a", 0.1)[:200])
    with pytest.raises(ScanFailed, match=r"bad\.da: It is cut short"):
        lab.scan("a")
    lab.later("good.da", da("a", 0.2), after_s=30)
    assert lab.level("a") == 0.2


def test_one_scan_in_two_formats_counts_once(lab):
    lab.open().later("a.da", da("a", 0.1234567))
    lab.later("a.csv", HEADER + row("a", 0.1234567))
    assert lab.level("a") == 0.1235
    lab.expect_nothing()


def test_other_wavelengths_are_refused(lab):
    lab.open().later("a.da", da("a", 0.1))
    lab.scan("a")
    lab.later("b.csv", HEADER.replace("1100", "1000") + row("a", 0.2))
    with pytest.raises(ScanFailed, match="wavelengths differ"):
        lab.scan("a")


def test_transmittance_against_wavenumbers_is_converted(lab):
    lines = "".join(f"{1e7 / nm},{100 * 10 ** (-nm / 1000)}\n" for nm in NM)
    lab.open().later("a.csv", "Wavenumber (cm-1),Transmittance (%)\n" + lines)
    spectrum = lab.scan("a")
    assert spectrum.wavelengths_nm == pytest.approx(NM)
    assert spectrum.absorbance == pytest.approx(NM / 1000)


def test_simulated_spectra_do_not_become_real(lab):
    lab.open().later("a.csv", "simulated," + HEADER + "yes," + row("a", 0.1))
    with pytest.raises(ScanFailed, match="simulated"):
        lab.scan("a")


@pytest.mark.parametrize(("answer", "level"), [("accept", 0.1), ("skip", 0.2)])
def test_a_contradicting_name_waits_for_a_decision(lab, answer, level):
    lab.open().later("run.da", da("b", 0.1) + da("a", 0.2))
    for _ in range(2):
        with pytest.raises(NameContradiction, match=r"'b' in run\.da is not named for a in 1mm"):
            lab.scan("a")
    assert lab.level("a", misnamed=answer) == level


def test_a_decision_covers_one_record(lab):
    lab.open().later("run.da", da("b", 0.1) + da("c", 0.2))
    for answer in ("accept", "skip"):
        with pytest.raises(NameContradiction):
            lab.scan("a", misnamed=answer)


def test_scans_made_ahead_are_served_in_order(lab):
    lab.open().later("run.da", da("a", 0.1) + da("a", 0.2) + da("b", 0.3))
    assert [lab.level(sample) for sample in "aab"] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(("sample", "mode"), [("belwell-002", "1mm"), ("belwell-001", "4mm")])
def test_a_surplus_scan_does_not_slide_to_the_next_triplicate(lab, sample, mode):
    lab.open().later("run.da", da("belwell-001", 0.1))
    lab.scan("belwell-001")
    lab.write("run.da", da("belwell-001", 0.2))
    with pytest.raises(NameContradiction, match="may be of belwell-001 in 1mm"):
        lab.scan(sample, mode)


def test_names_can_be_ignored(lab):
    lab.open(check_names=False).later("run.da", da("1-MQ0008", 0.1))
    assert lab.level("a") == 0.1


def test_a_folder_that_goes_is_a_lost_connection(lab):
    lab.open().folder.rmdir()
    with pytest.raises(ConnectionLost, match="cannot be read"):
        lab.adapter.status()


def test_the_address(lab):
    assert open_spectrometer(f"xds:{lab.folder}?serial=3010-1&names=ignore").identity.name == "XDS 3010-1"
    with pytest.raises(DriverError, match="Check its name"):
        open_spectrometer(f"xds:{lab.folder / 'absent'}")


def test_an_export_that_windows_holds_locked_is_waited_for(lab, monkeypatch):
    def opened_when_free(path, *arguments, **options):
        if arguments != ("ab",) and lab.monotonic() < 100:
            raise PermissionError(13, "Permission denied", str(path))
        return opened(path, *arguments, **options)

    opened = Path.open
    monkeypatch.setattr(Path, "open", opened_when_free)
    lab.open().later("a.da", da("w1", 0.5))
    with pytest.raises(ScanFailed, match=r"a\.da .* is locked by another program"):
        lab.scan("w1")
    assert lab.level("w1") == 0.5
