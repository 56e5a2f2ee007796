"""The fast node's work: supervise, envelope, QP, gate. It knows no particular kind of robot."""
