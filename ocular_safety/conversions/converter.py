"""A sensor of the user's own: its messages become scans, clouds or ranges."""

from collections.abc import Callable
from dataclasses import dataclass

from ocular_safety.conversions.common import Message
from ocular_safety.errors import InputError, one_line
from ocular_safety.records.sensors import Cloud, Range, Scan

_RECORDS = {"scan": Scan, "pointcloud": Cloud, "range": Range}


@dataclass(frozen=True)
class Converter:
    """What a source's `converter` names. `read` gets rclpy's messages, or their twins in a bag."""

    message: str  # such as "sensor_msgs/msg/MultiEchoLaserScan"
    read: Callable[[Message], Scan | Cloud | Range]

    def convert(self, source_type: str, message: Message) -> object:
        """A failure only loses the message, so the source goes stale and the robot stops."""
        try:
            record = self.read(message)
        except Exception as error:
            raise InputError(f"the converter fails: {one_line(error)}") from error
        if not isinstance(record, wanted := _RECORDS[source_type]):
            raise InputError(
                f"the converter gives a {type(record).__name__}, "
                f"and type {source_type} needs a {wanted.__name__}"
            )
        return record
