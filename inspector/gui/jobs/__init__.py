"""What the window asks of the workspace. These run in the worker, import no Qt, and return little."""
