"""The arrays that an arm's kernels share. Lengths are in the base frame unless they say not."""

from ocular_safety.jit import struct
from ocular_safety.parameters.arm import MAX_JOINTS, MAX_SPHERES

ROWS = 6
MAX_BALLS = 40_000  # of one source
HISTORY = 1024  # commands
DIRECTIONS = 98  # in which a cell's extent is kept, for masking
BLOCK = 4  # points of the lattice along a block's side, so that each has a bit in one integer
MAX_BLOCKS = 32  # along the lattice's side
EVERY_POINT = -1  # of a block, as its bits

OBSTACLE, SELF, WORKSPACE, JOINT, UNSEEN, FORCE = range(1, 7)
CAUSES = (
    "",
    "an obstacle is in the envelope",
    "the arm would touch itself",
    "the arm would leave the workspace",
    "a joint would pass its limit",
    "the envelope reaches unseen space",
    "the force would pass contact.max_force",
    "the force could pass contact.max_force",  # by what the tool is about to touch
)

_JOINTS = "f8", (MAX_JOINTS,)

# The tool point follows the spheres, as one more with no radius.
CHAIN = struct(
    joints="i8",
    origins=("f8", (MAX_JOINTS, 3, 4)),  # of each joint, in the frame of the one before
    axes=("f8", (MAX_JOINTS, 3)),
    turns=("u1", (MAX_JOINTS,)),  # or else it slides
    lower=_JOINTS,
    upper=_JOINTS,
    spheres="i8",
    starts=("i8", (MAX_JOINTS + 2,)),  # each link's first sphere
    links=("i8", (MAX_SPHERES + 1,)),
    offsets=("f8", (MAX_SPHERES + 1, 3)),  # in the link's frame
    radii=("f8", (MAX_SPHERES + 1,)),
    extents=("f8", (MAX_SPHERES, DIRECTIONS)),
    pair_count="i8",
    pairs=("i2", (MAX_SPHERES * MAX_SPHERES // 2, 2)),  # the one nearer the base comes first
    apart=("f8", (MAX_SPHERES * MAX_SPHERES // 2,)),  # the least distance between their centres
)

POSE = struct(
    frames=("f8", (MAX_JOINTS + 1, 3, 4)),  # of each link
    centres=("f8", (MAX_SPHERES + 1, 3)),
    jacobians=("f8", (MAX_SPHERES + 1, MAX_JOINTS, 3)),
    levers=("f8", (MAX_SPHERES + 1, MAX_JOINTS)),  # their lengths
)

# Where a stop may take each joint, from its measured position.
SPAN = struct(
    velocity=_JOINTS,  # the candidate
    low=_JOINTS,  # at its end
    high=_JOINTS,
    least=_JOINTS,  # at any time
    most=_JOINTS,
    radius=_JOINTS,  # the same, about the middle
)

# One clearance, as a linear function of the joints.
ROW = struct(
    cause="i8",
    sphere="i8",
    first="i8",  # only the joints from this one up to the sphere's link change it
    last="i8",
    gradient=_JOINTS,
    clearance="f8",  # at the measured position
    margin="f8",
    for_zero="f8",  # the least that it would be if zero were sent
    urgency="f8",  # about the share of the candidate that it allows
)

# A lattice of points over the workspace.
SIGHT = struct(
    is_used="?",  # not while a caller vouches for the view
    origin=("f8", (3,)),
    spacing="f8",
    shape=("i8", (3,)),  # in blocks
    unseen=("i8", (MAX_BLOCKS,) * 3),
    stale=("i8", (MAX_BLOCKS,) * 3),  # not seen in the block's present period
    periods=("i8", (MAX_BLOCKS,) * 3),
)

STATE = struct(
    chain=CHAIN,
    sight=SIGHT,
    creep="f8",
    top_speed=_JOINTS,
    margin="f8",
    self_margin="f8",
    joint_margin="f8",
    max_steering="f8",
    workspace=("f8", (2, 3)),
    reach="f8",  # from the base frame, beyond which no obstacle matters
    region=("f8", (2, 3)),
    braking=_JOINTS,
    lag="f8",
    stray=_JOINTS,  # how far the others may drag each joint, in a stop from `stray_speed`
    stray_speed=_JOINTS,
    sent_count="i8",
    sent_at=("f8", (HISTORY,)),
    sent=("f8", (HISTORY, MAX_JOINTS)),
    force=("f8", (3,)),  # on the tool
    forced_at=("f8", (3,)),  # where the tool was then
    force_limit="f8",
    stiffness="f8",
    is_in_region="?",
    now="f8",
    hold="f8",
    position=_JOINTS,
    flight=_JOINTS,  # what the commands in flight ask for
    # When a candidate takes effect, of a joint that errs upwards and of one that errs downwards,
    # the latter with its signs reversed.
    travels=("f8", (2, MAX_JOINTS)),
    speeds=("f8", (2, MAX_JOINTS)),
    peaks=("f8", (2, MAX_JOINTS)),
    middle=_JOINTS,  # of the stop that zero would give, from `position`
    posed=_JOINTS,  # the same, from the joints' zero
    pose=POSE,  # there
    zero=SPAN,
    span=SPAN,
    searched="f8",  # the share of the candidate that `search` and the next three are for
    search=SPAN,
    moves=("f8", (MAX_SPHERES, MAX_JOINTS)),  # of a sphere from `pose`, by the joints from each on
    boxes=("f8", (MAX_SPHERES + 1, 2, 3)),  # around its linearised path; then around a link's
    pads=("f8", (MAX_SPHERES,)),  # what its radius and the remainder add to that
    soonest="f8",  # in which a sphere would meet an unseen point, s
    row=ROW,
    row_count="i8",
    rows=(ROW, (ROWS,)),
    is_steering="?",
    share="f8",  # of the last linearised candidate, which keeps every row
)

# Obstacles are balls, sorted into clusters that have a ball around them.
SOURCE = struct(
    count="i8",
    balls=("f8", (MAX_BALLS, 5)),  # the centre, the radius, and when it was seen
    cluster_count="i8",
    clusters=("f8", (MAX_BALLS, 4)),
    starts=("i8", (MAX_BALLS + 1,)),
    near=("u4", (MAX_BALLS,)),  # the clusters near one link
)
