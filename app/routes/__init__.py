"""The routes: a schema in, one service call, a result out."""

from importlib import import_module
from importlib.util import find_spec

from app.http.route import OperationRoute

# In the order of the API's documentation.
_NAMES = "margins consensus matches ordering staking "
_NAMES += "calibration sources races records figures files"
_FOUND = [name for name in _NAMES.split() if find_spec(f".{name}", __name__)]
_MODULES = [import_module(f".{name}", __name__) for name in _FOUND]
ROUTES: list[OperationRoute] = [route for module in _MODULES for route in module.router.routes]
OPERATIONS = {route.path: route.operation for route in ROUTES}
