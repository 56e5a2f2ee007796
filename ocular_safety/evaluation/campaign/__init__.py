"""Seeded, resumable campaigns of closed-loop runs, for any kind of robot."""
