"""Measurements of speed, each as a ratio to a peer in one run."""
