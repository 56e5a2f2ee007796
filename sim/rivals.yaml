monitor: {time_before_collision: 2.0, min_points: 1}
cbf: {gain: 0.7}
