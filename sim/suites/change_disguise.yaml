description: "Deceptive and abrupt: the last floor keeps its look, with any friction from 0.085 to 0.92."
runner: generated
settings: {change: disguise, drivers: [rammer], layouts: [hall], stops: 5}
runs: 90
quick_runs: 6
filters: [ocular, none, without_updates, braking_alone, monitor_tuned]
