"""The Markdown files that define skills and sub-agents."""
