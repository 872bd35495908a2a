// The tables of the Value view.

import { badge, card, cell, el, hint, note, table, warning, words } from "../dom.js";
import { reword } from "../messages.js";
import { chance, counted, decimal, money, percent, signed } from "../numbers.js";
import { fold, same, sourcesOf } from "../paste/quotes.js";

export function betTable(bets, stakes) {
  const rows = bets.map((bet) => [
    [bet.outcome, hint(bet.market)],
    bet.source,
    decimal(bet.odds),
    decimal(1 / bet.probability),
    cell("good", signed(percent(bet.expected_value))),
    stakes.has(bet) ? cell("strong", money(stakes.get(bet))) : hint("beaten"),
  ]);
  const about =
    "Edge is the expected profit on a unit, after commission. Stakes are sized together, on each outcome's best offer, and take the markets to be independent.";
  return [table("Offers", ["Bet", "With", "Decimal", "Fair", "Edge", "Stake"], rows), note(about)];
}

export function marketCard(market, allQuotes, { bets, set_aside: allAside }, write, form) {
  const [quotes, aside] = [allQuotes, allAside].map((all) => all.filter((entry) => same(entry, market, "market")));
  const priceCell = (source, outcome) => {
    const quote = quotes.find((other) => same(other, { source, outcome }, "source", "outcome"));
    return quote?.odds
      ? cell(bets.some((bet) => same(bet, quote, "market", "source", "outcome")) ? "offer" : "", quote.odds)
      : "–";
  };
  const rows = sourcesOf(quotes).map((source) => [
    [source, " ", aside.some((entry) => same(entry, { source }, "source")) && badge("set aside")],
    ...market.outcomes.map((outcome) => priceCell(source, outcome)),
  ]);
  const outcomes = new Map(quotes.map(({ outcome }) => [fold(outcome), outcome]));
  for (const outcome of market.outcomes) outcomes.delete(fold(outcome));
  const best = ["Best, net", ...market.best_odds.map(write)];
  const fair = [
    "Fair",
    ...market.fair_odds.map((odds, i) => [hint(chance(market.probabilities[i])), " ", write(odds)]),
  ];
  return card(
    market.market,
    [
      table(market.market, ["Bookmaker", ...market.outcomes], [...rows, best], { total: fair }),
      aside.map(({ source, reason, detail }) =>
        warning(`${source} is set aside (${words(reason)}). ${reword(detail, form)}`),
      ),
      outcomes.size > 0 && warning(`Priced without ${[...outcomes.values()].join(", ")}, taken not to run.`),
      market.arbitrage && arbitrage(market),
    ],
    hint(`fair price from ${counted(market.sources, "bookmaker")}`),
  );
}

function arbitrage({ arbitrage: { profit, stakes }, outcomes, best_sources: sources }) {
  const shares = stakes.map((share, i) => `${percent(share)} on ${outcomes[i]} with ${sources[i]}`).join(", ");
  return el("p", {}, badge("Arbitrage"), ` A sure ${percent(profit, 2)}: ${shares}.`);
}
