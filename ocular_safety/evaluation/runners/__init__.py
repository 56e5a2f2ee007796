"""One module for each `runner` that a suite may name, with its class as `RUNNER`."""
