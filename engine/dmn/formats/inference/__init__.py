"""Infers what an uploaded file leaves unsaid: its facts, their types, and the links between decisions."""
