# What the robot is driving on. A stretch is all the ground that looks alike.

std_msgs/Header header  # stamp of the observation; the robot's base frame
string bundle           # id of the bundle that defines the encodings

float64[3] grid_pose    # corner of cell (0, 0) in the base frame at the stamp: m, m, rad
float64 cell_size       # m
uint32 grid_size        # cells along each side
uint8[] cells           # the stretch of each cell, [x][y]; 255 where the ground was not seen

float32[] encodings     # [stretch][feature]
bool[] familiar         # [stretch]: whether the bundle was calibrated on such ground
