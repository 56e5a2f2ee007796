"""The driver and the filter on a `Plant`, for robots that the simulator does not have."""

import numpy as np
from plant import TICK, body_at, box

from ocular_safety.stack.component import Component
from ocular_safety.stack.filter_node import FilterNode
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import Ports

HALL = [*box(0.0, 0.0, 7.0), *box(6.0, 4.0, 0.4), *box(-3.0, -5.0, 0.4)]


class PlantNode(Component):
    period = TICK

    def __init__(self, parameters, plant):
        self.plant, self.ports, self.ticks = plant, Ports(parameters), 0
        self.reach, self.commands, self.asked = np.zeros(2), [], []
        inputs = [
            (self.ports.command_out, self._obey),
            (self.ports.command_in, lambda now, command: self.asked.append(command.velocity)),
        ]
        super().__init__(inputs, [])

    def tick(self, now):
        self.plant.advance(now - TICK)
        self.ticks += 1
        if self.ticks % 2 == 0:
            self.send(self.ports.odometry, self.plant.odometry(now))
        if self.ticks % 10 == 0:
            self.send(self.ports.sources["scan"], self.plant.scan(now))
            bounds = np.abs(body_at(self.plant.pose).bounds).reshape(2, 2)
            self.reach = np.maximum(self.reach, bounds.max(axis=0))
            self.plant.gap()

    def _obey(self, now, command):
        self.commands.append(command.velocity)
        self.plant.command(now, command.velocity)


class Rig:
    def __init__(self, parameters, plant, driver, *listeners, has_filter=True):
        self.robot, self.driver = PlantNode(parameters, plant), driver
        self.filter = FilterNode(parameters)
        self.loop = Lockstep([self.robot, *[self.filter] * has_filter, driver, *listeners])

    def run(self, until=lambda: False):
        while not (self.driver.is_over or until()):
            self.loop.run_until(self.loop.now + 0.05)
        return self.robot
