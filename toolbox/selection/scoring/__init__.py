"""The local selector, free of Django. It brings numpy and onnxruntime, so the server imports it only at first use."""
