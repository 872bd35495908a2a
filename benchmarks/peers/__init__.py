"""The alternatives to booksum, each behind a plain FastAPI endpoint that does the same job.

Endpoints declare their return types, which is FastAPI's fastest way to write JSON.
"""

import warnings
from importlib import import_module
from pkgutil import iter_modules

from fastapi import FastAPI

warnings.simplefilter("ignore")
routers = [import_module(f"{__name__}.{module.name}").router for module in iter_modules(__path__)]
# The smallest jobs come first, so that they pay least for the search through the routes.
routes = sorted((r for router in routers for r in router.routes), key=lambda r: len(r.path))
app = FastAPI(routes=routes)
