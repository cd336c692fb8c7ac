"""The audit as text, Markdown, HTML, PDF, CSV and JSON."""
