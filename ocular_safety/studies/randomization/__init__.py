"""Three ways to design an LQR from few experiments, after arXiv 2502.12310."""
