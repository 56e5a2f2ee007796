"""The wiring and the nodes that an arm has in place of a wheeled robot's."""
