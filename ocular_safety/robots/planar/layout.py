"""The memory that the planar kernels share. Positions are in the motion estimator's frame."""

from ocular_safety.jit import struct
from ocular_safety.parameters.footprint import MAX_VERTICES
from ocular_safety.records.knowledge import MAX_GRID_SIZE, MAX_SPEEDS, MAX_STRETCHES
from ocular_safety.records.tracks import FUTURE_STEPS, MAX_TRACKS

MAX_POINTS = 400_000
CHUNK = 16  # neighbouring points that share a bounding circle
BATCH = 16  # points that are swept together
BEARINGS = 360
MAX_VIEWS = 12
SPECKLES = 8192
MAX_RIM = 64
MAX_SENT = 2048
MAX_POSES = 96
MAX_PATHS = 32
MAX_MOVERS = 4 * MAX_TRACKS
ROWS = 8  # one for each side of four ways to stop

# Ways to stop: all axes in proportion; turning ends at once; the robot slides straight on while
# it keeps turning, as a body that slides and spins ends both together; travelling ends at once;
# only the wheels of one side grip, and drive the robot ahead or back in place of turning it.
ARC, TANGENT, SKID, SPIN, AHEAD, BACK = range(6)

POSE = struct(x="f8", y="f8", cos="f8", sin="f8")

EDGE = struct(x="f8", y="f8", along_x="f8", along_y="f8", length="f8")

SHAPE = struct(
    edge_count="i8",
    edges=(EDGE, (MAX_VERTICES,)),  # counter-clockwise
    box=("f8", (4,)),  # least x, greatest x, least y, greatest y
    radius="f8",
    is_round="?",  # turning then sweeps nothing
    width="f8",  # the narrower side of the box
    rim_count="i8",
    rim=("f8", (MAX_RIM, 2)),  # points spread along the outline
)

VIEW = struct(
    stamp="f8",
    pose=POSE,  # at the sensor, turned as the base is
    is_complete="?",  # no bearing is blind
    free=("f4", (BEARINGS,)),  # how far each bearing was seen to be free; 0 where blind
    is_open=("u1", (BEARINGS,)),  # the sensor's range ends that bearing, not an obstacle
)

SPECKLE = struct(x="f8", y="f8", stamp="f8", sightings="i8")

ZONE = struct(shape=SHAPE, min_points="i8", ratio="f8", linear_limit="f8", angular_limit="f8")

_POINTS = ("f8", (MAX_POINTS,))
SOURCE = struct(
    stamp="f8",
    interval="f8",  # since the message before
    messages="i8",
    speckles=(SPECKLE, (SPECKLES,)),  # a hash table of lone returns
    count="i8",
    x=_POINTS,
    y=_POINTS,
    gap=_POINTS,  # to the next beam
    top=_POINTS,  # the height above the sensor
    until=_POINTS,  # when it is dropped
    chunks=("f8", (MAX_POINTS // CHUNK, 3)),  # x, y, radius
    view_count="i8",  # 0 for bare points, which vouch for all the space between them
    views=(VIEW, (MAX_VIEWS,)),  # the newest, and then a ring of earlier ones
    last_kept="i8",  # the ring's newest
)

_ENTRIES = (MAX_STRETCHES + 1, MAX_SPEEDS, 3)
FLOOR = struct(
    slope_loss="f8",  # m/s² of braking
    unseen="i8",  # the table's last stretch
    speed_count="i8",
    speeds=("f8", (MAX_SPEEDS, 3)),
    braking=("f8", _ENTRIES),
    lag=("f8", _ENTRIES),
    drift=("f8", _ENTRIES),
    doubt=("i8", _ENTRIES),
    stretch=("f8", _ENTRIES),
    best_traction="f8",  # of any floor in the table
    grid_size="i8",
    cell_size="f8",
    grid=POSE,  # its cosine and sine are over `cell_size`, so that it turns metres into cells
    cells=("u1", (MAX_GRID_SIZE, MAX_GRID_SIZE)),
)

FORECAST = struct(
    stamp="f8",
    x="f8",
    y="f8",
    vx="f8",
    vy="f8",
    top_speed="f8",
    spread="f8",  # the factor on the deviation for its region
    has_path="?",  # which replaces the constant velocity
    offsets=("f8", (FUTURE_STEPS + 1, 2)),  # from x, y at each step, the first being 0
)

MOVER = struct(
    tracker="i8",  # the number of its source, or -1 for the user's tracker
    id="i8",  # that the tracker gave it
    serial="i8",  # unique among all trackers
    is_listed="?",  # in the report that is being read
    radius="f8",
    path_stamp="f8",
    forecasts=(FORECAST, (2,)),  # the newest, and an earlier one that is being scored
    score="f8",  # of that one so far; negative until it has met an outcome
)

CROWD = struct(
    deviation="f8",
    hidden_speed="f8",
    last_serial="i8",
    count="i8",
    movers=(MOVER, (MAX_MOVERS,)),
    score_count="i8",
    scores=("f8", (MAX_MOVERS,)),  # of the forecasts that the last report ended
)

# Where a path first comes too near a point. Vectors are in the robot's frame at that moment.
CONTACT = struct(
    progress="f8",
    x="f8",
    y="f8",  # the point, in the estimator's frame
    normal_x="f8",
    normal_y="f8",
    approach="f8",  # clearance lost for each metre of progress
)

PATH = struct(
    manner="i8",  # one of the ways to stop
    guide="i8",  # itself, or for a path between two others, the nearer of them
    side="f8",  # share of the sideways error, from -1 (right) to 1 (left)
    count="i8",
    poses=(POSE, (MAX_POSES,)),
    progress=("f8", (MAX_POSES,)),  # m of travel plus radius times turn
    duration="f8",  # until the robot is at rest
    drift="f8",
    weakest="f8",  # the least braking ahead that it met
    doubt="i8",
    contacts=(CONTACT, (2,)),  # on the right and on the left
    unseen_at="f8",  # progress
    # When a mover, or someone hidden, could first touch it; infinite if not before the rest.
    mover_at="f8",
    hidden_at="f8",
)

_LANES = ("f8", (BATCH,))
SWEPT = struct(
    count="i8",
    x=_LANES,
    y=_LANES,
    pad=_LANES,
    clearance=_LANES,  # the pad, or less for a point that is nearer already
    # Each point's way past the robot along one segment, and the share of it before a contact.
    ray_x=_LANES,
    ray_y=_LANES,
    ray_dx=_LANES,
    ray_dy=_LANES,
    hit=_LANES,
)

STATE = struct(
    shape=SHAPE,
    is_omni="?",
    max_curvature="f8",  # of an Ackermann robot; 0 for the others
    deadband=("f8", (3,)),
    max_velocity=("f8", (3,)),
    margin="f8",
    max_steering="f8",
    cornering_share="f8",
    creep_speed="f8",
    command_timeout="f8",
    floor=FLOOR,
    crowd=CROWD,
    sent_count="i8",
    sent=("f8", (MAX_SENT, 4)),  # a ring of time and velocity
    # Set for each decision:
    now="f8",
    hold="f8",
    age="f8",  # of the oldest source
    elapsed="f8",  # since the last output
    last=("f8", (3,)),  # that output, or the measured velocity if there was none
    measured=("f8", (3,)),
    braking=("f8", (3,)),  # under the robot
    traction=("f8", (3,)),
    over_ground=("f8", (2,)),
    may_be_split="?",  # the wheels may stand on different floors
    lag="f8",
    weakest="f8",  # braking along the last envelope
    is_doomed="?",  # the commands in flight already lead into contact
    # Pose and velocity when a new command takes effect, with yaw lingering and yaw prompt; then
    # as measured, for a robot that does not follow the commands in flight.
    committed=("f8", (3, 8)),  # each ends in its yaw's cosine and sine
    path_count="i8",
    paths=(PATH, (MAX_PATHS,)),
    trial=PATH,
    batch=SWEPT,
    basis=("f8", (2, 3)),  # the velocity that a unit of each QP variable adds
)
