"""Carries out the runs of evaluations."""
