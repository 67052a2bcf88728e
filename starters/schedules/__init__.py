"""Schedules: work that starts at the times of a cron expression."""
