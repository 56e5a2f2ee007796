"""Logs of driving for the tests of the model."""

import numpy as np

from ocular_safety.records.sensors import Command
from ocular_safety.simulation.simulator import Simulator
from ocular_safety.simulation.world import Body, Patch, World
from ocular_safety.stack.component import Component
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.ports import Ports
from ocular_safety.training.model.drives import Drive


class Script(Component):
    period = 0.05

    def __init__(self, port, commands):
        super().__init__([], [port])
        self._port, self._commands, self.sent = port, iter(commands), []

    def tick(self, now):
        self.sent.append((now, *next(self._commands, np.zeros(3))))
        self.send(self._port, Command(now, np.array(self.sent[-1][1:])))


def manoeuvres(random, count, grip, is_gentle=False):
    """Jumps or ramps to a velocity, and stops. Gentle driving ramps both ways at half the grip."""
    commands = []
    for number in range(count):
        speed = random.uniform(0.6, 2.0) * random.choice([-1, 1])
        velocity = np.array([speed, 0, random.uniform(-1, 1) * min(0.3 * grip / abs(speed), 1)])
        velocity[2] *= random.choice([0, 1])
        ticks = int(abs(speed) / grip / Script.period) + 1
        ramp = np.linspace(0, 1, 2 * ticks + 1)
        rise = ramp if is_gentle or number % 2 else np.ones(ticks)
        fall = ramp[::-1] if is_gentle else np.zeros(ticks)
        commands += list(np.outer([*rise, *[1] * 12, *fall, *[0] * 10], velocity))
    return commands


def drive(parameters, commands, friction, body=None, task=0, seed=0):
    """What the wheels and the reference odometry report, with their noise."""
    patch = Patch(floor="dry", box=(-90, 90, -90, 90), friction=friction)
    blind = parameters.model_copy(
        update={"camera": parameters.camera.model_copy(update={"topic": "", "info_topic": ""})}
    )
    simulator = Simulator(blind, World(patches=[patch], body=body or Body()), seed, has_lidar=False)
    ports, wheels, reference = Ports(parameters), [], []
    script = Script(ports.command_out, commands)
    loop = Lockstep([simulator, script])
    loop.listen(ports.odometry, lambda _, seen: wheels.append((seen.stamp, *seen.velocity)))
    loop.listen(ports.reference, lambda _, seen: reference.append((seen.stamp, *seen.velocity)))
    loop.run_until(len(commands) * Script.period)
    simulator.close(loop.now)
    wheels, reference, sent = np.array(wheels), np.array(reference), np.array(script.sent)
    body = np.column_stack([np.interp(wheels[:, 0], reference[:, 0], v) for v in reference.T[1:]])
    return Drive(task, wheels[:, 0], body, sent[:, 0], sent[:, 1:], wheels[:, 1:])


def omni_drive(grip, latency, lag, count=20):
    """A point mass that is pulled towards its lagging wheels, in steps of 2 ms."""
    random, tick = np.random.default_rng(0), 0.002
    commands = np.zeros((2 * count, 3))
    commands[::2, :2] = random.uniform(-1.0, 1.0, (count, 2))
    sent, stamps = 1.5 * np.arange(2 * count) + 0.5, np.arange(0.0, 3.0 * count, tick)
    aims = np.append(0, commands[:, 0] + 1j * commands[:, 1])
    wheels, bodies = 0j, [0j]
    for aim in aims[np.searchsorted(sent + latency, stamps[:-1])].tolist():
        wheels += (aim - wheels) * tick / lag
        slip = wheels - bodies[-1]
        bodies.append(bodies[-1] + slip * min(1.0, grip * tick / (abs(slip) + 1e-12)))
    velocity = np.column_stack([np.real(bodies), np.imag(bodies), 0 * stamps])[::10]
    return Drive(0, stamps[::10], random.normal(velocity, 0.01), sent, commands)
