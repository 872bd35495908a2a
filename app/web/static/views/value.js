import { setValue } from "../address.js";
import { Refusal, curlJson, postJson } from "../api.js";
import { card, commandCard, empty, figures, note, warning } from "../dom.js";
import { reword, warnings } from "../messages.js";
import { explainMethod } from "../methods.js";
import { asNumber, count, money, oddsWriter, sum } from "../numbers.js";
import { Mistake } from "../paste/cells.js";
import { refuseMixedFormats } from "../paste/formats.js";
import { fold, readQuotes, same, sourcesOf } from "../paste/quotes.js";
import { connect, required } from "../view.js";
import { betTable, marketCard } from "./offers.js";

export function valueView(section) {
  const form = section.querySelector("form");
  const { quotes: grid, rows, format, method, weights, bankroll } = form.elements;
  const { min_expected_value: edge, kelly_fraction: kelly } = form.elements;

  async function render(run) {
    const { quotes, lines, commissions } = readQuotes(grid.value, rows.value);
    if (!quotes.length) return empty("Paste a grid of bookmakers' prices.");
    offerSources(weights, sourcesOf(quotes));
    const placeOf = (index) => `Line ${lines[index]} (${quotes[index].source}, ${quotes[index].outcome})`;
    refuseMixedFormats(quotes, commissions, format.value, placeOf);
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
      return field === "quotes" && lines[index] ? { subject: placeOf(index) } : {};
    };
    const consensus = await postJson("consensus", body, run.signal);
    const { markets, bets, errors } = consensus;
    const failures = errors.map((error) => `${error.market}: ${reword(error.detail, form)}`);
    if (await isTransposed(body, consensus, run.signal)) {
      const other = [...rows.options].find((option) => !option.selected).text;
      throw new Mistake(`These prices add up only if each row is ${other}. Choose that.`, rows);
    }
    if (!markets.length) throw new Mistake(failures[0]);
    run.locate = null;
    const slate = bets.length ? slateOf(consensus, asNumber(required(bankroll)), asNumber(required(kelly))) : null;
    const staked = slate && (await postJson("stake/slate", slate.body, run.signal));
    const stakes = new Map(
      slate?.offers.flatMap((offers, i) => offers.map((bet, j) => [bet, staked.events[i].stakes[j]])),
    );
    const write = oddsWriter(format.value, quotes.map((quote) => quote.odds).filter(Boolean));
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
  if (chosen && !sources.map(fold).includes(fold(chosen))) {
    throw new Mistake(`The grid has no "${chosen}". Choose again.`, select);
  }
}

// Read the wrong way round, one outcome's prices can pass for a book, and make the others look like value.
async function isTransposed({ quotes, format, weights }, consensus, signal) {
  const shareUsed = (given, { markets }) => {
    const books = new Set(given.filter(({ odds }) => odds).map(({ market, source }) => `${market}\n${source}`));
    return sum(markets.map((market) => market.sources)) / books.size;
  };
  const hasGaps = !consensus.markets.length && consensus.errors[0].reason === "too_few_outcomes";
  if (weights || hasGaps || shareUsed(quotes, consensus) > 0.5) return false;
  const turned = quotes.map((quote) => ({ ...quote, source: quote.outcome, outcome: quote.source }));
  const other = await postJson("consensus", { quotes: turned, format, max_booksum: 1.4 }, signal).catch((error) => {
    if (error instanceof Refusal) return { markets: [] };
    throw error;
  });
  return shareUsed(turned, other) > 0.5;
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
