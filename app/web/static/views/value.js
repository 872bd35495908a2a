import { setValue } from "../address.js";
import { curlJson, postJson } from "../api.js";
import { badge, card, cell, commandCard, el, empty, figures, hint, note, table, warning, words } from "../dom.js";
import { reword, warnings } from "../messages.js";
import { explainMethod } from "../methods.js";
import { asNumber, chance, count, counted, decimal, money, oddsWriter, percent, signed, sum } from "../numbers.js";
import { Mistake } from "../paste/cells.js";
import { connect } from "../view.js";
import { fold, readQuotes } from "./quotes.js";

const sourcesOf = (quotes) => [...new Map(quotes.map(({ source }) => [fold(source), source])).values()];
const same = (a, b, ...fields) => fields.every((field) => fold(a[field]) === fold(b[field]));

export function valueView(section) {
  const form = section.querySelector("form");
  const {
    quotes: grid,
    rows,
    format,
    method,
    weights,
    min_expected_value: edge,
    bankroll,
    kelly_fraction: kelly,
  } = form.elements;

  async function render(run) {
    const { quotes, lines, commissions } = readQuotes(grid.value, rows.value);
    if (!quotes.length) return empty("Paste a grid of bookmakers' prices.");
    offerSources(weights, sourcesOf(quotes));
    const body = {
      quotes,
      format: format.value || undefined,
      method: method.value,
      weights: weights.value ? { [weights.value]: 1 } : undefined,
      commissions: commissions.size ? Object.fromEntries(commissions) : undefined,
      min_expected_value: leastEdge(edge),
    };
    run.locate = ([field, index]) => {
      if (field === "commissions") return { input: grid, subject: `The commission of ${index}, as a share,` };
      return field === "quotes" && lines[index]
        ? { subject: `Line ${lines[index]} (${quotes[index].source}, ${quotes[index].outcome})` }
        : {};
    };
    const consensus = await postJson("consensus", body, run.signal);
    const { markets, bets, errors } = consensus;
    const failures = errors.map((error) => `${error.market}: ${reword(error.detail, form)}`);
    if (!markets.length) throw new Mistake(`${failures[0]} Check that "Each row is" suits the grid.`);
    run.locate = null;
    const slate = bets.length ? slateOf(consensus, asNumber(bankroll.value), asNumber(kelly.value)) : null;
    if (slate && slate.body.bankroll === undefined) throw new Mistake("Give a bankroll, to size the stakes.", bankroll);
    const staked = slate && (await postJson("stake/slate", slate.body, run.signal));
    const stakes = new Map(
      slate?.offers.flatMap((offers, i) => offers.map((bet, j) => [bet, staked.events[i].stakes[j]])),
    );
    const write = oddsWriter(
      format.value,
      quotes.map((quote) => quote.odds),
    );
    return [
      figures([
        ["Markets priced", count(markets.length)],
        ["Offers with an edge", count(bets.length)],
        ["Total stake", money(staked?.total_stake ?? 0)],
        ["Expected profit", money(sum([...stakes].map(([bet, stake]) => stake * bet.expected_value)))],
      ]),
      failures.map(warning),
      [consensus, staked].map((result) => result && warnings(result, form)),
      card(
        "Offers that beat the fair price",
        bets.length ? betTable(bets, stakes) : note("None does, by the least edge that you set."),
      ),
      markets.map((market) => marketCard(market, quotes, consensus, write, form)),
      commandCard(curlJson("consensus", body), ...(slate ? [curlJson("stake/slate", slate.body)] : [])),
    ];
  }
  return connect(section, { render, adjust: () => explainMethod(method) });
}

function offerSources(select, sources) {
  const chosen = select.value;
  select.replaceChildren(select.options[0], ...sources.map((source) => new Option(source, source)));
  setValue(select, chosen);
}

function leastEdge(input) {
  const points = asNumber(input.value.replace(/%\s*$/, "")) ?? 0;
  if (!(points >= 0 && points <= 100)) throw new Mistake(`"${input.value}" is not a percentage from 0 to 100.`, input);
  return points / 100;
}

// Only the best offer on each outcome is staked: the others are the same bet at a worse price.
function slateOf({ markets, bets }, bankroll, kellyFraction) {
  const best = bets.filter((bet) => bet === bets.find((other) => same(bet, other, "market", "outcome")));
  const backed = markets.filter((market) => best.some((bet) => same(bet, market, "market")));
  const offers = backed.map((market) => best.filter((bet) => same(bet, market, "market")));
  const events = backed.map(({ probabilities, outcomes }, i) => ({
    probabilities,
    bets: offers[i].map(({ outcome, odds, commission }) => ({
      pool: "win",
      runners: [outcomes.map(fold).indexOf(fold(outcome))],
      odds,
      commission,
    })),
  }));
  return { offers, body: { events, bankroll, kelly_fraction: kellyFraction } };
}

function betTable(bets, stakes) {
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

function marketCard(market, allQuotes, { bets, set_aside: allAside }, write, form) {
  const [quotes, aside] = [allQuotes, allAside].map((all) => all.filter((entry) => same(entry, market, "market")));
  const priceCell = (source, outcome) => {
    const quote = quotes.find((other) => same(other, { source, outcome }, "source", "outcome"));
    return quote
      ? cell(bets.some((bet) => same(bet, quote, "market", "source", "outcome")) ? "offer" : "", quote.odds)
      : "–";
  };
  const rows = sourcesOf(quotes).map((source) => [
    [source, " ", aside.some((entry) => same(entry, { source }, "source")) && badge("set aside")],
    ...market.outcomes.map((outcome) => priceCell(source, outcome)),
  ]);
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
      market.arbitrage && arbitrage(market),
    ],
    hint(`fair price from ${counted(market.sources, "bookmaker")}`),
  );
}

function arbitrage({ arbitrage: { profit, stakes }, outcomes, best_sources: sources }) {
  const shares = stakes.map((share, i) => `${percent(share)} on ${outcomes[i]} with ${sources[i]}`).join(", ");
  return el("p", {}, badge("Arbitrage"), ` A sure ${percent(profit, 2)}: ${shares}.`);
}
