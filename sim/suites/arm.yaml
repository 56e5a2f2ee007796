description: A Panda and an iiwa with payloads, driven at top speed at pillars and at their limits.
runner: arm
runs: 1000
quick_runs: 6
filters: [ocular, none]
