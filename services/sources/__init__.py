"""Several forecasters of the same markets: which is best, and their blend.

`files` reads uploads and needs Polars, so the entry points, which __init__.pyi lists, are imported
on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
