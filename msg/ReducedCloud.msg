# What the filter needs of a point cloud: a little for each degree of bearing around the sensor.

std_msgs/Header header  # the cloud's stamp, and the base frame
string problem          # why the cloud is unusable; the arrays are then empty

float64[] sensor        # x, y, m
float64[] reach         # [bearing]: the range of the farthest point, m; 0 if there is none
float64[] lowest        # [bearing]: the slope of the lowest ray
float64[] returns       # [return][bearing, range in m, top above the sensor in m, 1 if solid]
float64[] sample        # [point][x, y, z]: a few of the points, which show a frozen driver
