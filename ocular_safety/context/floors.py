"""What the bundle expects of each floor, to hold the robot's response against."""

import numpy as np

from ocular_safety.bundle.contents import Bundle
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.features import entry_features
from ocular_safety.dynamics.model import DynamicsModel


class Floors:
    """Indexed by stretch. Stretch 0, unfamiliar ground, stands for the worst floor."""

    def __init__(self, bundle: Bundle, risk: float) -> None:
        manifest, prototypes = bundle.manifest, bundle.prototypes
        self.model = DynamicsModel(
            bundle.dynamics_model, len(manifest.robot.braking), prototypes.shape[1]
        )
        model = compact(self.model, manifest, prototypes)
        leaves = bundle.partition.leaves(entry_features(model.speeds, prototypes)[:, -1, 0])
        thresholds = bundle.thresholds(risk)
        stretch = 1.0 + np.nan_to_num(thresholds[leaves], posinf=0.0) * model.spread[:, -1, 0]
        typical = model.braking[:, -1, 0]
        self.worst, self.best = 1 + int(typical.argmin()), 1 + int(typical.argmax())
        rows = [self.worst - 1, *range(len(typical))]
        self.names = ["unfamiliar ground", *manifest.floors]
        self.encodings = prototypes[rows].astype(np.float32)
        self.typical: list[float] = typical[rows].tolist()  # m/s²
        self.assured: list[float] = (typical / stretch)[rows].tolist()  # with the calibrated error
        self.step, self.has_camera = manifest.step, bundle.has_camera

    def nearest(self, braking: float) -> int:
        return 1 + int(np.abs(np.log(np.divide(self.typical[1:], braking))).argmin())

    def motor_effort(self, speed: float, command: float) -> float:
        """How fast the model follows a command on the best floor, m/s²."""
        velocity, wanted = np.array([[speed, 0.0, 0.0]]), np.array([[command, 0.0, 0.0]])
        following, _ = self.model.predict(velocity, wanted, self.encodings[self.best, None])
        return min(abs(float(following[0, 0]) - speed) / self.step, self.typical[self.best])
