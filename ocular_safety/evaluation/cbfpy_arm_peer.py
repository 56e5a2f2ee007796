"""CBFpy on the same arm: a barrier for each link sphere and obstacle, and for each joint limit."""

from typing import Any

import numpy as np

from ocular_safety.evaluation.cbfpy_peer import Peer, compile_each, load_cbfpy
from ocular_safety.parameters.arm import ArmParameters
from ocular_safety.robots.arm.bodies import body_of


def arm_configurations(parameters: ArmParameters, obstacles: int) -> dict[str, Peer]:
    """Its cost is the plain distance in joint space, which is cheaper than one in task space."""
    cbfpy, jnp = load_cbfpy()
    body, top = body_of(parameters), np.array(parameters.robot.max_velocity)
    chain, joints, (lower, upper) = body.chains[0], len(top), body.limits
    spheres = slice(chain["spheres"])
    links, offsets, radii = (
        np.array(chain[name][spheres]) for name in ("links", "offsets", "radii")
    )

    def centres(position: Any) -> Any:
        turns, places = [jnp.eye(3)], [jnp.zeros(3)]
        for joint in range(joints):
            origin, cross = (
                np.array(chain["origins"][joint]),
                np.cross(np.eye(3), chain["axes"][joint]),
            )
            sin, cos = jnp.sin(position[joint]), jnp.cos(position[joint])
            turn = origin[:, :3]
            places.append(places[-1] + turns[-1] @ origin[:, 3])
            turns.append(
                turns[-1] @ (turn + sin * (turn @ cross) + (1 - cos) * (turn @ cross @ cross))
            )
        return jnp.stack(places)[links] + (jnp.stack(turns)[links] * offsets[:, None]).sum(axis=2)

    class Arm(cbfpy.CBFConfig):  # type: ignore[misc, name-defined]
        def f(self, z: Any, balls: Any) -> Any:
            return jnp.zeros(joints)

        def g(self, z: Any, balls: Any) -> Any:
            return jnp.eye(joints)

        def h_1(self, z: Any, balls: Any) -> Any:
            distances = jnp.linalg.norm(centres(z)[:, None] - balls[:, :3], axis=2)
            gaps = distances - radii[:, None] - balls[:, 3] - parameters.margin
            return jnp.concatenate([gaps.ravel(), z - lower, upper - z])

        def alpha(self, h: Any, balls: Any) -> Any:
            return 5.0 * h

    return compile_each(
        Arm, top, (np.zeros(joints), np.zeros(joints), np.full((obstacles, 4), 3.0))
    )
