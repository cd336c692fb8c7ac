"""Where recall meets Codex: its memory, its rollouts, the prompt hook and the MCP server."""
