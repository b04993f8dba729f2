"""The driver against bytes written out from the specification, with no simulator in between."""

import numpy as np
import pytest

from nirfield_drivers.clock import VirtualClock
from nirfield_drivers.errors import ConnectionLost, ProtocolError
from nirfield_drivers.ocean.codec import Model
from nirfield_drivers.ocean.driver import NirQuest
from nirfield_drivers.ocean.link import Link
from nirfield_drivers.spectrometer import ScanRequest
from nirfield_drivers.trace import ReplayPort

SILENCE = ["<81", "<82"]
TEMPERATURE = ["> 72", "<81 38ff"] * 2
MEMORY = {
    "00": "4e513100",
    "01": "39303000",
    "02": "3300",
    "03": "3000",
    "04": "3000",
    **dict.fromkeys(["06", "07", "08", "09", "0a", "0b", "0c", "0d", "0e"], ""),
    "11": "010138ffffff0000",
}


def slot(number, content):
    return [f"> 05{number}", f"<81 05{number}{content:f<30}"]


def burst(milliseconds, pixel):
    stale = ["> 09", "<82 ff7f ff7f ff7f 69"]
    return [f"> 02 {milliseconds} 000000", *stale, *["> 09", f"<82 {pixel * 3} 69"] * 12]


def replay(*lines):
    return ReplayPort("\n".join(f"0 {line}" for line in lines))


def test_a_whole_session():
    port = replay(
        *[*SILENCE, "> 01"],
        *(line for number, content in MEMORY.items() for line in slot(number, content) * 2),
        *["> 0a0000", "> 700100", "> 7338ff", "> 710100", "> 030100"],
        *[*burst("0a", "20ce"), *burst("18", "6833"), *TEMPERATURE],
        *burst("18", "e883"),
        *[*burst("18", "2889"), *TEMPERATURE],
        "> 030000",
    )
    unit = NirQuest(Link(port), Model("NIRQuest", 3), VirtualClock())
    white = unit.take_reference("white", "1mm", None)
    reference = unit.take_reference("dark", "1mm", white)
    spectrum = unit.scan(ScanRequest(sample="a", mode="1mm", reference=reference))
    unit.close()
    assert not port.unplayed
    assert (unit.identity.serial, spectrum.temperature_c) == ("NQ1", -20)
    assert spectrum.wavelengths_nm.tolist() == [900, 903, 906]
    assert spectrum.absorbance == pytest.approx([np.log10((45928 - 1000) / (2344 - 1000))] * 3)


def test_a_reply_in_pieces_is_joined_and_one_out_of_step_is_asked_for_again():
    port = replay(
        *[*SILENCE, "> 0205000000", "> 09", "<82 008069"],
        *["> 09", "<82 690180", "<81", "<82 69", "<82"],
        *["> 09", "<82 02", "<82 8069", *SILENCE],
    )
    assert next(Link(port).frames(1, 5)).tolist() == [2]
    assert not port.unplayed


def test_a_slot_is_believed_once_two_readings_agree():
    port = replay(*SILENCE, *slot("01", "393800"), *slot("01", "393000"), *slot("01", "393000"))
    assert Link(port).slot(1).startswith(b"90\0")
    assert not port.unplayed


@pytest.mark.parametrize(("reply", "error"), [("<81", ConnectionLost), ("<81 38ff38ff", ProtocolError)])
def test_asking_ends(reply, error):
    with pytest.raises(error, match="plug them in again"):
        Link(replay(*SILENCE, *["> 72", reply, *SILENCE] * 4)).temperature_c()


def test_a_unit_that_never_falls_silent_is_refused():
    with pytest.raises(ProtocolError, match="keeps sending"):
        Link(replay(*["<81 00"] * 100))
