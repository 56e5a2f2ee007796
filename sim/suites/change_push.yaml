description: "Interactive, abrupt and felt by the IMU: a shove of 0.3 to 1 m/s."
runner: generated
settings: {change: push, drivers: [rammer], layouts: [hall], stops: 5}
runs: 30
quick_runs: 3
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
