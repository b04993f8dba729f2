"""What an import is told, and what it tells."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from nirfield.errors import Contradiction, IdsInUse
from nirfield_models.words import some_of

#: What new scans under an id that has some are: more scans of that sample, or those of another.
SameId = Literal["replicates", "separate"]


@dataclass
class Imported:
    scans: int = 0
    #: Scans that the project held already.
    repeats: int = 0
    #: Labels, lab values and other facts that were added.
    values: int = 0
    #: Samples that joined the sample list.
    listed: int = 0
    checks: int = 0
    #: Ids among the lab values that name no sample.
    unmatched: list[str] = field(default_factory=list)
    #: Set if an unmatched id differs from a sample's only in its spelling.
    spelling_hint: str = ""
    #: Groups of samples that share a spectrum.
    identical: list[list[str]] = field(default_factory=list)
    #: The new ids of samples that were kept apart from others of the same id.
    separated: list[str] = field(default_factory=list)
    #: Samples that were given a label, and have a check that it does not confirm.
    unconfirmed: list[str] = field(default_factory=list)


@dataclass
class Decisions:
    """What only the user can settle. The questions are gathered, so that each is asked once for all."""

    overwrite: bool
    same_id: SameId | None
    conflicts: list[str] = field(default_factory=list)
    ids_in_use: dict[str, None] = field(default_factory=dict)

    def id_for(self, sample: str, standing: Callable[[str], Literal["free", "same", "other"]]) -> str:
        """The id that incoming scans go under. `standing` says whose scans an id has in the project."""
        for number in count(1):
            name = sample if number == 1 else f"{sample} ({number})"
            if (found := standing(name)) == "same":
                return name
            if found == "free":
                break
        if name != sample and self.same_id is None:
            self.ids_in_use[sample] = None
        return name if self.same_id == "separate" else sample

    def settle(self) -> None:
        if self.ids_in_use:
            raise IdsInUse(
                f"Nothing was imported: the project has other scans of {some_of(self.ids_in_use)}, and scans "
                "under one id are averaged as one sample."
            )
        if self.conflicts:
            raise Contradiction(
                f"Nothing was imported, since it contradicts the project: {some_of(self.conflicts)}."
            )
