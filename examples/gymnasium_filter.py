"""Calibrates the filter on a Gymnasium environment, and wraps that environment in it.

Run `python examples/gymnasium_filter.py`. It needs gymnasium and the extra `train`.
"""

from typing import Any

import gymnasium as gym
import numpy as np
from rover import RADIUS, STEP, TOP, Rover

from ocular_safety import SafetyFilter, calibrated_filter
from ocular_safety.parameters.validation import validate

PARAMETERS = validate(
    {
        "robot_radius": RADIUS,
        "robot.kind": "differential",
        "robot.max_velocity": [TOP[0], 0.0, TOP[1]],
        "robot.braking": [0.8, 0.0, 2.0],  # a cautious guess
        "robot.latency": STEP,
    }
)


class SafeActions(gym.Wrapper):
    """Sends each action through the filter, and adds its decision to the info."""

    def __init__(self, env: gym.Env, safety: SafetyFilter) -> None:
        super().__init__(env)
        self._safety = safety

    def reset(self, **options: Any) -> tuple[dict, dict]:
        self._safety.reset()
        self._seen, self._info = self.env.reset(**options)
        return self._seen, self._info

    def step(self, action: np.ndarray) -> tuple[dict, float, bool, bool, dict]:
        command, seen = (action[0], 0.0, action[1]), self._seen
        decision = self._safety.step(self._info["time"], command, seen["velocity"], seen["points"])
        self._seen, reward, terminated, truncated, self._info = self.env.step(decision.output[::2])
        return self._seen, reward, terminated, truncated, self._info | {"safety": decision}


def record_stops(env: gym.Env, count: int, seed: int) -> tuple[np.ndarray, ...]:
    """Time, command and velocity. Each episode holds a random command, and then sends zero."""
    random, rows = np.random.default_rng(seed), []
    for episode in range(count):
        seen, info = env.reset(seed=seed + episode)
        held = np.array([random.uniform(0.2, TOP[0]), 0.0, random.uniform(-0.2, 0.2)])
        for command in [held] * 30 + [np.zeros(3)] * 30:
            rows.append((info["time"], command, seen["velocity"]))
            seen, _, _, _, info = env.step(command[::2])
    return tuple(map(np.array, zip(*rows, strict=True)))


def dynamics(velocity: np.ndarray, command: np.ndarray) -> np.ndarray:
    """A rough model, one step ahead. The recorded stops tell how far it can be trusted."""
    most = STEP * np.array([3.0, 3.0, 6.0])
    return velocity + np.clip(command - velocity, -most, most)


def race(env: gym.Env, episodes: int) -> tuple[int, int, float]:
    """Collisions, parkings and the mean duration, for a policy that knows only full speed."""
    ends = []
    for seed in range(episodes):
        env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            _, _, terminated, truncated, info = env.step(np.array([TOP[0], 0.0]))
        ends.append((info["collided"], info["parked"], info["time"]))
    collided, parked, times = zip(*ends, strict=True)
    return sum(collided), sum(parked), float(np.mean(times))


def main(episodes: int = 20) -> dict[str, tuple[int, int, float]]:
    time, command, velocity = record_stops(Rover(), count=130, seed=1_000_000)
    safety = calibrated_filter(PARAMETERS, time, command, velocity=velocity, dynamics=dynamics)
    results = {
        "no filter": race(Rover(), episodes),
        "robot.braking": race(SafeActions(Rover(), SafetyFilter(PARAMETERS)), episodes),
        "calibrated": race(SafeActions(Rover(), safety), episodes),
    }
    for name, (collided, parked, seconds) in results.items():
        print(f"{name:>13}: {collided} collisions, {parked} parked, {seconds:.2f} s an episode")
    return results


if __name__ == "__main__":
    main()
