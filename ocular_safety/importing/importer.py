"""The whole import: files and given values in, valid parameters out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ocular_safety.errors import InputError
from ocular_safety.importing import body, limits, sensors, wiring, zones
from ocular_safety.importing.command_types import import_command_types
from ocular_safety.importing.configuration import Configuration
from ocular_safety.importing.draft import GIVEN, Draft
from ocular_safety.importing.settings import Found
from ocular_safety.parameters.catalogue import LISTS, flat_values
from ocular_safety.parameters.validation import refuse_unknown, validate


def import_files(paths: Sequence[Path], given: Mapping[str, Any], namespace: str = "") -> Draft:
    draft = Draft(given)
    files = Configuration(paths, namespace, draft.warn)
    body.import_kind(files, draft)
    limits.import_limits(files, draft)
    body.import_outline(files, draft)
    import_command_types(files, draft)
    wiring.import_wiring(files, draft)
    sensors.import_odometry(files, draft)
    sensors.import_sources(files, draft)
    zones.import_zones(files.monitor, draft)
    zones.list_leftovers(files.monitor, draft)
    for name in given:
        if name not in draft.values:
            draft.put(name, None)
    _drop_unlisted_groups(draft)
    wiring.warn_of_absolute_topics(draft)
    _validate(draft)
    return draft


def _drop_unlisted_groups(draft: Draft) -> None:
    """`--set polygons=[]` takes the zones' own parameters with it."""
    lists = [draft.values[key].value for key in LISTS if key in draft.values]
    kept = ["robot", *(name for names in lists if isinstance(names, list) for name in names)]
    for name in list(draft.values):
        if "." in name and name.partition(".")[0] not in kept and name not in draft.given:
            del draft.values[name]
    if draft.given.get("polygons") == []:  # ROS has no type for an empty list
        del draft.values["polygons"]


def _validate(draft: Draft) -> None:
    """Also gives each value the type that ROS expects of it."""
    values = {name: found.value for name, found in draft.values.items()}
    refuse_unknown(values)
    if draft.missing:
        raise InputError(
            f"the files do not give everything; add {', '.join(draft.missing.values())}"
        )
    try:
        typed = flat_values(validate(values))
    except InputError as error:
        origins = [
            f"; {name} is from {found.origin}, and --set overrides it"
            for name, found in draft.values.items()
            if str(error).startswith((f"{name} ", f"{name}[")) and found.origin not in ("", GIVEN)
        ]
        raise InputError(f"{error}{''.join(origins)}") from None
    draft.values = {name: Found(typed[name], each.origin) for name, each in draft.values.items()}
