"""The runner, the ranking, health checks and the judge."""
