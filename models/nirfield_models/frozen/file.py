"""The `.nirmodel` file: a zip of `model.json` and the `.npy` arrays that it names."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from nirfield_models.arrays import Array
from nirfield_models.errors import ModelError
from nirfield_models.files import atomic_write
from nirfield_models.frozen.migrations import FORMAT_VERSION, migrated
from nirfield_models.frozen.part import PARTS, Part

LARGEST_BYTES = 1 << 30

_MANIFEST = "model.json"

P = TypeVar("P", bound=Part)


def checksum(part: Part) -> str:
    return _digest(*_flatten(part))


def write(part: Part, path: Path, overwrite: bool) -> None:
    tree, arrays = _flatten(part)
    manifest = {
        "format": "nirmodel",
        "version": FORMAT_VERSION,
        "sha256": _digest(tree, arrays),
        "model": tree,
    }
    with atomic_write(path, overwrite) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **arrays}.items():
            # A bare ZipInfo has a fixed date, so equal models give equal files.
            archive.writestr(zipfile.ZipInfo(name), content)


def is_model_file(path: Path) -> bool:
    """By its name, so that a damaged model is reported as one, or else by what it holds."""
    if path.suffix.lower() == ".nirmodel":
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return _MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def read(path: Path, kind: type[P], try_out: Callable[[P], None]) -> P:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                    raise ValueError(f"it unpacks to over {LARGEST_BYTES >> 20} MB")
                members = {name: archive.read(name) for name in archive.namelist()}
            manifest = json.loads(members.pop(_MANIFEST))
            if manifest["version"] > FORMAT_VERSION:
                raise _NewerFormat(manifest["version"])
            if manifest["sha256"] != _digest(manifest["model"], members):
                raise ValueError("its checksum does not match")
            part = _decode(migrated(manifest["model"], manifest["version"]), members)
            if not isinstance(part, kind):
                raise ValueError("it holds no model")
            try_out(part)
        except _NewerFormat as newer:
            raise ModelError(
                f"{path} has model format {newer}, from a newer nirfield; this one reads up to "
                f"format {FORMAT_VERSION}. Upgrade nirfield."
            ) from None
        except Exception as error:  # zipfile, zlib, json and NumPy each fail in ways of their own
            raise ModelError(
                f"{path} is damaged or is not a nirfield model ({error}). Copy or train it again."
            ) from error
    # The stored sum stays the model's name even if a later format would write it out differently.
    part.__dict__["checksum"] = manifest["sha256"]
    return part


class _NewerFormat(Exception):
    pass


def _digest(tree: object, arrays: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    for name in sorted(arrays):
        digest.update(arrays[name])
    return digest.hexdigest()


def _flatten(part: Part) -> tuple[object, dict[str, bytes]]:
    arrays: dict[str, bytes] = {}

    def encode(value: Any) -> object:
        match value:
            case Part(tag=""):
                raise ModelError(
                    f"{type(value).__name__} is not one of nirfield's parts, so it cannot be saved."
                )
            case Part():
                names = (field.name for field in fields(value))  # type: ignore[arg-type]
                return {"part": value.tag, "fields": {n: encode(getattr(value, n)) for n in names}}
            case np.ndarray():
                name, buffer = f"{len(arrays)}.npy", io.BytesIO()
                np.lib.format.write_array(buffer, np.asarray(value, order="C"), (1, 0), allow_pickle=False)
                arrays[name] = buffer.getvalue()
                return {"array": name}
            case dict():
                return {"json": value}
            case tuple():
                return [encode(item) for item in value]
            case np.generic():
                return value.item()
        return value

    return encode(part), arrays


def _decode(tree: Any, arrays: Mapping[str, bytes]) -> Any:
    match tree:
        case {"part": tag, "fields": values}:
            return PARTS[tag](**{name: _decode(value, arrays) for name, value in values.items()})
        case {"array": name}:
            return _array(arrays[name])
        case {"json": value}:
            return value
        case list():
            return tuple(_decode(item, arrays) for item in tree)
    return tree


def _array(content: bytes) -> Array:
    """A view of the bytes. `np.load` would first allocate whatever size the header claims."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    return np.frombuffer(content, dtype, math.prod(shape), stream.tell()).reshape(shape)
