"""The conventions of the HTTP API, as plain functions that both the async routes and the DRF views call."""
