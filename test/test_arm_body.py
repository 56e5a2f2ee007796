"""An arm's kinematics and spheres, against Pinocchio and PyBullet."""

import sys

import coal
import numpy as np
import pinocchio
import pytest
from arms import GANTRY, READY, gantry, panda

from ocular_safety.errors import InputError
from ocular_safety.robots.arm import bodies
from ocular_safety.robots.arm.bodies import body_of
from ocular_safety.robots.arm.packages import locate
from ocular_safety.simulation.arm.physics import ArmPhysics
from ocular_safety.simulation.arm.scenes import Scene, simulated_arm


@pytest.fixture(params=["panda", "iiwa", "gantry"], scope="module")
def arm(request, tmp_path_factory):
    name = request.param
    parameters = gantry(tmp_path_factory.mktemp("arm")) if name == "gantry" else simulated_arm(name)
    file = locate(parameters.robot.urdf)
    model, shapes = pinocchio.buildModelsFromUrdf(
        str(file), str(file.parent), geometry_types=[pinocchio.GeometryType.COLLISION]
    )
    return parameters, model, shapes


def placed(parameters, model, random):
    """Random positions of the commanded joints, Pinocchio's data there, and the base's pose."""
    limits = np.array([model.lowerPositionLimit, model.upperPositionLimit])
    values = random.uniform(*limits[:, list(model.idx_qs)[1:]])
    data, whole = model.createData(), pinocchio.integrate(model, pinocchio.neutral(model), values)
    pinocchio.computeJointJacobians(model, data, whole)
    pinocchio.updateFramePlacements(model, data)
    base = data.oMf[model.getFrameId(parameters.base_frame_id)]
    return values[: len(parameters.robot.joints)], data, base


def test_spheres_and_jacobians_are_where_pinocchio_has_them(arm):
    parameters, model, _ = arm
    body, random = body_of(parameters), np.random.default_rng(0)
    for _ in range(5):
        position, data, base = placed(parameters, model, random)
        pose = body.pose(position)
        for number, sphere in enumerate(body.spheres):
            if link := sphere.solid.link:
                centre = data.oMi[link].act(sphere.centre)
                twists = pinocchio.getJointJacobian(model, data, link, pinocchio.WORLD).T[:link]
                jacobian = (twists[:, :3] + np.cross(twists[:, 3:], centre)) @ base.rotation
                assert pose["centres"][number] == pytest.approx(base.actInv(centre), abs=1e-9)
                assert pose["jacobians"][number, :link] == pytest.approx(jacobian, abs=1e-9)


def points_in(shape, random):
    directions = random.normal(size=(400, 3))
    if isinstance(shape, coal.Sphere):
        return shape.radius * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    if isinstance(shape, coal.Box):
        return directions.clip(-1.0, 1.0) * shape.halfSide
    if isinstance(shape, coal.Cylinder):
        around = directions[:, :2] / np.linalg.norm(directions[:, :2], axis=1, keepdims=True)
        return np.c_[shape.radius * around, shape.halfLength * directions[:, 2].clip(-1.0, 1.0)]
    corners = np.array(shape.vertices())
    mixes = random.dirichlet([0.5] * 3, 400)[..., None] * random.choice(corners, (400, 3))
    return np.vstack([corners, mixes.sum(axis=1)])


def test_spheres_contain_every_link_however_far_the_fingers_are_open(arm):
    parameters, model, shapes = arm
    body, random = body_of(parameters), np.random.default_rng(1)
    assert len(body.spheres) <= parameters.robot.spheres
    for _ in range(4):
        position, data, base = placed(parameters, model, random)
        centres = body.pose(position)["centres"]
        for shape in shapes.geometryObjects:
            pose = base.inverse() * data.oMi[shape.parentJoint] * shape.placement
            points = points_in(shape.geometry, random) @ pose.rotation.T + pose.translation
            name = model.frames[shape.parentFrame].name
            own = [k for k, sphere in enumerate(body.spheres) if sphere.solid.name == name]
            distances = np.linalg.norm(points[:, None] - centres[own], axis=2)
            assert (distances - body.chains[0]["radii"][own]).min(axis=1).max() <= 1e-9


def spare(body, position):
    chain = body.chains[0]
    centres = body.pose(position)["centres"][chain["pairs"][: chain["pair_count"]]]
    distances = np.linalg.norm(centres[:, 0] - centres[:, 1], axis=1)
    return (distances - chain["apart"][: chain["pair_count"]]).min()


def touches_itself(physics, position):
    physics.place(position)
    physics._call("performCollisionDetection")
    return physics.is_touching() and any(
        each[8] <= 0.0 for each in physics._call("getContactPoints", physics._arm, physics._arm)
    )


@pytest.fixture(params=["panda", "iiwa"])
def simulated(request):
    parameters, far_off = simulated_arm(request.param), np.array([[[3, 3, 0], [4, 4, 1.0]]])
    physics = ArmPhysics(parameters, Scene(READY, 1.0, far_off))
    yield body_of(parameters), physics
    physics.close()


def test_the_pairs_tell_each_contact_of_the_arm_with_itself_and_leave_most_poses_free(simulated):
    body, physics = simulated
    positions = np.random.default_rng(2).uniform(*body.limits, (400, 7))
    touches = np.array([touches_itself(physics, each) for each in positions])
    is_refused = np.array([spare(body, each) < 0.0 for each in positions])
    assert touches.sum() > 10
    assert is_refused[touches].all()
    assert is_refused[~touches].mean() < 0.12


def test_the_lightest_touch_of_a_wrist_is_told_with_no_help_from_the_margin(simulated):
    (body, physics), edges = simulated, []
    for wrist in np.random.default_rng(3).uniform(*body.limits[:, 5:], (400, 2)):
        free, touching = np.r_[READY[:5], 1.2, wrist[1]], np.r_[READY[:5], wrist]
        if touches_itself(physics, touching):
            for _ in range(8):
                middle = (free + touching) / 2.0
                is_touching = touches_itself(physics, middle)
                free, touching = (free, middle) if is_touching else (middle, touching)
            edges.append(spare(body, touching))
    assert len(edges) > 10
    assert max(edges) < 0.0


def test_a_hand_that_grazes_the_forearm_between_any_sampled_poses_is_told():
    assert spare(body_of(panda()), [-0.763, -0.973, -1.488, -1.133, -2.579, 0.696, -0.751]) < 0.0


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"robot.joints": ["slew", "tilt", "extend"]}, r"from the base on: \[slew, extend, tilt\]"),
        ({"robot.joints": ["slew", "extend", "wave"]}, "no moving joint wave"),
        ({"robot.joints": ["slew", "slew", "tilt"]}, "names a joint twice"),
        ({"robot.braking": [1.0, 1.0]}, "robot.braking needs 3 numbers"),
        ({"robot.max_velocity": [2.0, 1.5, 2.0]}, "extend is over the URDF's limit of 1"),
        ({"robot.tool_frame": "boom"}, "robot.tool_frame needs hand"),
        ({"base_frame_id": "mast"}, "base_frame_id needs world or base"),
        ({"robot.ignored_pairs": ["base foot"]}, "needs pairs out of base, boom"),
        ({"robot.urdf": "package://nowhere/a.urdf"}, "no installed package"),
        ({"workspace": [0, 0, 0, 1, 1]}, "workspace needs six numbers"),
        ({"odom_topic": "odom"}, "odom_topic is a parameter of another robot.kind"),
        ({"left.type": "scan"}, "left.type needs to be pointcloud"),
        ({"contact.wrench_topic": "wrench"}, "need each other"),
    ],
)
def test_wrong_parameters_are_refused_by_name(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        body_of(gantry(tmp_path, **changes))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (GANTRY[:200], "gantry.urdf: "),
        (GANTRY.replace('"0.04"', '"${radius}"'), "xacro"),
        (GANTRY.replace('<sphere radius="0.03"/>', '<mesh filename="lost.stl"/>'), "lost.stl"),
        (GANTRY.replace("collision>", "visual>"), "no moving link a <collision>"),
        (GANTRY.replace('radius="0.03"', 'radius="0,03"'), "link hand"),
    ],
    ids=["cut short", "xacro", "lost mesh", "no shapes", "a shape that cannot be read"],
)
def test_an_unusable_urdf_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        body_of(gantry(tmp_path, text))


def test_a_live_change_finds_the_same_body():
    assert body_of(panda(margin=0.05, **{"robot.braking": [1.0] * 7})) is body_of(panda())


def test_a_body_is_kept_until_its_urdf_or_a_mesh_changes(tmp_path, monkeypatch):
    def write_mesh(size):
        corners = "".join(
            f"v {x} {y} {z}\n" for x, y, z in size * np.vstack([np.eye(3), -np.ones(3)])
        )
        (tmp_path / "hand.obj").write_text(corners + "f 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n")

    def hand_s_reach(text):
        bodies._kept.cache_clear()  # as in a new process
        spheres = body_of(gantry(tmp_path, text)).spheres
        cells = np.vstack([each.cell for each in spheres if each.solid.name == "hand"])
        return cells.max()

    text = GANTRY.replace('<sphere radius="0.03"/>', '<mesh filename="hand.obj"/>')
    write_mesh(0.02)
    assert hand_s_reach(text) == pytest.approx(0.02)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "ocular_safety.robots.arm.assembly", None)
        patch.delattr("ocular_safety.robots.arm.assembly")
        assert hand_s_reach(text) == pytest.approx(0.02)
    write_mesh(0.03)
    assert hand_s_reach(text) == pytest.approx(0.03)
    assert hand_s_reach(text.replace('.obj"', '.obj" scale="2 2 2"')) == pytest.approx(0.06)
