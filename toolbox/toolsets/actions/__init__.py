"""Every write to toolsets."""
