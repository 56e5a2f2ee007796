"""The stored form of one calibration."""
