"""Testing probabilities against results, after Koning and Zijm.

statsmodels takes a second to import and only workers need it, so the entry points, which
__init__.pyi lists, are imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
