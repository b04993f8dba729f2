"""python-seabreeze reads the same simulated unit, which shows a misreading that ours would share.

Its device listing is never called: that resets every Ocean device and probes the network.
"""

from contextlib import closing

import numpy as np
import pytest
import seabreeze
from seabreeze.pyseabreeze.devices import SeaBreezeDevice
from seabreeze.pyseabreeze.transport import USBTransportHandle
from seabreeze.spectrometers import Spectrometer

from nirfield_drivers.ocean.link import Link
from nirfield_drivers.ocean.transport import BulkPort, find_devices

seabreeze.use("pyseabreeze", force=False)


def open_peer(bench):
    return closing(Spectrometer(SeaBreezeDevice(USBTransportHandle(find_devices(bench.backend)[0]))))


@pytest.mark.parametrize("pixels", [256, 512])
def test_wavelengths_and_counts_are_equal(new_bench, pixels):
    ours, theirs = (new_bench("unit=7&seed=3", pixels) for _ in range(2))
    for bench in (ours, theirs):
        bench.rig.stage.load("ethanol-20", "1mm")
    with closing(ours.open()) as unit, open_peer(theirs) as peer:
        assert (peer.model, peer.serial_number) == (unit.identity.model.upper(), unit.identity.serial)
        np.testing.assert_allclose(peer.wavelengths(), unit.memory.wavelengths_nm, rtol=1e-14)
        peer.integration_time_micros(25_000)
        _stale, *their_counts = (peer.intensities() for _ in range(4))
    with closing(Link(BulkPort(find_devices(ours.backend)[0]))) as link:
        for expected, frame in zip(their_counts, link.frames(pixels, 25), strict=False):
            assert expected.min() < 10_000 < 32_768 < expected.max()
            np.testing.assert_allclose(unit.memory.scaled(frame.astype(float)), expected, rtol=1e-14)


def test_a_whole_scan_has_the_counts_that_the_peer_reads_from_the_same_unit(bench):
    spectrum = bench.ready().scan()
    bench.unit.close()
    with open_peer(bench) as peer:
        peer.integration_time_micros(1000 * spectrum.settings["integration_ms"])
        _stale, *frames = (peer.intensities() for _ in range(13))
    np.testing.assert_allclose(spectrum.counts, np.mean(frames, axis=0), rtol=0.002, atol=15)


def test_the_cooler_obeys_the_peer_and_both_read_one_temperature(bench):
    with open_peer(bench) as peer:
        peer.f.thermo_electric.set_temperature_setpoint_degrees_celsius(-12.5)
        bench.rig.clock.sleep(600)
        assert peer.f.thermo_electric.read_temperature_degrees_celsius() == -12.5
    with closing(Link(BulkPort(find_devices(bench.backend)[0]))) as link:
        assert link.temperature_c() == -12.5
