# What the robot is driving on. A stretch is all the ground that looks alike.

std_msgs/Header header  # stamp of the observation; the robot's base frame
string bundle           # id of the bundle that defines the encodings

float64[3] grid_pose    # corner of cell (0, 0) in the base frame at the stamp: m, m, rad
float64 cell_size       # m
uint32 grid_size        # cells along each side
uint8[] cells           # the stretch of each cell, [x][y]; 255 where the ground was not seen

float32[] encodings     # [stretch][feature]
bool[] familiar         # [stretch]: whether the bundle was calibrated on such ground
float64[] grip          # [stretch], or one for all: the share of the model's braking that is left

# From how the robot answers its commands: least, likeliest and greatest.
# The likeliest is NaN while the driving does not show it.
float64[3] friction     # of the ground under the robot
float64[3] load         # the robot's mass, over its mass in calibration
float64[3] brakes       # the share of their force that the brakes have left
bool is_untried         # no recent manoeuvre has tested this ground
string finding          # what differs from the calibration; empty if nothing does
