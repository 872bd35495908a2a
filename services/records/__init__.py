"""A record of bets: its return, whether that is luck, and its value at the closing prices.

Only an upload needs Polars, so the entry points load on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
