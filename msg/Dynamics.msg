# The compact model: a stop from speed v takes v * lag + v^2 / (2 * braking).
# The last four arrays are [stretch][speed][axis], in each axis's own units.

Context context
string bundle      # id of the bundle whose model was run

uint32 axes
float64[] speeds   # [speed][axis], rising
float64[] braking
float64[] lag      # s, from the published command
float64[] spread   # scale of the error along the path, as a share of the stop's length
float64[] drift    # scale of the error across the path, likewise
