"""All knowledge of Codex: its home, memory files, rollouts, databases and binary."""
