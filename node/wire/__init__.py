"""Carries the node's operations over a byte stream. docs/reference/node-protocol.md describes it."""
