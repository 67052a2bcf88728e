from typing import Any

# What a module variable holds until `commander_site.wiring` gives it something of a higher app.
SET_BY_WIRING: Any = None
