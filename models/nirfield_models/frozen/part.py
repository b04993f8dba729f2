from dataclasses import dataclass
from typing import ClassVar, dataclass_transform

#: The parts that a model file can name.
PARTS: dict[str, type["Part"]] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
class Part:
    """A piece of a saved model: a frozen dataclass of arrays, numbers, text, tuples and other parts.

    The file names each part by its tag and its fields. Changing either needs a migration.
    """

    #: Empty for a part that cannot be saved.
    tag: ClassVar[str] = ""

    def __init_subclass__(cls, tag: str = "") -> None:
        dataclass(frozen=True, eq=False)(cls)
        cls.tag = tag
        if tag and not cls.__module__.startswith(f"{__package__}."):
            raise TypeError(f"Only nirfield's own parts can be stored, so {cls.__name__} can have no tag.")
        if tag and PARTS.setdefault(tag, cls) is not cls:
            raise TypeError(f"The tag '{tag}' belongs to {PARTS[tag].__name__}.")
