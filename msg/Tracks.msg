# Everything that a tracker follows at one moment. With nothing to follow, send it empty.

std_msgs/Header header  # when they were there; any level frame that TF connects to the base

uint32[] ids            # one for each track, the same from message to message
float64[] positions     # [track][x, y], m
float64[] velocities    # [track][x, y] over the ground, along the frame's axes, m/s
float64[] radii         # [track]: of a disc that holds it, m
float64[] paths         # [track][12][x, y]: positions 0.4 s apart; empty for constant velocity
