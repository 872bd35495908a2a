"""A fair price from many sources."""

from fastapi import APIRouter

from app.http.operation import heavy
from app.http.replies import Reply
from app.http.route import OperationRoute
from app.routes.files import RETURNS_TABLE, reply_with
from schemas.consensus import ConsensusForm, ConsensusRequest
from services import consensus as service
from services.consensus.options import QuoteColumns
from services.consensus.report import Consensus

router = APIRouter(route_class=OperationRoute, tags=["value"])


@router.post("/consensus", summary="Find the fair price from many bookmakers")
def consensus(body: ConsensusRequest) -> Consensus:
    """With the best prices, value bets and arbitrage. A bad market or source fails alone."""
    return service.find_consensus(body.quotes, body.rules(body.weights, body.commissions))


@router.post("/consensus/file", summary="Find the value bets in files", responses=RETURNS_TABLE)
@heavy
def consensus_file(body: ConsensusForm) -> Reply:
    """The best offer on each outcome that beats the fair price, with its result if known.

    The header `X-Booksum-Warnings` says if anything was left out, and `table=left_out` lists it.
    """
    files, columns, rules = body.upload(), body.fill(QuoteColumns), body.stated_rules()
    return reply_with(service.find_table_bets(files, columns, rules, body.table, body.output))
