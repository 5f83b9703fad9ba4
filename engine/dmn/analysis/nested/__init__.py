"""Tables inside other logic. Each is analysed as a model of its own, and the result is confirmed by whole calls."""
