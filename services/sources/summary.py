"""A comparison in plain sentences. Each claim allows for how many were tried, after Bonferroni."""

from collections.abc import Sequence
from math import comb

from services.arrays import Floats
from services.errors import quote
from services.inference import Estimate, format_p, paired_difference
from services.sources.results import Blend, BlendHoldout, SourceScores


def summarise(
    scores: list[SourceScores], losses: Floats, blend: Blend | None, alpha: float
) -> list[str]:
    """`losses` has a row for each source, and an entry for each market."""
    sentences = _rank(scores, losses, alpha)
    if blend is None:
        sentences.append("There is no blend: see the warnings.")
    else:
        lone = len(scores) == 1
        sentences += _describe_lone(blend.exponents[0], alpha) if lone else _credit(blend, alpha)
        if blend.holdout:
            fitted = "a recalibration" if lone else "a blend"
            sentences.append(_describe_holdout(blend.holdout, fitted, alpha))
    if biased := [score.name for score in scores if score.test.p_value * len(scores) < alpha]:
        sentences.append(f"There is evidence of bias in {_join(biased)}.")
    allowing = ", allowing for the number of sources" if len(scores) > 1 else ""
    return [*sentences, f"Tests are at level {alpha:g}{allowing}."]


def _rank(scores: list[SourceScores], losses: Floats, alpha: float) -> list[str]:
    best, *others = sorted(range(len(scores)), key=lambda index: scores[index].log_loss)
    name = quote(scores[best].name)
    loss = f"a log loss of {scores[best].log_loss:.4f} on {losses.shape[1]:,} markets"
    if not others:
        return [f"{name} has {loss}."]
    # The best was picked after the results, so any pair might have been the one tested.
    level = alpha / comb(len(scores), 2)
    p_values = {scores[i].name: paired_difference(losses[i] - losses[best])[2] for i in others}
    beaten = [other for other, p_value in p_values.items() if p_value < level]
    close = [other for other in p_values if other not in beaten]
    if not beaten:
        return [f"No source is clearly best: {name} leads, with {loss}, but that could be chance."]
    sentences = [f"{name} predicts best, with {loss}.", f"It is clearly ahead of {_join(beaten)}."]
    return [*sentences, f"Its lead over {_join(close)} could be chance."] if close else sentences


def _credit(blend: Blend, alpha: float) -> list[str]:
    level = alpha / len(blend.exponents)
    adding = [e for e in blend.exponents if e.p_value is not None and e.p_value < level]
    if not adding:
        return ["No source is shown to add anything to the rest, as when they are much alike."]
    sentences = []
    for exponent in adding:
        how = ", but only as a sign of the opposite" if exponent.estimate < 0 else ""
        sentences.append(
            f"{quote(exponent.name)} adds information to the rest{how} "
            f"(exponent {exponent.estimate:.2f})."
        )
    if idle := [exponent.name for exponent in blend.exponents if exponent not in adding]:
        sentences.append(f"There is no evidence that {_join(idle, 'or')} adds anything.")
    return sentences


def _describe_lone(exponent: Estimate, alpha: float) -> list[str]:
    stated = f"Its exponent is {exponent.estimate:.2f}"
    if exponent.p_value is None or exponent.p_value >= alpha:
        return [f"{stated}, which could differ from 1 by chance."]
    often = "more" if exponent.estimate > 1 else "less"
    return [f"{stated}: favourites win {often} often than it says ({format_p(exponent.p_value)})."]


def _describe_holdout(holdout: BlendHoldout, fitted: str, alpha: float) -> str:
    if holdout.p_value >= alpha:
        verdict, advice = "was not clearly better or worse", ""
    elif holdout.log_loss_difference < 0:
        verdict, advice = "did better", ""
    else:
        verdict, advice = "did worse", " Do not use the recipe."
    return (
        f"On the last {holdout.n:,} markets, {fitted} fitted to the earlier ones {verdict} than "
        f"{quote(holdout.baseline)} alone ({format_p(holdout.p_value)}).{advice}"
    )


def _join(names: Sequence[str], word: str = "and") -> str:
    *others, last = map(quote, names)
    return f"{', '.join(others)} {word} {last}" if others else last
