"""Telling people and systems. `events.announce` writes a row with the change, and a worker sends it later."""
