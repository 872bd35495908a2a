"""The routes: a schema in, one service call, a result out."""

from app.http.route import OperationRoute
from app.routes import (
    calibration,
    consensus,
    figures,
    files,
    margins,
    matches,
    ordering,
    races,
    records,
    sources,
    staking,
)

# In the order of the API's documentation.
_MODULES = [
    margins,
    consensus,
    matches,
    ordering,
    staking,
    calibration,
    sources,
    races,
    records,
    figures,
    files,
]
ROUTES: list[OperationRoute] = [route for module in _MODULES for route in module.router.routes]
OPERATIONS = {route.path: route.operation for route in ROUTES}
