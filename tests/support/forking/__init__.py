"""Starts `commander` as a fork of a process that has loaded it already. Loading is most of a short test.

`client` asks for forks, `server` makes them, and `program` loads Commander and points a fork at its own home.
"""
