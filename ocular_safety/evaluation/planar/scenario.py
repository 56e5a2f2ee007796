"""All that decides one run, other than the robot's parameters and its filter."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import Field

from ocular_safety.files import write_atomically
from ocular_safety.simulation.world import Data, Point, World

DriverName = Literal["follower", "teleoperator", "mppi", "direct", "rammer", "seeker", "swerver"]


class Scenario(Data):
    world: World
    driver: DriverName = "follower"
    route: list[Point] = Field(default=[], max_length=5000)  # the points between start and goal
    rounding: float = Field(default=0.4, ge=0.01, le=5.0)  # m over which its corners are rounded
    # The driver goes for each of these times, then sends zero until the robot is at rest.
    bursts: list[Annotated[float, Field(gt=0.0)]] = Field(default=[])  # s
    time_limit: float = Field(default=40.0, gt=0.0, le=3600.0)  # s
    seed: int = Field(default=0, ge=0)  # of the sensors' noise and the driver's whims

    def changed(self, **world: object) -> "Scenario":
        return self.model_copy(update={"world": self.world.model_copy(update=world)})


def save_scenario(scenario: Scenario, file: Path, comment: str) -> None:
    content = scenario.model_dump(mode="json", exclude_defaults=True)
    text = yaml.safe_dump(content, default_flow_style=None, sort_keys=False, width=100)
    write_atomically(file, f"# {comment}\n{text}".encode())
