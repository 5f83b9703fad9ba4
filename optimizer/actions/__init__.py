"""Every write to a job, for pages, the API and workers alike."""
