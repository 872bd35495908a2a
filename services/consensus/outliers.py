"""Sources that are far from the others. Swapped sides and stale prices look like large edges."""

import numpy as np

from services.arrays import Floats, Ints, Mask, starts_of
from services.consensus.books import AsideReason, Books
from services.consensus.outcomes import Outcomes
from services.errors import NoSolutionError
from services.job import spend
from services.margins.method import FAIR

_CAUSES = "Its sides may be swapped, or a price stale or mistyped."
# An exchange often lacks the outsiders of a field, and its spreads add up to about this.
_OUTSIDERS = 0.02
# The sharpest bookmaker's usual booksums lie between these.
_THIN_BOOKSUM, _ORDINARY_BOOKSUM = 1.015, 1.03


def reject_outliers(
    books: Books, outcomes: Outcomes, p: Floats, gap: float, by_margin: bool
) -> None:
    """Judge each complete book by the median of its market's. `p` is NaN for any other quote.

    `by_margin` means that thin margins will weigh most.
    """
    quotes = np.flatnonzero(~np.isnan(p))
    cell = outcomes.cell[quotes]
    second, lower, upper = _rank_values(p[quotes], cell, len(outcomes.market))
    median = (lower + upper) / 2
    excess = np.full(len(p), np.nan)
    excess[quotes] = p[quotes] - median[cell]
    # Every rule below needs a source at least this far from the median.
    if not (abs(excess) > gap / 8).any():
        return
    before = _count_sources(books, outcomes)

    def explain_distance(at: int) -> str:
        return (
            f"It gives {books.name_outcome(at)} a probability of {p[at]:.3f}, where the median "
            f"of the sources is {median[outcomes.cell[at]]:.3f}. {_CAUSES}"
        )

    def explain_swap(at: int) -> str:
        return (
            f"It gives {books.name_outcome(at)} a probability of {p[at]:.3f}, well ahead of an "
            f"outcome that other sources find likelier. {_CAUSES}"
        )

    def explain_margin(at: int) -> str:
        return (
            f"Its price for {books.name_outcome(at)}, {books.back[at]:.6g}, is well over every "
            f"other source's, and leaves a booksum of {outcomes.booksum[books.book[at]]:.3f}. It "
            "may be stale or mistyped. To trust this source, give weights."
        )

    far = abs(excess) > gap
    far[quotes] |= _is_slip(p[quotes], median[cell], gap)
    books.reject(far, AsideReason.OUTLIER, explain_distance)

    # A swap can leave a source just inside the gap. It then has one outcome well ahead of
    # another, where the middle sources have that other ahead.
    over, under = _find_extremes(books, excess)
    usual_lead = upper[outcomes.cell[under]] - lower[outcomes.cell[over]]
    # With an even number of sources, the median may lie between two camps.
    in_camps = (upper - lower > gap)[outcomes.cell[over]]
    is_swap = (p[over] - p[under] > gap) & (usual_lead >= np.where(in_camps, 0, gap / 2))
    swapped = np.zeros(len(p), bool)
    swapped[over] = is_swap
    books.reject(swapped, AsideReason.OUTLIER, explain_swap)

    within_gap = _count_sources(books, outcomes)
    if by_margin and gap < 1:
        # A price that is too long thins its book's margin, and so would make the fair price. A lay
        # price beside it bears it out, and so does another source that comes close.
        thin = _is_thin(books, outcomes)[books.book] & np.isnan(books.lay)
        own, lone = np.maximum(p, 1 / books.back)[quotes], np.zeros(len(p), bool)
        lone[quotes] = (upper[cell] - own > gap / 4) & (second[cell] - own > gap / 8)
        books.reject(thin & lone, AsideReason.OUTLIER, explain_margin)

    # Of two sources or two camps, the one that is left may be the one that is wrong.
    after = _count_sources(books, outcomes)
    undecided = ((before > 0) & (after == 0)) | ((before == 2) & (after == 1))
    undecided[books.market[books.book[over[is_swap & in_camps]]]] = True
    spend(calls=5 * int(undecided.sum()))
    for market in np.flatnonzero(undecided).tolist():
        how = f"by more than outlier_gap ({gap:g})"
        if after[market] < within_gap[market]:
            how = "on a price that leaves one of them almost no margin"
        problem = (
            f"Its {before[market]} sources disagree {how}, and no majority shows which are right. "
            "Look for swapped sides or stale prices, or raise outlier_gap."
        )
        books.errors[market] = NoSolutionError("no_majority", problem)


def reject_other_markets(books: Books, partial: Mask, fair: Floats) -> None:
    """Draw no bet has shorter prices than the match, which flatter a lay and never a back."""
    q = 1 / np.fmin(books.back, books.lay)
    offered = ~np.isnan(q)
    counts, booksum = books.total(offered), books.total(np.where(offered, q, 0))
    left = 1 - books.total(np.where(offered, fair, 0))
    lacking = left > np.where(counts == 2, FAIR, _OUTSIDERS)
    full = partial & (counts > 1) & lacking & (booksum > 1 - left / 4)
    books.reject(
        full[books.book] & ~np.isnan(books.lay),
        AsideReason.OTHER_MARKET,
        lambda at: (
            f"Its prices have a booksum of {booksum[books.book[at]]:.3f} without outcomes whose "
            f"chance is {left[books.book[at]]:.3f}. They seem to be for another market, such as "
            "draw no bet, so its lays cannot be valued. Give that market a name of its own."
        ),
    )


def reject_far_offers(books: Books, partial: Mask, fair: Floats, gap: float) -> None:
    """Judge books that have only some of the prices. `fair` is that of each quote's outcome."""
    # How much less likely than it is a price makes the side that can be taken.
    back, lay = fair - 1 / books.back, 1 / books.lay - fair
    edge = np.where(partial[books.book], np.fmax(back, lay), np.nan)
    # A margin hides part of a swap on one side, and adds it to the other.
    worst = np.fmin.reduceat(back, books.starts)[books.book]
    swapped = (edge > 0) & (back - worst > 2 * gap)
    slipped = partial[books.book] & _is_slip(1 / books.back, fair, gap)
    books.reject(
        (edge > gap) | swapped | slipped,
        AsideReason.OUTLIER,
        lambda at: (
            f"Its price for {books.name_outcome(at)} is {edge[at]:.3f} from the fair probability, "
            f"{fair[at]:.3f}. {_CAUSES}"
        ),
    )


def _count_sources(books: Books, outcomes: Outcomes) -> Ints:
    """For each market, the complete books that have not been set aside."""
    return np.bincount(books.market[outcomes.complete & books.live], minlength=books.market_count)


def _is_thin(books: Books, outcomes: Outcomes) -> Mask:
    """The books with almost no margin, in markets where another source has an ordinary one."""
    ordinary = outcomes.complete & books.live & (outcomes.booksum > _ORDINARY_BOOKSUM)
    beside = np.bincount(books.market, ordinary, books.market_count)[books.market] > 0
    return beside & (outcomes.booksum < _THIN_BOOKSUM)


def _is_slip(p: Floats, usual: Floats, gap: float) -> Mask:
    """110 typed for 11 is within the gap, and would be the best bet in the feed."""
    return (p < usual / 4) & (usual - p > gap / 5) & (gap < 1)


def _rank_values(values: Floats, cell: Ints, cells: int) -> list[Floats]:
    """Each cell's second lowest value, and its two middle ones. With few values, they coincide."""
    counts = np.bincount(cell, minlength=cells)
    # Complex numbers sort by their real part, and then by the other.
    ordered = np.append(np.sort(cell + 1j * values, kind="stable").imag, np.nan)
    starts = np.where(counts > 0, starts_of(counts), -1)
    last = np.maximum(counts - 1, 0)
    return [ordered[starts + rank] for rank in (np.minimum(last, 1), last // 2, counts // 2)]


def _find_extremes(books: Books, excess: Floats) -> tuple[Ints, Ints]:
    """The quotes with the highest and the lowest excess, in each book that has any."""

    def find(extreme: np.ufunc) -> Ints:
        reached = excess == extreme.reduceat(excess, books.starts)[books.book]
        last = np.maximum.reduceat(np.where(reached, np.arange(len(excess)), -1), books.starts)
        return np.asarray(last[last >= 0])

    return find(np.fmax), find(np.fmin)
