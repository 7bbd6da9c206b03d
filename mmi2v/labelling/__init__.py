"""What ``mmi2v predict`` and an ONNX export share, so that they agree. It imports no torch."""
