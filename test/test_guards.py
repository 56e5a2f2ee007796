"""The parts of operation that need no ROS graph: restarts, recordings, names and states."""

import subprocess
import sys

import numpy as np
import pytest
from conftest import ROBOT, robot_parameters

from ocular_safety.logs import recordings
from ocular_safety.logs.bags import Bag
from ocular_safety.logs.recent import WINDOW, Entry, RecentMessages
from ocular_safety.parameters.files import load_parameters
from ocular_safety.records.decisions import Decision
from ocular_safety.records.sensors import Command
from ocular_safety.ros import collision_monitor as monitor
from ocular_safety.ros.commands import REFUSED
from ocular_safety.ros.restarts import MOST_RESTARTS, Restarts
from ocular_safety.stack.component import Port
from ocular_safety.stack.heartbeat import BEAT_PERIOD, ECHO, HEARTBEAT
from ocular_safety.stack.lockstep import Lockstep
from ocular_safety.stack.managed_filter import PATIENCE, ManagedFilter
from ocular_safety.stack.ports import Ports
from ocular_safety.stack.watchdog import Watchdog

FLAG = Port("flag", "std_msgs/msg/Bool")
TRUE = b"\x00\x01\x00\x00\x01"  # in CDR
DOUBLING = """
import numba
from ocular_safety.ros.compiling import from_cache

@numba.njit(cache=True)
def double(number):
    return 2 * number

def build(number):
    return double(number)
"""


@pytest.mark.parametrize(("beat", "sends"), [(None, False), (False, False), (True, True)])
def test_the_watchdog_speaks_only_if_an_active_filter_falls_silent(beat, sends):
    parameters, sent = robot_parameters(), []
    loop = Lockstep([Watchdog(parameters, lambda is_on: None)])
    loop.listen(Ports(parameters).command_out, lambda now, command: sent.append(command))
    if beat is not None:
        loop.publish(HEARTBEAT, beat)
    loop.run_until(0.25)
    assert not sent
    loop.run_until(0.3)
    assert [command.velocity.tolist() for command in sent] == [[0.0, 0.0, 0.0]] * sends


def activated(**overrides):
    """The filter, its loop, and a function that says whether a command is answered."""
    parameters, sent = robot_parameters(**overrides), []
    managed, ports = ManagedFilter(parameters), Ports(parameters)
    loop = Lockstep([managed])
    loop.listen(ports.command_out, lambda now, command: sent.append(command))

    def is_answered():
        sent.clear()
        loop.publish(ports.command_in, Command(0.0, np.ones(3)))
        return bool(sent)

    managed.activate()
    return managed, loop, is_answered


def test_after_each_activation_commands_wait_until_the_watchdog_has_heard_a_beat():
    managed, loop, is_answered = activated()
    loop.add(Watchdog(managed.filter.parameters, lambda is_on: None))
    for _ in range(2):
        loop.publish(ECHO, False)
        assert not is_answered()
        managed.beat()
        loop.run_until(loop.now + 0.01)
        assert is_answered()
        managed.deactivate(loop.now)
        loop.run_until(loop.now + 0.01)
        managed.activate()


def test_a_watchdog_that_never_answers_delays_the_start_and_is_reported():
    assert activated(watchdog=False)[2]()
    (managed, _, is_answered), reports = activated(), []
    managed.report = reports.append
    for _ in range(round(PATIENCE / BEAT_PERIOD)):
        assert not is_answered()
        managed.beat()
    assert is_answered()
    assert "no watchdog" in reports[0]


def test_kernels_are_compiled_by_a_child_and_only_once(tmp_path):
    (tmp_path / "doubling.py").write_text(DOUBLING)
    code = "from doubling import *; print(from_cache(build, 21), len(double.stats.cache_hits))"
    for is_first in (True, False):
        result = subprocess.run(
            [sys.executable, "-c", code],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=120,
            check=True,
        )
        assert result.stdout.split()[:2] == ["42", "1"]  # its answer, and a hit in the cache
        assert ("compiling" in result.stderr) == is_first


def test_a_node_that_keeps_dying_stays_down_but_a_rare_death_is_forgiven():
    restarts = Restarts()
    verdicts = [
        restarts.judge("slow start", 1, 90.0 * turn)[0] for turn in range(MOST_RESTARTS + 1)
    ]
    assert verdicts == [True] * MOST_RESTARTS + [False]
    assert all(restarts.judge("rare", -9, 3600.0 * hour)[0] for hour in range(50))
    assert not restarts.judge("misconfigured", REFUSED, 0.0)[0]


def test_recent_messages_are_bounded_in_age_and_size_and_keep_each_last_word():
    mounts, scan = Ports(robot_parameters()).tf_static, Port("scan", "sensor_msgs/msg/LaserScan")
    recent = RecentMessages(most_bytes=100_000)
    for port, data in ((mounts, b"a"), (mounts, b"b"), (FLAG, b"old"), (FLAG, b"new")):
        recent.add(Entry(0, port, data))
    for second in range(100):
        recent.add(Entry(second * 10**9, scan, b"."))
    entries = recent.entries()
    assert [entry.data for entry in entries if entry.port != scan] == [b"a", b"b", b"new"]
    assert entries[-1].nanoseconds - entries[0].nanoseconds == pytest.approx(WINDOW * 1e9)
    for _ in range(100):
        recent.add(Entry(100 * 10**9, scan, bytes(10_000)))
    assert sum(len(entry.data) for entry in recent.entries()) < 110_000


@pytest.mark.parametrize(
    ("limit", "value", "left"), [("MOST_RECORDINGS", 2, 2), ("MOST_BYTES", 1, 1)]
)
def test_only_its_own_oldest_recordings_are_deleted(tmp_path, monkeypatch, limit, value, left):
    def save():
        return folder.save([Entry(1, FLAG, TRUE)], "a cause")

    monkeypatch.setattr(recordings, limit, value)
    folder = recordings.Recordings(tmp_path, {FLAG: "/flag"}, {})
    foreign = tmp_path / "fault_20000101T000000_000000Z" / "metadata.yaml"
    foreign.parent.mkdir()
    foreign.touch()
    renamed = save().rename(tmp_path / "keep_this")
    notes = save() / "notes.md"
    notes.touch()
    saved = [save() for _ in range(4)]
    assert [bag for bag in saved if bag.exists()] == saved[-left:]
    assert foreign.exists()
    assert list(notes.parent.iterdir()) == [notes]
    with Bag(renamed) as bag:
        assert [record for _, _, record in bag.records(["/flag"])] == [True]


@pytest.mark.parametrize("naming", ["/**/safety_filter", "monitor"])
def test_a_section_under_the_given_node_name_applies(tmp_path, naming):
    sections = {"monitor": ["margin: 0.3"], "other": ["margin: 0.9"]}
    sections.setdefault(naming, []).append("node_name: monitor")
    added = (
        f"{name}: {{ros__parameters: {{{', '.join(lines)}}}}}\n" for name, lines in sections.items()
    )
    file = tmp_path / "robot.yaml"
    file.write_text(ROBOT.read_text() + "".join(added))
    parameters = load_parameters(file, "robot1")
    assert (parameters.node_name, parameters.margin) == ("monitor", 0.3)


@pytest.mark.parametrize(
    ("mode", "action", "cause", "zone", "state"),
    [
        ("fallback", "pass", "", "", (monitor.DO_NOTHING, "")),
        ("shadow", "stop", "an obstacle", "", (monitor.DO_NOTHING, "")),
        ("fallback", "stop", "held", "", (monitor.STOP, "held")),
        ("fallback", "limit", "a zone", "near", (monitor.SLOWDOWN, "near")),
        ("fallback", "limit", "top speed", "", (monitor.LIMIT, "limits")),
        ("calibrated", "correct", "an obstacle", "", (monitor.APPROACH, "envelope")),
    ],
)
def test_each_decision_has_its_collision_monitor_state(mode, action, cause, zone, state):
    near = {"near.type": "circle", "near.radius": 1.0, "near.action_type": "slowdown"}
    zones, zero = robot_parameters(polygons=["near"], **near).zones, np.zeros(3)
    decision = Decision(0.0, zero, zero, action, cause, mode, "", zero, zone)
    assert monitor.monitor_state(decision, zones) == state
