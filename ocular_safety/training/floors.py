"""Which floor each stop was on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ocular_safety.errors import InputError
from ocular_safety.logs.log import UNNAMED_FLOOR
from ocular_safety.logs.measured_stops import MeasuredStop


def sort_by_floor(
    stops: Sequence[MeasuredStop], labels: Mapping[str, int]
) -> dict[str, list[MeasuredStop]]:
    """By the camera's label, if any. A label that `labels` lacks is named after its logs."""
    by_key: dict[int | str, list[MeasuredStop]] = defaultdict(list)
    for stop in stops:
        by_key[stop.log.floor_at(stop.time) if stop.label is None else stop.label].append(stop)
    if len({type(key) for key in by_key}) > 1:
        blind = next(stop.log.name for stop in stops if stop.label is None)
        raise InputError(
            f"some logs have the camera's images, and {blind} lacks them; "
            "use one kind, or leave camera.topic out"
        )
    given = {label: name for name, label in labels.items()}
    floors: dict[str, list[MeasuredStop]] = {}
    for key, own in sorted(by_key.items(), key=lambda item: -len(item[1])):
        name = Counter(stop.log.floor_at(stop.time) for stop in own).most_common(1)[0][0]
        if isinstance(key, int):
            is_free = name not in (UNNAMED_FLOOR, *floors, *labels)
            name = given.get(key, name if is_free else f"label {key}")
        floors[name] = own
    return dict(sorted(floors.items(), key=lambda item: (item[1][0].label or 0, item[0])))
