"""A small Gymnasium environment: a rover that must park against the far wall of a room."""

from typing import Any

import gymnasium as gym
import numpy as np

STEP = 0.05  # s
RADIUS = 0.25  # m
TOP = np.array([2.0, 2.0])  # m/s and rad/s
_ROOM = np.array([5.0, 3.0])  # m from the middle to the walls
_GRIP = 2.4, 3.2  # m/s², drawn for each episode
_TURNING = 6.0  # rad/s²
_PARKED = 0.25  # m from the wall, at rest
_BEAMS = np.linspace(-np.pi, np.pi, 360, endpoint=False)


class Rover(gym.Env):
    """The action is a speed and a turn rate. The motors hear of it one step late."""

    def __init__(self) -> None:
        self.action_space = gym.spaces.Box(-TOP, TOP, dtype=np.float64)
        self.observation_space = gym.spaces.Dict(
            velocity=gym.spaces.Box(-2.0, 2.0, (3,), np.float64),  # ahead, left and turning
            points=gym.spaces.Box(-20.0, 20.0, (len(_BEAMS), 2), np.float64),  # a lidar's
        )

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict, dict]:
        super().reset(seed=seed)
        self._pose = self.np_random.uniform((-4.0, -0.5, -0.1), (-3.0, 0.5, 0.1))
        self._rates = np.array([self.np_random.uniform(*_GRIP), _TURNING])
        self._speeds, self._heard, self._steps = np.zeros(2), np.zeros(2), 0
        return self._observe(), {"time": 0.0}

    def step(self, action: np.ndarray) -> tuple[dict, float, bool, bool, dict]:
        change = np.clip(self._heard - self._speeds, -self._rates * STEP, self._rates * STEP)
        speed, turn = self._speeds + change / 2.0
        heading = self._pose[2] + turn * STEP / 2.0
        self._pose += STEP * np.array([speed * np.cos(heading), speed * np.sin(heading), turn])
        self._speeds, self._heard = self._speeds + change, np.clip(action, -TOP, TOP)
        self._steps += 1
        has_collided = bool((np.abs(self._pose[:2]) >= _ROOM - RADIUS).any())
        is_near = self._pose[0] >= _ROOM[0] - RADIUS - _PARKED
        has_parked = bool(is_near and abs(self._speeds[0]) < 0.1 and not has_collided)
        info = {"time": self._steps * STEP, "collided": has_collided, "parked": has_parked}
        reward = -STEP - 100.0 * has_collided
        return self._observe(), reward, has_collided or has_parked, self._steps >= 400, info

    def _observe(self) -> dict:
        rays = np.column_stack([np.cos(_BEAMS + self._pose[2]), np.sin(_BEAMS + self._pose[2])])
        gaps = _ROOM - np.sign(rays) * self._pose[:2]
        ranges = (gaps / np.maximum(np.abs(rays), 1e-9)).min(axis=1)
        ranges += self.np_random.normal(0.0, 0.005, len(_BEAMS))
        return {
            "velocity": np.array([self._speeds[0], 0.0, self._speeds[1]]),
            "points": ranges[:, None] * np.column_stack([np.cos(_BEAMS), np.sin(_BEAMS)]),
        }
