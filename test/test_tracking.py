import math
import shutil

import numpy as np
import pytest
from conftest import make_filter
from plant import box, wall
from walking import body, busy_loop, legs, movers_during

from ocular_safety.logs.bags import Bag

REST = 0.0, 0.0, 0.0
ROOM = box(0.5, 0.3, 6.0)


def clutter(seed):
    random = np.random.default_rng(seed)
    places = [place for place in random.uniform(-5.0, 5.0, (30, 2)) if math.hypot(*place) > 2.2]
    posts = [body(place, (0.0, 0.0), random.uniform(0.02, 0.3)) for place in places[6:]]
    return [*ROOM, *(side for place in places[:6] for side in box(*place, 0.3))], posts


@pytest.mark.parametrize("shape", [body, legs])
@pytest.mark.parametrize("beams", [360, 1440])
@pytest.mark.parametrize(
    ("start", "velocity"), [((3.5, 0.2), (-1.3, 0.0)), ((-2.0, -1.2), (0.0, 1.0))]
)
def test_a_walker_is_found_within_half_a_second_with_its_velocity(shape, beams, start, velocity):
    """The second one crosses the seam of the scan."""
    loop = busy_loop(ROOM, [shape(start, velocity)])
    loop.plant.beams = beams
    seen = movers_during(loop, REST, 2.0)[4:]
    assert {tuple(tracks.ids) for tracks in seen} == {tuple(seen[0].ids[:1])} != {()}
    for tracks in seen:
        discs = loop.plant.discs(tracks.stamp)
        reach = np.hypot(*(discs[:, :2] - tracks.positions[0]).T) + discs[:, 2]
        assert reach.max() < tracks.radii[0] + 0.12
    errors = [math.dist(tracks.velocities[0], velocity) for tracks in seen]
    assert np.median(errors) < 0.2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("command", "misreading"),
    [
        ((0.0, 0.0, 1.8), REST),
        ((0.6, 0.0, 0.6), REST),
        ((0.0, 0.0, 1.0), (0.0, 0.0, 0.6)),
        ((0.5, 0.0, 0.5), (0.0, 0.0, -0.5)),
        ((0.3, 0.0, 0.0), (1.0, 0.0, 0.0)),
    ],
    ids=["spins", "circles", "turns less than it reads", "turns unawares", "wheels spin"],
)
def test_walls_and_posts_do_not_move_when_the_robot_turns_or_skids(seed, command, misreading):
    loop = busy_loop(*clutter(seed), seed=seed)
    loop.drive(REST, 0.3)
    loop.plant.misreading = np.array(misreading)
    assert not any(len(tracks.ids) for tracks in movers_during(loop, command, 3.0))
    assert abs(loop.plant.pose[0]) + abs(loop.plant.pose[2]) > 0.5


@pytest.mark.parametrize("misreading", [(0.5, 0.0, 0.0), (0.0, 0.4, 0.0), (0.0, 0.0, 0.2)])
def test_posts_do_not_move_in_a_skid_with_no_wall_in_view(misreading):
    loop = busy_loop([], clutter(0)[1])
    loop.drive((0.3, 0.0, 0.0), 0.5)
    loop.plant.misreading = np.array(misreading)
    assert not any(len(tracks.ids) for tracks in movers_during(loop, (0.3, 0.0, 0.0), 3.0))


def test_a_group_that_sets_off_together_is_no_skid():
    row = [body((3.0, y), (-1.0, 0.0), 0.2) for y in (-1.5, -0.75, 0.0, 0.75, 1.5)]
    waiting = [lambda now, each=each: each(max(now - 1.0, 0.0) ** 2 / 2.0) for each in row]
    tracks = movers_during(busy_loop([], waiting), REST, 2.2)[-1]
    assert len(tracks.ids) == 5
    assert (tracks.velocities[:, 0] < -0.7).all()


def test_weak_returns_make_few_movers_and_hide_no_walker():
    """At the end of its range, a cheap scanner loses many beams and errs by a decimetre."""
    crates = [side for place in ((4.0, 1.5), (-3.5, 2.0), (0.5, -4.0)) for side in box(*place, 0.4)]
    loop, random = busy_loop(crates, [], {"scan.invalid_is_free": True}), np.random.default_rng(0)
    clean = loop.plant.scan

    def weak(now):
        scan = clean(now)
        is_far = scan.ranges > 3.0
        scan.ranges[is_far] += random.normal(0.0, 0.07, is_far.sum())
        scan.ranges[is_far & (random.random(360) < 0.3)] = np.inf
        return scan

    loop.plant.scan = weak
    seen = movers_during(loop, (0.0, 0.0, 0.3), 30.0)
    assert np.mean([len(tracks.ids) > 0 for tracks in seen]) < 0.15
    loop.plant.things.append(body((39.0, 0.0), (-1.2, 0.0)))
    assert movers_during(loop, REST, 0.7)[-1].positions == pytest.approx(
        np.array([(2.3, 0.0)]), abs=0.2
    )


def test_a_runner_is_found():
    tracks = movers_during(busy_loop(ROOM, [body((5.5, 1.0), (-5.5, 0.0))]), REST, 0.6)[-1]
    assert tracks.velocities[0] == pytest.approx((-5.5, 0.0), abs=0.5)


@pytest.mark.parametrize("has_company", [False, True])
def test_among_walkers_whatever_steps_into_view_is_a_mover_at_once(has_company):
    loop = busy_loop(ROOM, [body((-3.0, -2.0), (0.0, 1.0))] * has_company)
    loop.drive(REST, 2.5)
    loop.plant.things.append(body((5.0, 0.0), (-1.0, 0.0)))
    assert (movers_during(loop, REST, 0.1)[0].positions[:, 0] > 0.0).any() == has_company


def test_people_abreast_keep_their_own_legs():
    """In mid-stride, the nearest leg to each is the other person's."""
    pair = [legs((3.0, y), (-1.3, 0.0)) for y in (0.5, 1.1)]
    seen = movers_during(busy_loop(ROOM, pair), REST, 4.0)[15:]
    for y in (0.5, 1.1):
        errors = [
            np.hypot(*(each.positions - (3.0 - 1.3 * each.stamp, y)).T).min() for each in seen
        ]
        assert np.mean(errors) < 0.05


def test_a_walker_who_turns_away_from_the_scanner_stays_a_mover():
    def walker(now):
        return [(1.0 + max(now - 1.5, 0.0), min(now - 1.5, 0.0), 0.25)]

    seen = movers_during(busy_loop(box(0.0, 0.0, 11.0), [walker]), REST, 8.0)
    assert all(len(tracks.ids) for tracks in seen[5:])


def test_a_walker_keeps_its_true_speed_while_odometry_errs():
    loop = busy_loop(ROOM, [body((4.0, -1.5), (0.0, 1.0))])
    loop.plant.misreading = np.array([0.0, 0.0, 0.5])  # alone, 2 m/s at that distance
    speeds = [np.hypot(*tracks.velocities.T) for tracks in movers_during(loop, REST, 2.0)[6:]]
    assert np.array(speeds) == pytest.approx(1.0, abs=0.25)


@pytest.mark.parametrize("flakes", [5, 20, 60])
def test_snow_makes_no_movers_and_hides_no_legs(flakes):
    walker = legs((2.0, -2.0), (0.0, 1.0))
    loop, random = busy_loop(ROOM, []), np.random.default_rng(flakes)
    clean = loop.plant.scan

    def snowy(now):
        scan = clean(now)
        beams = random.integers(0, 360, flakes)
        scan.ranges[beams] = np.minimum(scan.ranges[beams], random.uniform(0.4, 3.0, flakes))
        return scan

    loop.plant.scan = snowy
    assert not any(len(tracks.ids) for tracks in movers_during(loop, REST, 8.0))
    loop.plant.things.append(lambda now: walker(now - 8.0))
    found = [
        (np.hypot(*(tracks.positions - (2.0, tracks.stamp - 10.0)).T) < 0.4).any()
        for tracks in movers_during(loop, REST, 3.0)[15:]
    ]
    assert np.mean(found) > (0.9 if flakes < 60 else 0.5)


def test_chair_legs_and_a_railing_do_not_move():
    chairs = [(x + dx, 2.0 + dy) for x in range(2, 9, 2) for dx in (0, 0.4) for dy in (0, 0.4)]
    railing = [(x, -1.5) for x in np.arange(0.0, 10.0, 0.5)]
    poles = [body(place, (0.0, 0.0), 0.015) for place in chairs + railing]
    seen = movers_during(busy_loop(box(0.0, 0.0, 11.0), poles), (1.0, 0.0, 0.0), 8.0)
    assert not any(len(tracks.ids) for tracks in seen)


def test_a_wall_that_the_scanners_own_posts_cut_up_does_not_move_but_a_walker_does():
    loop = busy_loop([wall(0.8, -math.pi / 2.0)], [])
    clean = loop.plant.scan

    def with_holes(now):
        scan = clean(now)
        scan.ranges[np.arange(360) % 30 < 6] = np.inf
        return scan

    loop.plant.scan = with_holes
    assert not any(len(tracks.ids) for tracks in movers_during(loop, (0.6, 0.0, 0.03), 4.0))
    loop.plant.things.append(body((11.0, 0.8), (-1.2, 0.0)))
    assert len(movers_during(loop, REST, 1.0)[-1].ids) == 1


def test_people_who_walk_abreast_are_not_a_wall():
    row = [body((4.0, y), (-1.2, 0.0)) for y in (-0.9, -0.3, 0.3, 0.9)]
    tracks = movers_during(busy_loop([wall(7.0)], row), REST, 1.5)[-1]
    assert sorted(tracks.positions[:, 1]) == pytest.approx([-0.9, -0.3, 0.3, 0.9], abs=0.1)
    assert tracks.velocities[:, 0] == pytest.approx(-1.2, abs=0.25)


def test_a_mover_outlasts_a_pillar_and_settles_once_it_stands():
    walker = body((3.0, -1.5), (0.0, 1.0))
    things = [lambda now: walker(min(now, 3.0)), body((1.5, 0.0), (0.0, 0.0), 0.15)]
    seen = movers_during(busy_loop(ROOM, things), REST, 9.0)
    assert {tuple(tracks.ids) for tracks in seen[4:45]} == {tuple(seen[4].ids[:1])} != {()}
    assert not len(seen[-1].ids)


def test_a_scanner_may_change_its_size_and_tracking_may_be_switched_off():
    loop = busy_loop(ROOM, [body((3.0, -2.0), (0.0, 1.0))])
    loop.drive(REST, 1.0)
    loop.plant.beams = 500
    assert len(movers_during(loop, REST, 0.6)[-1].ids) == 1
    people = loop.safety.parameters.people.model_copy(update={"from_scans": False})
    loop.safety.reconfigure(loop.safety.parameters.model_copy(update={"people": people}))
    assert not any(len(tracks.ids) for tracks in movers_during(loop, REST, 0.6))


@pytest.mark.parametrize(("name", "most"), [("drive_square", 0.05), ("obstacle-avoider", 0.2)])
def test_a_real_cheap_scanner_shows_few_movers(data, tmp_path, name, most):
    overrides = {"scan.invalid_is_free": True, "source_timeout": 1.0}
    senses, counts = make_filter(**overrides).senses, []
    with Bag(shutil.copytree(data / "neato" / name, tmp_path / name)) as bag:
        for _, _, transforms in bag.records(["/tf_static"]):
            senses.frames.update(transforms)
        for now, topic, record in bag.records(["/odom", "/scan"]):
            if topic == "/odom":
                senses.on_odometry(now, record)
            else:
                senses.on_scan(now, "scan", record)
                counts.append(len(senses.people.tracks().ids))
    assert len(counts) > 150
    assert np.count_nonzero(counts) < most * len(counts)
