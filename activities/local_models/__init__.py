"""The optional models that run in the worker: embeddings and entailment, as ONNX."""
