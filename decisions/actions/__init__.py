"""Every change to a rule set, and every call of one."""
