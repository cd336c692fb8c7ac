"""Turns text into vectors, with a local ONNX model or through an endpoint."""
