"""What the filter needs from the senses of a kind of robot."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import ArrayLike
from typing_extensions import TypeVar

from ocular_safety.parameters.schema import Parameters, StackParameters
from ocular_safety.robots.kind import Robot
from ocular_safety.sensing.health import Health

if TYPE_CHECKING:
    from ocular_safety.sensing.senses import Senses


class Estimator(Protocol):
    @property
    def latest(self) -> Any:
        """What `Robot.begin` takes."""

    def position_at(self, stamp: float, /) -> Any:
        """What `Robot.use_table` takes."""


class Sensing(Protocol):
    @property
    def robot(self) -> Robot: ...

    @property
    def motion(self) -> Estimator: ...

    @property
    def health(self) -> Sequence[Health]:
        """The inputs that the robot may not move without."""

    def configure(self, parameters: Any) -> None: ...

    def on_velocity(self, now: float, velocity: ArrayLike) -> None:
        """The measured motion, from a caller of the library."""

    def on_points(self, now: float, points: ArrayLike) -> None:
        """All obstacles, likewise."""

    def forget(self) -> None:
        """Drops what was sensed, after the clock has jumped."""


# Where an annotation names no kind, it means a wheeled robot.
KindParameters = TypeVar("KindParameters", bound=StackParameters, default=Parameters)
KindSenses = TypeVar("KindSenses", bound=Sensing, default="Senses")
