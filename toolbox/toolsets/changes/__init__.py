"""What a change of a toolset amounts to: its faults, its differences, and whether it loosens. Nothing here writes."""
