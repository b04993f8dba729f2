from collections.abc import Mapping

from nirfield.errors import NirfieldError
from nirfield.tui.dialogs.grid import YES, Grid

#: By target and sample id, the reason.
Exclusions = dict[tuple[str, str], str]


def exclusions_dialog(listed: Mapping[tuple[str, str], str], before: Exclusions) -> Grid[Exclusions]:
    """`listed` says, by target and sample id, what is odd about each. The answer replaces `before`."""

    def read(rows: list[list[str]]) -> Exclusions:
        exclusions, last_reason = {pair: before[pair] for pair in before if pair not in listed}, ""
        for (target, sample), (exclude, reason) in zip(listed, rows, strict=True):
            if exclude == YES:
                if not (last_reason := reason or last_reason):
                    raise NirfieldError(f"Give a reason for excluding {sample}.")
                exclusions[target, sample] = last_reason
        return exclusions

    note = (
        "Worst first. Exclude a sample only if its scans or its lab value are at fault: the model records "
        "it, and its error with the sample counted. An empty reason repeats the last. Enter trains again."
    )
    several = len({target for target, _ in listed}) > 1
    rows = [
        (
            f"{sample}: {f'{target} ' * several}{why}",
            ((target, sample) in before, before.get((target, sample), "")),
        )
        for (target, sample), why in listed.items()
    ]
    return Grid("Exclude outliers", note, ("Exclude", "Reason"), rows, read)
