import numpy as np
import pytest

from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ConnectionLost, DriverError, ScanFailed
from nirfield_drivers.ocean.codec import MODELS
from nirfield_drivers.ocean.driver import NirQuest
from nirfield_drivers.ocean.exposure import Exposure
from nirfield_drivers.ocean.link import Link
from nirfield_drivers.trace import ReplayPort, Trace
from nirfield_simulators.optics.cell import empty_cell


def error_au(bench, spectrum):
    """The worst departure from what is on the stage, where there is light enough."""
    truth = -np.log10(bench.rig.stage.expose(spectrum.wavelengths_nm) / empty_cell("1mm"))
    return np.abs(spectrum.absorbance - truth)[truth < 0.5].max()


@pytest.mark.parametrize(("pixels", "packet_bytes"), [(512, 512), (512, 64), (256, 512), (256, 64)])
def test_absorbance_is_that_of_the_sample_just_loaded(new_bench, pixels, packet_bytes):
    bench = new_bench(pixels=pixels, packet_bytes=packet_bytes).ready()
    assert bench.unit.identity.name == f"NIRQuest{pixels} SIMNQ0001"
    for sample in ("ethanol-5", "ethanol-95"):
        assert error_au(bench, bench.scan(sample)) < 0.002


def test_without_the_non_linearity_it_would_be_wrong(bench):
    del bench.device.memory[14]
    spectrum = bench.ready().scan()
    assert not spectrum.settings["linearised"]
    assert error_au(bench, spectrum) > 0.003


def test_where_no_light_is_left_there_is_no_number(bench):
    spectrum = bench.ready("10mm").scan("ethanol-0", "10mm")
    nm = spectrum.wavelengths_nm
    assert np.isnan(spectrum.absorbance[(nm > 1420) & (nm < 1500)]).all()
    assert np.isfinite(spectrum.absorbance[nm < 1370]).all()
    assert not spectrum.overexposed


@pytest.mark.parametrize("lamp", [0.02, 0.3, 1, 5, 20])
def test_the_integration_time_fills_the_detector_and_leaves_room(bench, lamp):
    bench.device.sensor.response *= lamp
    bench.device.sensor.dark_counts_per_ms /= 10
    bench.ready()
    assert 0.3 < bench.reference.counts.max() / 65535 < 0.82
    assert not bench.scan().overexposed


def test_each_cuvette_keeps_its_own_integration_time(bench):
    first = bench.ready().reference
    bench.device.sensor.response /= 2
    assert bench.take_reference("4mm").settings["integration_ms"] > 1.5 * first.settings["integration_ms"]
    with pytest.raises(DriverError, match=r"4mm, not for .*1mm"):
        bench.scan(mode="1mm")
    bench.device.sensor.response *= 2
    bench.reference = first
    assert error_au(bench, bench.scan()) < 0.002


def test_too_much_light_is_refused(bench):
    bench.device.sensor.response *= 100
    with pytest.raises(ScanFailed, match="Dim the lamp"):
        bench.ready()


@pytest.mark.parametrize("presented", [("dark", "dark"), ("white", "white"), ("dark", "white")])
def test_a_reference_without_contrast_is_refused(bench, presented):
    bench.open()
    with pytest.raises(ScanFailed, match="no brighter than the dark"):
        bench.take_reference(presented=presented)


def test_half_a_reference_is_refused(bench):
    bench.reference = bench.open().take_reference("white", "1mm", None)
    with pytest.raises(DriverError, match="lacks its dark"):
        bench.scan()


def test_a_hot_pixel_costs_that_pixel_alone(new_bench):
    sound, hot = new_bench().ready(), new_bench()
    hot.device.sensor.dark_counts_per_ms[40] = 1e5
    spectrum = hot.ready().scan()
    assert spectrum.settings["integration_ms"] == sound.reference.settings["integration_ms"]
    assert np.isnan(spectrum.absorbance[39:42]).tolist() == [False, True, False]
    assert not spectrum.overexposed


def test_the_noise_of_an_exposure_is_what_it_says(bench):
    frames = np.random.default_rng(0).normal(5000, 20, (12, 5000)).round().astype(np.uint16)
    exposure = Exposure.of(frames, 1, bench.open().memory)
    assert exposure.noise_counts == pytest.approx(exposure.counts.std(), rel=0.05)


def test_the_cooler_is_started_watched_and_left_running(bench):
    for command in (b"\x71\0\0", b"\x70\0\0", b"\x73\0\0"):
        bench.device.obey(command)
    bench.rig.clock.sleep(600)
    unit = bench.open()
    assert "not -20 C" in unit.status().problems[0]
    bench.rig.clock.sleep(600)
    assert (unit.status().temperature_c, unit.status().problems) == (-20, ())
    assert bench.device.lamp_line
    unit.close()
    assert (bench.device.cooler_on, bench.device.fan_on, bench.device.lamp_line) == (True, True, False)


@pytest.mark.parametrize("cooler", [0, 1])
def test_the_fan_runs_although_the_unit_stores_it_as_off(bench, cooler):
    bench.device.memory[17] = bytes([cooler, 0]) + bench.device.memory[17][2:]
    bench.device.obey(b"\x70\0\0")
    bench.open()
    assert (bench.device.cooler_on, bench.device.fan_on) == (cooler, True)


def test_no_set_point_is_made_up(bench):
    del bench.device.memory[17]
    bench.device.obey(b"\x71\0\0")
    bench.open()
    assert not bench.device.cooler_on


@pytest.mark.parametrize("fault", ["late", "split", "merged", "corrupt", "missing"])
def test_a_fault_at_any_reply_of_a_scan_changes_nothing(new_bench, fault):
    for reply in range(15):
        bench = new_bench(f"seed={reply}").ready()
        bench.rig.faults.force(fault, after=reply)
        for sample in ("ethanol-5", "ethanol-95"):
            spectrum = bench.scan(sample)
            assert error_au(bench, spectrum) < 0.002
            assert spectrum.temperature_c == -20
        assert bench.rig.faults.struck[fault] == 1


def test_faults_on_opening_never_change_the_calibration(new_bench):
    sound = new_bench().open().memory
    for seed in range(20):
        faults = "faults=late,split,merged,corrupt,missing,leftovers&fault_percent=60"
        found = new_bench(f"{faults}&seed={seed}").open().memory
        assert np.array_equal(found.wavelengths_nm, sound.wavelengths_nm)
        assert (found.serial, found.linearity, found.cooling) == (
            sound.serial,
            sound.linearity,
            sound.cooling,
        )


def test_glare_a_dead_lamp_and_a_pulled_plug_show(bench):
    faults = bench.ready().rig.faults
    faults.force("saturation")
    assert bench.scan().overexposed
    faults.force("dead-lamp")
    assert np.isnan(bench.scan().absorbance).all()
    faults.force("unplug", after=5)
    with pytest.raises(ConnectionLost, match="cable"):
        bench.scan()


def test_a_trace_replays(bench, tmp_path):
    trace = Trace(tmp_path / "trace")
    bench.open(trace)
    bench.rig.faults.force("missing", after=20)
    bench.take_reference()
    recorded = bench.scan()
    trace.close()
    port = ReplayPort((tmp_path / "trace").read_text())
    bench.unit = NirQuest(Link(port), MODELS[0x1026], VirtualClock())
    bench.take_reference()
    np.testing.assert_array_equal(bench.scan().absorbance, recorded.absorbance)
    assert not port.unplayed
