"""A caller's tools: their catalogue, the built-in ones, and each provider's definitions."""
