"""The small site in which `commander usage` runs. The whole one takes longer to load than that runs."""
