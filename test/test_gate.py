"""The gate and the supervisor, and proof that these checks notice any small change to them."""

import ast
import copy
import inspect
import math
import types

import numpy as np
import pytest
from conftest import OMNI, make_filter
from numba import TypingError

from ocular_safety.filter import gate, supervisor
from ocular_safety.robots.planar import limits
from ocular_safety.sensing.health import Health

AHEAD = np.array([1.0, 0.0, 0.0])
CAR = {"robot.kind": "ackermann", "robot.min_turning_radius": 2.0}
FILTERS = {"plain": make_filter(), "omni": make_filter(**OMNI), "car": make_filter(**CAR)}


def facing(distance, velocity=AHEAD):
    """The robot at 1 m/s. Its envelope ends 1.15 m ahead, and a last resort at 0.985 m."""
    safety = FILTERS["plain"]
    safety.reset()
    safety.senses.on_velocity(0.0, velocity)
    safety.senses.on_points(0.0, [[distance, 0.0]])
    safety.robot.begin(0.0, safety.senses.motion.latest, 0.03)
    return safety.robot


def check_gate(module):
    assert module.Gate(facing(1.2)).objection(AHEAD, AHEAD) == ""
    assert module.Gate(facing(1.1)).objection(AHEAD, AHEAD) == "obstacle in the envelope"
    assert module.Gate(facing(9.0)).objection(AHEAD, AHEAD / 2) == "the candidate breaks a limit"
    np.testing.assert_allclose(module.Gate(facing(1.0)).fall_back(AHEAD), (0.92, 0.0, 0.0))
    assert module.Gate(facing(0.97)).fall_back(AHEAD).tolist() == [0.0, 0.0, 0.0]
    assert module.Gate(facing(9.0, 3 * AHEAD)).fall_back(3 * AHEAD).tolist() == [0.0, 0.0, 0.0]


def check_permission(module):
    function = getattr(module.is_permitted, "py_func", module.is_permitted)
    for robot, candidate, command, expected in [
        ("plain", (2.0, 0.0, 2.0), (2.0, 0.0, 2.0), True),
        ("plain", (2.001, 0.0, 0.0), (3.0, 0.0, 0.0), False),
        ("plain", (-2.001, 0.0, 0.0), (-3.0, 0.0, 0.0), False),
        ("plain", (0.0, 0.001, 0.0), (1.0, 1.0, 0.0), False),
        ("plain", (0.0, 0.0, 2.001), (0.0, 0.0, 3.0), False),
        ("plain", (math.nan, 0.0, 0.0), (1.0, 0.0, 0.0), False),
        ("plain", (1.001, 0.0, 0.0), (1.0, 0.0, 0.0), False),
        ("plain", (1.0 + 1e-9, 0.0, 0.0), (1.0, 0.0, 0.0), True),
        ("plain", (-0.001, 0.0, 0.0), (1.0, 0.0, 0.0), False),
        ("plain", (0.0, 0.0, -0.5 - 0.2 - 1e-9), (0.0, 0.0, -0.5), True),
        ("plain", (1.0, 0.0, -0.701), (1.0, 0.0, -0.5), False),
        ("omni", (0.6, 0.8, 0.0), (0.0, 1.0, 0.0), True),
        ("omni", (0.6, 0.801, 0.0), (0.0, 1.0, 0.0), False),
        ("omni", (0.0, -0.5, 0.0), (0.5, 1.0, 0.0), False),
        ("omni", (-0.5, 0.2, 0.0), (0.5, 2.0, 0.0), True),
        ("omni", (0.2, -0.5, 0.0), (2.0, 0.5, 0.0), True),
        ("car", (-1.0, 0.0, 0.5 + 1e-9), (-1.0, 0.0, 1.0), True),
        ("car", (1.0, 0.0, -0.501), (1.0, 0.0, -1.0), False),
    ]:
        states = FILTERS[robot].senses.robot.states.view(np.recarray)
        # Apart from the assertion, which would print the whole state for each mutant.
        verdict = function(states, np.array(candidate), np.array(command))
        assert verdict is expected, candidate


def check_supervisor(module):
    first, second = Health("odometry"), Health("scan")
    judge = module.Supervisor([first, second])
    for health in (first, second):
        health.set_timeout(0.5, 1.0)
        assert judge.fault(1.0) == f"{health.name}: nothing received"
        health.accept(1.0, 1.0)
    assert judge.fault(1.5) == ""
    assert judge.fault(1.501) == "odometry: older than source_timeout"
    second.problem = "on fire"
    assert judge.fault(1.0) == "scan: on fire"
    assert judge.refusal(1e100, 0.25, 0.25) == ""
    for size in (math.nan, math.inf, 1.1e100):
        assert judge.refusal(size, 0.0, 0.25) == "the command is not finite"
    for age in (0.251, -0.251, math.nan):
        assert "use_sim_time" in judge.refusal(1.0, age, 0.25)


SWAPS = {
    ast.LtE: (ast.Lt, ast.Gt),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.And: (ast.Or,),
}


def variants(node):
    """What one node of the syntax tree may be replaced by."""
    changed = copy.deepcopy(node)
    if isinstance(node, ast.Compare):
        for swap in SWAPS[type(node.ops[0])]:
            yield ast.Compare(node.left, [swap()], node.comparators)
    elif isinstance(node, ast.BinOp | ast.BoolOp):
        changed.op = SWAPS[type(node.op)][0]()
        yield changed
        for dropped in getattr(node, "values", []):
            yield ast.BoolOp(node.op, [part for part in node.values if part is not dropped])
    elif isinstance(node, ast.If):
        for verdict in (True, False):
            yield ast.If(ast.Constant(verdict), node.body, node.orelse)
    elif isinstance(node, ast.Return) and node.value is not None:
        yield ast.Return(ast.Constant(None))
    elif isinstance(node, ast.Constant) and isinstance(node.value, bool):
        yield ast.Constant(not node.value)
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(node.value - 1)
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "abs":
        yield node.args[0]
    elif isinstance(node, ast.Call) and len(node.args) >= 2 and ast.unparse(node.func) != "norm":
        changed.args[:2] = changed.args[1::-1]
        yield changed


def mutants(target):
    tree = ast.parse(inspect.getsource(target))
    tree.body[0].decorator_list = []
    for node in ast.walk(tree):
        for variant in variants(node):
            yield (
                f"{ast.unparse(node)} -> {ast.unparse(variant)}",
                copy.deepcopy(tree, {id(node): variant}),
            )


CASES = [
    (gate, gate.Gate, check_gate),
    (limits, limits.is_permitted.py_func, check_permission),
    (supervisor, supervisor.Supervisor, check_supervisor),
]
# The robot's state is an array of one element, so its first and its last are the same.
EQUIVALENT = {"check_permission": ["0 -> -1"]}


@pytest.mark.parametrize(("module", "target", "check"), CASES, ids=["gate", "limits", "supervisor"])
def test_holds_and_no_mutant_survives(module, target, check):
    check(module)
    survivors, count = [], 0
    for change, tree in mutants(target):
        scope, count = dict(vars(module)), count + 1
        exec(compile(ast.fix_missing_locations(tree), "<mutant>", "exec"), scope)
        try:
            check(types.SimpleNamespace(**scope))
        except (AssertionError, AttributeError, TypeError, TypingError):
            continue
        survivors.append(change)
    assert count >= 10
    assert survivors == EQUIVALENT.get(check.__name__, [])
