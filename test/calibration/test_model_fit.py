"""The fit against values planted in PyBullet, seen only through noisy sensors."""

from dataclasses import replace

import numpy as np
import pytest
from commands import error_of, output_of
from conftest import ROBOT
from driven import drive, manoeuvres, omni_drive
from logged import planted_log, table_of
from scipy.stats import chi2

from ocular_safety.bundle.contents import Manifest
from ocular_safety.dynamics.compact import compact
from ocular_safety.dynamics.model import DynamicsModel
from ocular_safety.errors import InputError
from ocular_safety.resources import resource
from ocular_safety.simulation.world import Body, load_world
from ocular_safety.training.model.ellipsoid import Ellipsoid
from ocular_safety.training.model.fit import fit_model
from ocular_safety.training.model.randomization import draw_worlds

STEP, FRICTIONS = 0.05, (0.8, 0.3, 0.1)
WEAK = Body(motor_torque=2.0, motor_lag=0.1, command_delay=0.12)


def stop_lengths(fitted, robot):
    """[task][axis], from the top speed."""
    manifest = Manifest(
        robot=robot, floors={"a": 1}, step=STEP, latency=fitted.latency, speed_count=1, logs=[]
    )
    model = DynamicsModel(fitted.to_onnx(0), 3, fitted.numbers.shape[1])
    stops = compact(model, manifest, fitted.numbers)
    return (stops.speeds * stops.lag + stops.speeds**2 / (2 * stops.braking))[:, 0]


@pytest.fixture(scope="module")
def drives(sim_parameters):
    random = np.random.default_rng(0)
    return [
        drive(sim_parameters, manoeuvres(random, 16, 9.81 * friction), friction, task=task)
        for task, friction in enumerate(FRICTIONS)
    ]


@pytest.fixture(scope="module")
def fitted(drives, sim_parameters):
    return fit_model(drives, sim_parameters.robot, STEP)


@pytest.fixture(scope="module")
def loaded(sim_parameters):
    commands = manoeuvres(np.random.default_rng(0), 12, 2.0)
    bodies = WEAK, WEAK.model_copy(update={"payload": 20.0})
    drives = [drive(sim_parameters, commands, 0.8, body, task) for task, body in enumerate(bodies)]
    return fit_model(drives, sim_parameters.robot, STEP)


def test_friction_lag_and_latency_are_recovered(fitted):
    found = [fitted.shared["latency"], fitted.shared["lag"], *(t["friction"] for t in fitted.tasks)]
    assert [each.value for each in found] == pytest.approx([0.05, 0.03, *FRICTIONS], rel=0.1)
    assert all(each.is_identified for each in found)
    assert not any(task["payload"].is_identified for task in fitted.tasks)


def test_stops_are_as_long_as_friction_makes_them(fitted, sim_parameters):
    expected = [2.0 * 0.05 + 2.0**2 / (2 * 9.81 * friction) for friction in FRICTIONS]
    assert stop_lengths(fitted, sim_parameters.robot)[:, 0] == pytest.approx(expected, rel=0.1)


def test_the_residual_helps_on_driving_that_it_has_not_seen(fitted, sim_parameters):
    commands = manoeuvres(np.random.default_rng(1), 8, 2.9)
    errors = fitted.errors([drive(sim_parameters, commands, 0.3, task=1, seed=1)])
    assert errors.model[2] < 0.95 * errors.physics[2]
    assert (errors.ignorance < errors.noise).all()


def test_ignorance_grows_away_from_the_data(fitted):
    velocity = np.array([[1.0, 0.0, 0.0], [0.0, 0.0, 2.0]])
    _, _, ignorance = fitted.network.parts(velocity, velocity, fitted.numbers[[1, 1]])
    assert ignorance[1].sum() > 9 * ignorance[0].sum()


def test_payload_is_recovered_where_the_motors_limit(loaded):
    driven_mass = 22.0 + 4 * 0.02 / 0.07**2
    assert loaded.tasks[1]["payload"].value == pytest.approx(20 / driven_mass, rel=0.1)
    assert loaded.tasks[1]["payload"].is_identified
    assert not loaded.tasks[0]["friction"].is_identified


def test_gentle_driving_gives_a_lower_bound_and_shortens_no_stop(sim_parameters):
    robot, commands = sim_parameters.robot, manoeuvres(np.random.default_rng(0), 6, 3.0, True)
    fitted = fit_model([drive(sim_parameters, commands, 0.8)], robot, STEP)
    friction = fitted.tasks[0]["friction"]
    assert not friction.is_identified
    assert 0.1 < friction.value < 0.8
    assert stop_lengths(fitted, robot)[0, 0] >= 2.0**2 / (2 * robot.braking[0])


def test_an_omni_robot_without_encoders_stops_sideways_as_planted(sim_parameters):
    changes = {"kind": "omni", "max_velocity": (1.5, 1.5, 2.0), "braking": (0.5, 0.5, 2.0)}
    robot = sim_parameters.robot.model_copy(update=changes)
    fitted = fit_model([omni_drive(grip=2.0, latency=0.1, lag=0.05)], robot, STEP)
    assert fitted.tasks[0]["friction"].value == pytest.approx(2.0 / 9.81, rel=0.05)
    assert stop_lengths(fitted, robot)[0, :2] == pytest.approx(1.5 * 0.1 + 1.5**2 / 4, rel=0.05)


def test_simulated_worlds_are_drawn_around_the_planted_ones(fitted, loaded):
    world = load_world(resource("sim/worlds/ice.yaml"))
    worlds = draw_worlds(fitted, ["dry", "wet", "ice"], world, 50, 0)
    frictions = [each.patches[1].friction for each in worlds]
    assert 0.27 < min(frictions) < max(frictions) < 0.33
    assert {each.body.motor_torque for each in worlds} == {Body().motor_torque}
    for each in draw_worlds(loaded, ["dry", "laden"], world, 5, 0):
        # Motors at their limit show little more than the sum of latency and lag.
        found = each.body.motor_torque, each.body.motor_lag + each.body.command_delay
        assert found == pytest.approx((2.0, 0.22), rel=0.1)
    with pytest.raises(InputError, match="as in dry=LOG"):
        draw_worlds(loaded, ["a", "b"], world, 5, 0)


def test_randomize_writes_worlds_with_the_friction_of_a_log(tmp_path):
    log, folder = tmp_path / "log.csv", tmp_path / "worlds"
    table_of(planted_log(np.linspace(0.5, 2.0, 16), 2.0)).to_csv(log, index=False)
    command = "randomize", f"wet={log}", "--params", ROBOT, "--count", 3, "-o", folder
    output_of(*command)
    worlds = [load_world(file) for file in folder.iterdir()]
    assert [w.patches[1].friction for w in worlds] == pytest.approx([2.0 / 9.81] * 3, rel=0.1)
    assert len({world.body.command_delay for world in worlds}) == 3
    assert worlds[0].patches[0].friction is None
    assert "new or empty folder" in error_of(*command)


def test_a_slow_base_is_told_from_a_late_one(sim_parameters):
    commands = manoeuvres(np.random.default_rng(0), 10, 2.9)
    for planted in ((0.2, 0.04), (0.04, 0.2)):
        body = Body(command_delay=planted[0], motor_lag=planted[1])
        shared = fit_model(
            [drive(sim_parameters, commands, 0.3, body)], sim_parameters.robot, STEP
        ).shared
        assert (shared["latency"].value, shared["lag"].value) == pytest.approx(planted, rel=0.1)


def test_draws_fill_the_ellipsoid_evenly():
    covariance = np.array([[4.0, 1.9, 0.0], [1.9, 1.0, 0.0], [0.0, 0.0, 0.0]])
    gaps = Ellipsoid(np.ones(3), covariance).draw(np.random.default_rng(0), 4000) - 1.0
    squares = (gaps @ np.linalg.pinv(covariance) * gaps).sum(axis=1) / chi2.ppf(0.95, 2)
    assert np.quantile(squares, [0.25, 0.5, 1.0]) == pytest.approx([0.25, 0.5, 1.0], abs=0.03)
    assert not gaps[:, 2].any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: {"velocity": d.velocity * np.nan}, "velocity must hold no NaN"),
        (lambda d: {"stamps": d.stamps[::-1]}, "stamps that increase"),
        (lambda d: {"commands": d.commands[:, :2]}, "three axes"),
        (lambda d: {"velocity": 0 * d.velocity}, "never moves"),
        (lambda d: {"task": 1}, "never moves on floor or load number 1"),
        (lambda d: {"stamps": d.stamps[:1]}, "no driving"),
    ],
)
def test_a_bad_drive_is_refused_by_its_cause(drives, sim_parameters, change, cause):
    with pytest.raises(InputError, match=cause):
        fit_model([replace(drives[0], **change(drives[0]))], sim_parameters.robot, STEP)
