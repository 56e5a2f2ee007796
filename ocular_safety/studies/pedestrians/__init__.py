"""Conformal regions around real people's paths, and an MPC that plans among them."""
