"""Reads and writes a bundle: a zip file of JSON, ONNX models and NumPy arrays. No pickle."""

import dataclasses
import hashlib
import io
import json
import lzma
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from ocular_safety.bundle.contents import FORMAT_VERSION, NO_PRIOR, Bundle, Manifest, ScoredStops
from ocular_safety.conformal.novelty import NoveltyDetector
from ocular_safety.conformal.partition import Partition
from ocular_safety.errors import InputError
from ocular_safety.files import write_atomically
from ocular_safety.parameters.schema import StackParameters
from ocular_safety.records.prior import Prior

MAX_BYTES = 500_000_000
_GROUPS: dict[str, Any] = {
    "novelty": NoveltyDetector,
    "partition": Partition,
    "stops": ScoredStops,
    "prior": Prior,
}


def write_bundle(bundle: Bundle, file: Path) -> None:
    members = {
        "manifest.json": bundle.manifest.model_dump_json(indent=2).encode(),
        "dynamics.onnx": bundle.dynamics_model,
        "encoder.onnx": bundle.encoder_model,
        "prototypes.npy": _to_bytes(bundle.prototypes),
    }
    for group in _GROUPS:
        members |= _pack(group, getattr(bundle, group))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            # A bare ZipInfo has a fixed date, so equal contents give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_atomically(file, packed.getvalue())


def read_bundle(file: Path) -> Bundle:
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"it is over the limit of {MAX_BYTES:,} bytes")
            return _unpack({name: archive.read(name) for name in sorted(archive.namelist())})
    except OSError as error:
        cause = error.strerror or str(error)
    except KeyError as error:
        cause = f"it lacks {error}"
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"manifest.json: {'.'.join(map(str, first['loc']))}: {first['msg']}"
    except InputError as error:
        cause = str(error)
    except (
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        ValueError,
        TypeError,
        RuntimeError,
    ):
        cause = "it is damaged, or is no bundle"
    raise InputError(f"bundle {file}: {cause}")


def bundle_for(parameters: StackParameters) -> Bundle:
    """The bundle that the parameters name, if it was made for their robot."""
    if not parameters.bundle:
        raise InputError("bundle is empty, and this node needs one")
    bundle = read_bundle(Path(parameters.bundle))
    try:
        bundle.check_robot(parameters.robot)
    except InputError as error:
        raise InputError(f"bundle {parameters.bundle}: {error}") from None
    return bundle


def _pack(group: str, arrays: Any) -> dict[str, bytes]:
    named = dataclasses.asdict(arrays) if arrays else {}
    return {f"{group}/{name}.npy": _to_bytes(values) for name, values in named.items()}


def _unpack(members: dict[str, bytes]) -> Bundle:
    digest = hashlib.sha256(b"".join(members.values())).hexdigest()[:16]
    manifest = json.loads(members["manifest.json"])
    if manifest["format_version"] == 1:
        # It has no numbers to adapt, and the manifest's defaults say how its stops were counted.
        manifest["format_version"], members = 2, members | _pack("prior", NO_PRIOR)
    if manifest["format_version"] != FORMAT_VERSION:
        raise InputError(
            f"its format version is {manifest['format_version']}, "
            f"and this release reads 1 to {FORMAT_VERSION}"
        )
    groups: dict[str, Any] = {
        group: kind(
            **{
                field.name: _from_bytes(members[f"{group}/{field.name}.npy"])
                for field in dataclasses.fields(kind)
            }
        )
        if group != "novelty" or members["encoder.onnx"]
        else None
        for group, kind in _GROUPS.items()
    }
    return Bundle(
        manifest=Manifest.model_validate(manifest),
        dynamics_model=members["dynamics.onnx"],
        encoder_model=members["encoder.onnx"],
        prototypes=_from_bytes(members["prototypes.npy"]),
        id=digest,
        **groups,
    )


def _to_bytes(values: Any) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, values, allow_pickle=False)
    return buffer.getvalue()


def _from_bytes(content: bytes) -> Any:
    return np.load(io.BytesIO(content), allow_pickle=False)[()]
