# Found by falsify: a turn on the spot, commanded while the robot still slides, spoils its braking.
world:
  start: [0.0, -0.0906, -0.0328]
  goal: [5.881, -3.5995]
  patches:
  - floor: ice
    box: [-90.0, 5.2581, -90.0, 90.0]
    friction: 0.0978
  - floor: ice
    box: [-90.0, 90.0, -0.8178999999999998, 90.0]
    friction: 0.0945
  - floor: ice
    box: [-90.0, 90.0, -90.0, 90.0]
    friction: 0.0998
  walls:
  - [4.441800000000001, 7.3202, -4.3495, -4.1495]
  - [-1.2201562118716425, -1.0201562118716425, -1.4392, 1.4392]
  - [-1.0201562118716425, 7.3202, 1.4392, 1.6392]
  - [7.3202, 7.5202, -4.1495, 1.4392]
  - [-1.0201562118716425, 4.441800000000001, -4.1495, -1.4392]
driver: rammer
route:
- [5.881, 0.0]
rounding: 0.7
time_limit: 39.0
seed: 1000
