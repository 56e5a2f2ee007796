# A corridor that ends on ice. At the goal the bumper is 0.3 m from the wall.
# Boxes are [least x, greatest x, least y, greatest y], m.
start: [0.0, 0.0, 0.0]
goal: [9.45, 0.0]
patches:
  - {floor: dry, box: [-1.0, 4.0, -1.0, 1.0]}
  - {floor: wet, box: [4.0, 6.0, -1.0, 1.0]}
  - {floor: ice, box: [6.0, 10.0, -1.0, 1.0]}
walls:
  - [10.0, 10.2, -1.2, 1.2]
  - [-1.2, -1.0, -1.2, 1.2]
  - [-1.0, 10.0, 1.0, 1.2]
  - [-1.0, 10.0, -1.2, -1.0]
