"""One fair price from many bookmakers, and the offers that beat it.

A *quote* is one source's price for one outcome, and a *book* is one source's quotes in one market.
Quotes go through `books`, `outcomes`, `fair` and `offers`, and are then reported by `report`, or
by `table` for an upload. Only that needs Polars, so the entry points load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
