"""What an update changed."""

from nirfield.wording.tables import percent
from nirfield_models.fitting.validation import Validation
from nirfield_models.frozen.head import Head
from nirfield_models.frozen.records import ClassFigures
from nirfield_models.words import some_of

#: Smaller changes in a class's figures come from the folds alone.
_NOTABLE = 0.05


def what_changed(parent: Head, head: Head, later: Validation, missing: int) -> list[str]:
    """`later` is the parent on the new samples, and `missing` of its own were not in the data."""
    notes = [f"Old samples that were not in the data, and are no longer in the model: {missing}."] * bool(
        missing
    )
    joined = [label for label in head.classes if label not in parent.classes]
    refused = [
        result.sample
        for result, truth in zip(later.results, later.truth.tolist(), strict=True)
        if result.status in ("unknown", "adulterated") and truth not in joined
    ]
    if refused:
        notes.append(
            f"The old model refused {len(refused)} of the new samples ({some_of(refused)}), and this one "
            "learns to accept such samples. See that they are what they are said to be."
        )
    if joined:
        notes.append(f"New classes: {some_of(joined, 20)}.")
    if left := [label for label in parent.classes if label not in head.classes]:
        notes.append(f"Classes that the data lacks, and the model no longer knows: {some_of(left, 20)}.")
    if head.classes:
        before, after = parent.promised["classes"], head.promised["classes"]
        changes = {label: _change(before[label], after[label]) for label in after if label in before}
        notable = some_of((f"{label} ({change})" for label, change in changes.items() if change), 20)
        notes.append(
            f"Earlier classes whose figures moved by over 5 points: {notable}."
            if notable
            else "No earlier class's figures moved by over 5 points."
        )
    return notes


def _change(before: ClassFigures, after: ClassFigures) -> str:
    pairs = {
        "right": (before["accuracy"], after["accuracy"]),
        "rejected": (before["rejected"], after["rejected"]),
        "inconclusive": (before.get("inconclusive", 0), after["inconclusive"]),
    }
    return ", ".join(
        f"{name}: {percent(old)} to {percent(new)}"
        for name, (old, new) in pairs.items()
        if abs(new - old) > _NOTABLE
    )
