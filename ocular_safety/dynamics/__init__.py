"""The model contract, ONNX inference, and the compact model that the filter looks up."""
