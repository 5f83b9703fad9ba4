"""Every change to an approval."""
