"""The endpoints of all apps. The router, the OpenAPI document and the catalogue of tools are made from this list.

Only `dispatch.CALL_TOOL` is not here, because it reads the catalogue.
"""

import approvals.api.endpoints
import decisions.api.endpoints
import optimizer.api.endpoints
import toolbox.guard.endpoints
from toolbox.tools import builtin, overflow

# Routes are tried in this order, so the busiest come first.
ENDPOINTS = [
    *decisions.api.endpoints.ENDPOINTS,
    *toolbox.guard.endpoints.ENDPOINTS,
    *approvals.api.endpoints.ENDPOINTS,
    *optimizer.api.endpoints.ENDPOINTS,
    *builtin.ENDPOINTS,
    *overflow.ENDPOINTS,
]
