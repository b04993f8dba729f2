import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nirfield_drivers.errors import DriverError, ProtocolError
from nirfield_drivers.ocean import codec
from nirfield_drivers.ocean.codec import Command
from nirfield_drivers.ocean.memory import FULL_SCALE, SLOTS, Cooling, Memory

BLANK = b"\xff" * 15


def memory(**slots):
    texts = {0: b"NQ51A0001", 1: b"900", 2: b"3.0", 3: b"-1e-3", 4: b"1.0e-007"}
    texts |= {int(name.removeprefix("slot")): text for name, text in slots.items()}
    return dict.fromkeys(SLOTS, BLANK) | {n: (text + b"\0junk" + BLANK)[:15] for n, text in texts.items()}


@pytest.mark.parametrize(
    ("command", "arguments", "frame"),
    [
        (Command.INITIALISE, (), "01"),
        (Command.SET_INTEGRATION_MS, (25,), "02 19 00 00 00"),
        (Command.SET_INTEGRATION_MS, (1_600_000,), "02 00 6a 18 00"),
        (Command.SET_LAMP, (True,), "03 01 00"),
        (Command.READ_SLOT, (17,), "05 11"),
        (Command.TAKE_FRAME, (), "09"),
        (Command.SET_TRIGGER, (0,), "0a 00 00"),
        (Command.SET_FAN, (True,), "70 01 00"),
        (Command.SET_COOLER, (False,), "71 00 00"),
        (Command.READ_TEMPERATURE, (), "72"),
        (Command.SET_COOLER_TENTHS_C, (-200,), "73 38 ff"),
    ],
)
def test_commands(command, arguments, frame):
    assert codec.encode(command, *arguments).hex(" ") == frame


@pytest.mark.parametrize("opcode", [0x06, 0x07, 0x6E])
def test_what_would_overwrite_the_calibration_cannot_be_encoded(opcode):
    with pytest.raises(KeyError):
        codec.encode(opcode)


@pytest.mark.parametrize("milliseconds", [0, 1_600_001])
def test_a_time_that_the_unit_would_ignore_is_refused(milliseconds):
    with pytest.raises(ValueError, match="cannot integrate"):
        codec.encode(Command.SET_INTEGRATION_MS, milliseconds)


def test_replies():
    assert codec.decode_temperature_c(bytes.fromhex("38 ff")) == -20
    assert codec.decode_frame(bytes.fromhex("0080 3492 0000 ff7f 69"), 4).tolist() == [
        0,
        0x1234,
        32768,
        65535,
    ]
    assert codec.decode_slot(b"\x05\x02" + BLANK, 2) == BLANK
    with pytest.raises(ProtocolError, match="began with 05 03"):
        codec.decode_slot(b"\x05\x03" + BLANK, 2)


@given(st.lists(st.integers(0, 65535), min_size=1, max_size=512), st.binary(min_size=1, max_size=4))
def test_a_frame_decodes_whole_and_in_no_other_form(counts, extra):
    frame = b"".join(((count + 32768) % 65536).to_bytes(2, "little") for count in counts) + b"\x69"
    assert codec.decode_frame(frame, len(counts)).tolist() == counts
    for damaged in (frame[len(extra) :], frame + extra, extra + frame, frame[:-1] + b"\x68"):
        with pytest.raises(ProtocolError):
            codec.decode_frame(damaged, len(counts))


@given(st.binary(max_size=20))
def test_any_reply_is_decoded_or_refused(reply):
    with suppress(ProtocolError):
        assert codec.decode_slot(reply, 0) == reply[-15:]
    with suppress(ProtocolError):
        assert (round(10 * codec.decode_temperature_c(reply)),) == struct.unpack("<h", reply)


@given(st.sampled_from(SLOTS), st.binary(max_size=15) | st.floats().map(lambda x: b"%g" % x))
def test_any_slot_gives_a_sound_calibration_or_a_refusal(slot, content):
    slots = memory(**{"slot6": b"1", "slot7": b"-1e-7", "slot14": b"1", f"slot{slot}": content})
    with suppress(DriverError):
        calibration = Memory.from_slots(slots, 256)
        assert (np.diff(calibration.wavelengths_nm) > 0).all()
        assert 0 < calibration.saturation_counts <= FULL_SCALE
        assert calibration.serial.isprintable()


def test_wavelengths_count_pixels_from_zero_and_a_slot_may_be_full():
    calibration = Memory.from_slots(memory(slot1=b"900.00000000000"), 256)
    assert calibration.serial == "NQ51A0001"
    assert calibration.wavelengths_nm[[0, 100]] == pytest.approx([900, 900 + 300 - 10 + 0.1])


def test_blank_memory_means_no_correction_and_no_cooler_defaults():
    calibration = Memory.from_slots(memory(), 256)
    assert calibration.cooling is None
    assert calibration.signal(calibration.scaled(np.array([64000.0])), np.array([1000.0])) == [63000]


def test_counts_are_scaled_clipped_and_linearised():
    detector = bytes.fromhex("01 00 38ff 00fa0000")
    calibration = Memory.from_slots(
        memory(slot6=b"0.9", slot7=b"1e-5", slot8=b"7", slot14=b"1", slot17=detector), 256
    )
    assert calibration.cooling == Cooling(cooler_on=True, set_point_tenths_c=-200)
    assert calibration.scaled(np.array([32000.0, 64000, 65000])).tolist() == [32767.5, 65535, 65535]
    assert calibration.signal(np.array([31000.0]), np.array([1000.0])) == pytest.approx([30000 / 1.2])


@pytest.mark.parametrize(
    ("slots", "subject"),
    [
        ({"slot2": BLANK}, "wavelength"),
        ({"slot2": b"-3"}, "wavelength"),
        ({"slot6": b"1", "slot14": b"1"}, "non-linearity"),
    ],
)
def test_a_damaged_calibration_is_refused_by_name(slots, subject):
    with pytest.raises(DriverError, match=f"no usable {subject} calibration"):
        Memory.from_slots(memory(**slots), 256)
