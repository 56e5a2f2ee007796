"""Plain twins of the messages. Stamps are seconds; lengths are metres and angles radians."""
