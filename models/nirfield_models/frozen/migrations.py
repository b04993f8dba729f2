"""Older model files, brought up to date as stored data: a tree of JSON whose arrays stay as they are."""

import re
from typing import Any

Tree = Any


def _from_format_1(tree: Tree) -> Tree:
    match tree:
        case {"part": name, "fields": fields}:
            tag = re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
            return {"part": tag, "fields": {key: _from_format_1(value) for key, value in fields.items()}}
        case list():
            return list(map(_from_format_1, tree))
    return tree


#: Each takes a tree to the next format, from format 1 on.
_MIGRATIONS = (_from_format_1,)
FORMAT_VERSION = len(_MIGRATIONS) + 1


def migrated(tree: Tree, version: int) -> Tree:
    for migrate in _MIGRATIONS[version - 1 :]:
        tree = migrate(tree)
    return tree
