"""The built-in dynamics model: physics, a learned residual, and their export to ONNX."""
