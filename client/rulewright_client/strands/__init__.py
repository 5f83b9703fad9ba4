"""Hooks and routing strategies for Strands agents. They need the extra `strands`.

Give them a `Client`, which they call from a thread. An `AsyncClient` suits only an agent that always runs in one event
loop, and `agent(...)` starts a new loop each time.
"""

from rulewright_client.strands.guard import GuardTools, paused_on, resume
from rulewright_client.strands.routing import DecideModel, SelectModel
from rulewright_client.strands.selecting import SelectTools

__all__ = ["DecideModel", "GuardTools", "SelectModel", "SelectTools", "paused_on", "resume"]
