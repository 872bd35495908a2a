"""The routes: a schema in, one service call, a result out."""

from app.http.route import OperationRoute
from app.routes import calibration, files, margins, ordering, races, staking

# In the order of the API's documentation.
_MODULES = [margins, ordering, staking, calibration, races, files]
ROUTES: list[OperationRoute] = [route for module in _MODULES for route in module.router.routes]
OPERATIONS = {route.path: route.operation for route in ROUTES}
