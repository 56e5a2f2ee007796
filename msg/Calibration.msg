# A regression tree over (axis, share of top speed, encoding), with a conformal threshold a leaf.

std_msgs/Header header
string bundle         # id of the bundle whose stops were scored
float64 risk

int32[] feature       # [node]: the feature tested, or -1 at a leaf
float64[] split       # [node]: go left if the feature is at most this
int32[] left          # [node]: the left child, or the leaf's number at a leaf
int32[] right         # [node]

float64[] thresholds  # [leaf]: infinite where there are too few stops
int32[] counts        # [leaf]
float64[] top_speeds  # [leaf][axis]: the fastest stop scored
int32[] shifted       # the leaves whose stops no longer fit, and are being calibrated anew
