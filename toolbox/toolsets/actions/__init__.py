"""Every write to toolsets and verdicts."""
