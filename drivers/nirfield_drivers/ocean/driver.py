"""The NIRQuest as a `Spectrometer`. It returns counts, so references and absorbance are the host's work."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from nirfield_drivers.clock import Clock
from nirfield_drivers.errors import DriverError, ScanCancelled, ScanFailed
from nirfield_drivers.ocean.codec import Command, Model
from nirfield_drivers.ocean.exposure import FRAMES, Exposure, well_exposed
from nirfield_drivers.ocean.link import Link
from nirfield_drivers.ocean.memory import FULL_SCALE, SLOTS, Cooling, Memory
from nirfield_drivers.spectrometer import (
    ReferenceStep,
    ScanRequest,
    Spectrometer,
    Status,
    Traits,
    own_reference,
    own_trigger,
)
from nirfield_drivers.spectrum import Floats, Identity, Reference, Spectrum

SETTLE_S = 0.1
FREE_RUNNING = 0
COOLER_TOLERANCE_C = 1.0
#: A signal under so many standard errors of the dark is no light.
DETECTION_LIMIT = 5
#: A reference has light if its brightest tenth of pixels stands so far above the dark.
LEAST_REFERENCE_COUNTS = 0.02 * FULL_SCALE


class NirQuest(Spectrometer):
    traits = Traits(
        # White comes first, because the dark needs the integration time that was found on it.
        reference_steps=("white", "dark"),
        takes_cuvettes=True,
        warm_up_s=30 * 60,
        reference_lifetime_s=30 * 60,
        reference_drift_c=0.5,
        absorbance_ceiling=2.5,
        cools_when_closed=True,
    )

    def __init__(self, link: Link, model: Model, clock: Clock) -> None:
        self._link = link
        self._pixels = model.pixels
        self._clock = clock
        self._send_and_settle(Command.INITIALISE)
        self.memory = Memory.from_slots({slot: link.slot(slot) for slot in SLOTS}, model.pixels)
        self.identity = Identity(model.name, self.memory.serial)
        self.configuration = f"{model.pixels} pixels"
        link.send(Command.SET_TRIGGER, FREE_RUNNING)
        if self.memory.cooling:
            self._start_cooling(self.memory.cooling)
        link.send(Command.SET_LAMP, True)

    def status(self) -> Status:
        temperature_c, cooling = self._link.temperature_c(), self.memory.cooling
        if cooling and cooling.cooler_on:
            set_point_c = cooling.set_point_tenths_c / 10
            if abs(temperature_c - set_point_c) > COOLER_TOLERANCE_C:
                problem = (
                    f"The detector is at {temperature_c:g} C, not {set_point_c:g} C. "
                    "Let it cool, and check its power supply if it does not."
                )
                return Status(temperature_c=temperature_c, problems=(problem,))
        return Status(temperature_c=temperature_c)

    def take_reference(self, step: ReferenceStep, mode: str, so_far: Reference | None) -> Reference:
        if step == "white":
            return self._take_white(mode)
        return self._add_dark(own_reference(self, so_far, mode))

    def factory_reference(self) -> Reference:
        raise DriverError("A NIRQuest stores no reference. Take one with the empty cuvette.")

    def start(self, request: ScanRequest) -> None:
        """The detector runs freely, so there is nothing to start."""
        own_trigger(self, request.trigger)

    def collect(self, request: ScanRequest) -> Spectrum:
        reference = own_reference(self, request.reference, request.mode)
        if reference.dark_counts is None:
            raise DriverError("The reference lacks its dark scan. Take the reference again.")
        counts = self._expose(int(reference.settings["integration_ms"]), request.cancelled).counts
        working = np.maximum(reference.counts, reference.dark_counts) < FULL_SCALE
        floor = max(1.0, DETECTION_LIMIT * float(reference.settings["dark_noise_counts"]))

        def light(reading: Floats, dark: Floats = reference.dark_counts) -> Floats:
            signal = self.memory.signal(reading, dark)
            return np.where(working & (signal > floor), signal, np.nan)

        return Spectrum(
            wavelengths_nm=self.memory.wavelengths_nm,
            absorbance=np.log10(light(reference.counts) / light(counts)),
            instrument=self.identity,
            configuration=self.configuration,
            reference_kind=reference.kind,
            taken_at=self._clock.now(),
            counts=counts,
            overexposed=bool((counts[working] == FULL_SCALE).any()),
            temperature_c=self._link.temperature_c(),
            settings={**reference.settings, "linearised": bool(self.memory.linearity)},
        )

    def close(self) -> None:
        """The cooler runs on, so that the next program finds the detector cold."""
        with suppress(DriverError):
            self._link.send(Command.SET_LAMP, False)
        self._link.close()

    def _send_and_settle(self, command: Command, *arguments: int) -> None:
        self._link.send(command, *arguments)
        self._clock.sleep(SETTLE_S)

    def _start_cooling(self, cooling: Cooling) -> None:
        # Whatever the unit stores for its fan: a cooler without one overheats the detector.
        self._send_and_settle(Command.SET_FAN, True)
        self._send_and_settle(Command.SET_COOLER_TENTHS_C, cooling.set_point_tenths_c)
        self._send_and_settle(Command.SET_COOLER, cooling.cooler_on)

    def _expose(self, integration_ms: int, cancelled: Callable[[], bool] = lambda: False) -> Exposure:
        stream = self._link.frames(self._pixels, integration_ms)
        frames = []
        for _ in range(FRAMES):
            if cancelled():
                raise ScanCancelled("The scan was stopped.")
            frames.append(next(stream))
        return Exposure.of(frames, integration_ms, self.memory)

    def _take_white(self, mode: str) -> Reference:
        white = well_exposed(self._expose)
        return Reference(
            kind="white",
            instrument=self.identity,
            configuration=self.configuration,
            mode=mode,
            taken_at=self._clock.now(),
            counts=white.counts,
            temperature_c=self._link.temperature_c(),
            settings={"integration_ms": white.integration_ms, "frames": FRAMES},
        )

    def _add_dark(self, white: Reference) -> Reference:
        dark = self._expose(int(white.settings["integration_ms"]))
        if np.quantile(white.counts - dark.counts, 0.9) < LEAST_REFERENCE_COUNTS:
            raise ScanFailed(
                "The reference is no brighter than the dark. Check that the lamp is on and the fibres are "
                "connected, and block the beam for the dark scan only."
            )
        settings = {**white.settings, "dark_noise_counts": round(dark.noise_counts, 2)}
        return replace(white, dark_counts=dark.counts, settings=settings)
