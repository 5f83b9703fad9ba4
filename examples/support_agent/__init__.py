"""A shop's support agent, on Strands and Rulewright."""
