"""Throwaway checkouts, which hold one commit with its history and nothing later."""
