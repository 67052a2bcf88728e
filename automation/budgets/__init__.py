"""Budgets that many sessions draw on: shared ones, and the daily and monthly ones that admins set."""
