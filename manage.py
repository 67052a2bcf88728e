#!/usr/bin/env python
"""The same program as `commander`."""

from commander_site.cli import main

if __name__ == "__main__":
    main()
