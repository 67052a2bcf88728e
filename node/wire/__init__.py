"""Carries the node's operations over a byte stream. docs/node-protocol.md describes it."""
