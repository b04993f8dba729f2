"""Older model files, brought up to date as stored data: a tree of JSON whose arrays stay as they are."""

import re
from typing import Any

Tree = Any

#: Format 1 has no held-out distances. This is usual for the gates that are fitted today.
_USUAL_OUTER_LIMIT = 1.6
#: Nor has it margins, so a class is never named if validation gave its name wrongly more often than this.
_MOST_WRONG_NAMES = 0.1


def _from_format_1(tree: Tree) -> Tree:
    """Tags replace class names, and the model becomes its own one head."""
    head = _tagged(tree)["fields"]
    judge, figures, provenance = (
        head["judge"]["fields"],
        head["validation"]["json"],
        head["provenance"]["json"],
    )
    _rename_figures(figures)
    group = provenance["recipe"]["group"]
    provenance["tested_across"] = [group] if group else []
    if "parent" in provenance:
        provenance["ancestry"] = [
            {
                "checksum": provenance.pop("parent"),
                "change": "transfer",
                "how": provenance.pop("correction"),
                "samples": figures.get("cross_validation", figures)["samples"],
            }
        ]
    if "classes" in judge:
        judge["outer_limit"] = _USUAL_OUTER_LIMIT
        given = list(zip(*figures["confusion"], strict=True))
        wrong = [sum(counts) - counts[index] for index, counts in enumerate(given)]
        judge["least_margins"] = [
            2.0 if count > max(1, _MOST_WRONG_NAMES * sum(counts)) else -1.0
            for count, counts in zip(wrong, given, strict=True)
        ]
    else:
        lower, upper = judge["limits"]
        judge["limits"] = [{"part": "limits", "fields": {"lower": lower, "upper": upper}}]
    return {"part": "model", "fields": {"heads": [{"part": "head", "fields": head}]}}


def _tagged(tree: Tree) -> Tree:
    match tree:
        case {"part": name, "fields": fields}:
            tag = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
            return {"part": tag, "fields": {key: _tagged(value) for key, value in fields.items()}}
        case list():
            return list(map(_tagged, tree))
    return tree


def _rename_figures(figures: Tree) -> None:
    if "by_unit" in figures:
        figures["by_measurement"] = figures.pop("by_unit")
    for overlap in figures.get("overlaps", ()):
        overlap["label"] = overlap.pop("class")
    if "cross_validation" in figures:
        _rename_figures(figures["cross_validation"])


#: Each takes a tree to the next format, from format 1 on.
_MIGRATIONS = (_from_format_1,)
FORMAT_VERSION = len(_MIGRATIONS) + 1


def migrated(tree: Tree, version: int) -> Tree:
    for migrate in _MIGRATIONS[version - 1 :]:
        tree = migrate(tree)
    return tree
