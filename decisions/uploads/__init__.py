"""Uploading a file as the draft: what is remembered of exports and uploads, and what a file makes of a draft."""
