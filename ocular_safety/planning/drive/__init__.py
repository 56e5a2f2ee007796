"""A controller that drives the manoeuvres which a calibration needs."""
