"""What benchmarks/serving.py compares the server with."""
