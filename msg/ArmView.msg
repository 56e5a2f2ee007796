# What an arm's filter needs of a point cloud.

std_msgs/Header header  # the cloud's stamp, and the base frame
string problem          # why the cloud is unusable; the arrays are then empty

float64[] mount         # [3][4]: the sensor's pose
float64[] joints        # their positions, when the cloud was taken
float32[] balls         # [ball][x, y, z, radius] around all but the arm itself, m
uint8 side              # of the six faces of a cube of directions around the sensor, in cells
uint32[] cells          # the numbers of those that hold a return
float32[] depths        # the nearest return in each of them, m
