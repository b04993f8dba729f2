"""The verdict on a class: the panel's vote, then every mode's gate for the class that it named."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nirfield_models.arrays import Floats
from nirfield_models.errors import ModelError
from nirfield_models.frozen.gate import Gate
from nirfield_models.frozen.inputs import ModeInput, Readings
from nirfield_models.frozen.panel import Panel, tally
from nirfield_models.frozen.part import Part
from nirfield_models.frozen.results import Judgement, sentence

#: This far outside the gate, a split vote is beside the point.
_FAR_OUT = 2.0


class Band(Part, tag="band"):
    """Where each class's calibration spectra lie in one mode, one class a row. No verdict depends on it."""

    mean: Floats
    low: Floats
    high: Floats


class Classifier(Part, tag="classifier"):
    classes: tuple[str, ...]
    panel: Panel
    gates: tuple[Gate, ...]
    bands: tuple[Band, ...]

    def known_class(self, claim: str) -> str:
        """The class that `claim` names, whatever its letter case."""
        if claim in self.classes:
            return claim
        alike = [name for name in self.classes if name.casefold() == claim.strip().casefold()]
        if len(alike) != 1:
            raise ModelError(f"The model does not know '{claim}'. It knows: {', '.join(self.classes)}.")
        return alike[0]

    def judge(
        self, inputs: Sequence[ModeInput], readings: Sequence[Readings], claim: str | None
    ) -> Judgement:
        claim = None if claim is None else self.known_class(claim)
        votes = self.panel.votes(dict(enumerate(mode.spectra for mode in readings)))
        named, majority = tally(votes)
        gated = [gate.distances(mode.spectra, named) for gate, mode in zip(self.gates, readings, strict=True)]
        distances = np.array([distance for distance, _ in gated])
        flaws = np.array([mode.flaws for mode in readings])
        readable = np.all([mode.readable for mode in readings], axis=0)
        answers = np.where(readable, np.array(self.classes)[named], "")
        status = np.select(
            [flaws.any(axis=0), ~(majority & (distances <= 1).all(axis=0)), answers != (claim or answers)],
            ["bad_scan", "unknown", "mismatch"],
            "ok",
        )

        def reason(row: int) -> str:
            if status[row] == "bad_scan":
                worst = int(flaws[:, row].argmax())
                return sentence(inputs[worst].explain(flaws[worst, row]))
            worst = int(distances[:, row].argmax())
            why = self.gates[worst].explain(inputs[worst].name, distances[worst, row], gated[worst][1][row])
            if not majority[row] and distances[worst, row] < _FAR_OUT:
                return f"No majority: the votes were {', '.join(self.classes[vote] for vote in votes[row])}."
            if status[row] == "unknown":
                return f"Unlike any known class. Nearest is {answers[row]}, but {why}."
            if status[row] == "mismatch":
                return f"Matches {answers[row]}, not the claimed {claim}."
            return f"Matches {answers[row]}{', as claimed' if claim else ''}."

        def mode_details(row: int, mode: int) -> dict[str, Any]:
            cast = {
                voter.name: self.classes[vote]
                for voter, vote in zip(self.panel.voters, votes[row].tolist(), strict=True)
                if voter.mode == mode
            }
            vote = max(cast.values(), key=list(cast.values()).count)
            return {"vote": vote, "votes": cast, "distance": float(distances[mode, row])}

        def details(row: int) -> dict[str, Any]:
            nearest = str(answers[row]) or None
            modes = {mode.name: mode_details(row, i) for i, mode in enumerate(inputs)} if nearest else {}
            fields = {"label": nearest, "nearest": nearest, "claim": claim, "modes": modes}
            return {"kind": "class", "reason": reason(row), **fields}

        return Judgement(status, answers, details)
