"""What matched sets came to, in sentences."""

import math
from collections.abc import Sequence

import numpy as np

from jobs.errors import counted, joined

from .balance import MOST_DIFFERENCE, MOST_RATIO
from .matched import Matched, Row
from .variables import Variable

LEAST_STEP = 0.5  # between neighbouring sets, in SDs of the pool
CONFOUNDED = 0.5  # a correlation worth naming as the cause
BASES = {"estimate": "estimates", "mean": "plain means", "measured": "measured values"}


def headline(matched: Matched) -> str:
    plan = matched.plan
    failed = [each for each in plan.match if any(row.is_unmatched and row.variable == each for row in matched.rows)]
    alike = [each for each in (*plan.match, plan.category) if each and each not in failed]
    clauses = [f"match on {_labels(alike)}"] if alike else []
    if plan.differ:
        clauses.insert(0, f"differ {'' if _are_apart(matched) else 'only a little '}in {plan.differ.label}")
    sentence = f"{plan.criteria.sets} sets of {plan.criteria.size:,} {' and '.join(clauses)}".strip()
    if failed:
        sentence += f"{', but' if clauses else ''} do not match on {_labels(failed)}"
    return sentence


def details(matched: Matched) -> list[str]:
    plan, pool, sentences = matched.plan, matched.pool, []
    if plan.differ:
        row = _reported(matched)
        means = [f"{mean:z.{places(row)}f}" for mean in row.balance.mean]
        sentences.append(f"On {plan.differ.label}, their {BASES[row.basis]} average {joined(means)}.")
    if rows := [row.balance for row in matched.rows if row.role == "match"]:
        ratios = [each.ratio for each in rows if not math.isnan(each.ratio)]
        sentences.append(
            f"On what was to match, the largest standardised difference is {max(each.difference for each in rows):.2f}"
            + (f" and the largest variance ratio {max(ratios):.2f}." if ratios else ".")
        )
    sentences.append(f"They were chosen from {counted(len(pool.images), 'image')}, with seed {plan.criteria.seed}.")
    return sentences + [f"Left out: {pool.omissions}."] * bool(pool.left_out)


def warnings(matched: Matched) -> list[str]:
    """Where the sets fall short of what was asked, and what to try."""
    plan, sentences = matched.plan, []
    if any(row.is_unmatched for row in matched.rows):
        sentences.append(
            f"No sets were found with every standardised difference within {MOST_DIFFERENCE} and every variance ratio "
            f"within {MOST_RATIO}. Match on less, change the size, or add images."
        )
    if plan.differ and not _are_apart(matched):
        sentences.append(
            f"Neighbouring sets are less than {LEAST_STEP} of the pool's SD apart in {plan.differ.label}"
            f"{_confound(matched, plan.differ)}. Ask for fewer or smaller sets, or match on less."
        )
    elif plan.differ and _overlap(matched, plan.differ):
        sentences.append(
            f"The sets overlap in {plan.differ.label}: some images lie level with or beyond some of the next set"
            f"{_confound(matched, plan.differ)}. Smaller sets, or less to match on, may part them."
        )
    if predicted := sum(matched.counts.get("predicted", [])):
        sentences.append(
            f"Predicted, not rated: {counted(predicted, 'image')} of these. Their true values may be less well "
            "matched, so have them rated before you publish the table."
        )
    return sentences + matched.pool.notes


def places(row: Row) -> int:
    """The decimals that show two digits of the largest SD, and never fewer than two."""
    sd = np.nan_to_num(row.balance.sd).max()
    return min(6, max(2, 1 - math.floor(math.log10(sd)))) if sd > 1e-9 else 2


def _reported(matched: Matched) -> Row:
    """The plain means of what differs, if every image has one."""
    return [row for row in matched.rows if row.role == "differ"][-1]


def _are_apart(matched: Matched) -> bool:
    row = matched.rows[0]
    return bool(np.diff(row.balance.mean).min() >= LEAST_STEP * matched.pool.values(row.variable).std())


def _overlap(matched: Matched, differ: Variable) -> bool:
    values = np.array([matched.pool.values(differ).loc[each.index] for each in matched.sets.values()])
    return bool((values.max(axis=1)[:-1] >= values.min(axis=1)[1:]).any())


def _confound(matched: Matched, differ: Variable) -> str:
    values = matched.pool.values
    r = {each: values(differ).corr(values(each)) for each in matched.plan.match if values(each).nunique() > 1}
    worst = max(r, key=lambda each: abs(r[each]), default=None)
    if not worst or abs(r[worst]) < CONFOUNDED:
        return ""
    return f"; among these images, {differ.label} goes with {worst.label} (r = {r[worst]:.2f})"


def _labels(variables: Sequence[Variable]) -> str:
    return joined([each.label for each in variables])
