"""The conventions of the HTTP API, as plain functions that both the agents' endpoints and the DRF views call."""
