"""The processes that hold the workspace, so that the window never waits. Nothing here imports Qt."""
