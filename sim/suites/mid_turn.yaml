description: Arcs at full stick in rooms and corridors, each ended by an abrupt zero.
runner: generated
settings: {drivers: [swerver], layouts: [room, corridor], stops: 5, duration: 10.0}
runs: 600
quick_runs: 12
filters: [ocular, none, monitor_tuned, cbf_tuned]
