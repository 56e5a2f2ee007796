# The filter's latest decision.

std_msgs/Header header

string mode            # calibrated | fallback | fault | shadow | disabled
string mode_cause      # why the mode is not "calibrated"
string action          # pass | limit | correct | brake | stop | probe | idle
string cause           # why the command was changed
string zone            # the zone that changed it, if any

float64[] command      # as received, one entry an axis
float64[] output       # as sent
float64[] advice       # what the filter would send; differs only in shadow and disabled
float64[] envelope     # [pose][axis] from the robot; the footprint sweeps the envelope along them
