"""From criteria and a pool of images to the sets and their two tables."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from jobs.errors import Refusal, counted

from .balance import Balance
from .choosing import choose, largest_size
from .variables import Variable, find

MOST_SETS, MOST_IMAGES = 12, 6000


@dataclass(frozen=True)
class Criteria:
    """What was asked for, in the user's words."""

    differ: str = ""
    match: Sequence[str] = ()
    sets: int = 2
    size: int = 30
    predicted: bool = False
    seed: int = 1


@dataclass(frozen=True)
class Plan:
    """Criteria that have been checked. The order in which their variables were named makes no difference."""

    criteria: Criteria
    differ: Variable | None
    match: list[Variable]  # scales and visual properties
    category: Variable | None

    @classmethod
    def of(cls, criteria: Criteria, variables: Sequence[Variable]) -> "Plan":
        differ = find(criteria.differ, variables) if criteria.differ else None
        match = sorted({find(name, variables) for name in criteria.match}, key=variables.index)
        if not differ and not match:
            raise Refusal("Say what the sets should differ in (--differ NAME), or match on (--match NAME).")
        if differ and differ.kind == "category":
            raise Refusal("Sets can match on category, but only differ in a scale or a visual property.")
        if differ and differ in match:
            raise Refusal(f"The sets cannot both differ in “{differ.label}” and match on it.")
        if not 2 <= criteria.sets <= MOST_SETS or criteria.size < 2 or criteria.sets * criteria.size > MOST_IMAGES:
            raise Refusal(f"Ask for 2 to {MOST_SETS} sets of at least 2 images, and at most {MOST_IMAGES:,} in all.")
        category = match.pop() if match and match[-1].kind == "category" else None
        return cls(criteria, differ, match, category)

    @property
    def variables(self) -> list[Variable]:
        return [self.differ, *self.match] if self.differ else self.match

    @property
    def set_names(self) -> list[str]:
        if self.differ and self.criteria.sets <= 3:
            return ["low", *["middle"] * (self.criteria.sets - 2), "high"]
        return [f"{'level' if self.differ else 'list'}_{number + 1}" for number in range(self.criteria.sets)]


@dataclass(frozen=True)
class Pool:
    """The images to choose from. Only a predicted one lacks anything, and then only a plain mean."""

    images: pd.DataFrame  # by stimulus id: `image`, `category`, `rated`, then a `column` for each variable and basis
    left_out: dict[str, int]  # by reason
    notes: list[str]

    def bases(self, variable: Variable) -> list[str]:
        """The kinds of value that it has for a variable, with the one that every image has first."""
        if variable.kind == "property":
            return ["measured"]
        return [basis for basis in ("estimate", "mean") if column(variable, basis) in self.images]

    def values(self, variable: Variable) -> pd.Series:
        return self.images[column(variable, self.bases(variable)[0])]

    @property
    def omissions(self) -> str:
        return ", ".join(f"{counted(count, 'image')} {reason}" for reason, count in self.left_out.items())


def column(variable: Variable, basis: str) -> str:
    return variable.name if basis == "measured" else f"{variable.name}_{basis}"


@dataclass(frozen=True)
class Row:
    """A line of the balance table."""

    variable: Variable
    basis: str
    role: str  # differ, match, or partial for plain means that some of the images lack
    balance: Balance

    @property
    def is_unmatched(self) -> bool:
        return self.role == "match" and not self.balance.is_matched


@dataclass(frozen=True)
class Matched:
    plan: Plan
    pool: Pool
    sets: dict[str, pd.DataFrame]  # rows of the pool

    @cached_property
    def rows(self) -> list[Row]:
        rows = []
        for variable in self.plan.variables:
            for basis in self.pool.bases(variable):
                balance = Balance.of([each[column(variable, basis)].to_numpy(float) for each in self.sets.values()])
                role = "differ" if variable == self.plan.differ else "match"
                rows.append(
                    Row(variable, basis, role if balance.n.min() == self.plan.criteria.size else "partial", balance)
                )
        return rows

    @cached_property
    def members(self) -> pd.DataFrame:
        """A row for each chosen image, by stimulus id."""
        return pd.concat(self.sets, names=["set"]).reset_index("set")

    @cached_property
    def counts(self) -> dict[str, list[int]]:
        """How many in each set are of each category, and how many are predicted."""
        members = self.members
        kinds = {f"category: {name}": members.category == name for name in sorted(set(members.category) - {""})}
        if kinds and (members.category == "").any():
            kinds["no category"] = members.category == ""
        if not members.rated.all():
            kinds["predicted"] = ~members.rated
        return {kind: is_so.groupby(members["set"], sort=False).sum().tolist() for kind, is_so in kinds.items()}

    @cached_property
    def balance(self) -> pd.DataFrame:
        by_set = [f"{statistic}_{name}" for name in self.sets for statistic in ("n", "mean", "sd")]
        lines = [
            {"variable": row.variable.name, "role": row.role, "values": row.basis}
            | dict(zip(by_set, np.column_stack([row.balance.n, row.balance.mean, row.balance.sd]).flat, strict=True))
            | {"std_difference": row.balance.difference, "variance_ratio": row.balance.ratio}
            for row in self.rows
        ]
        for kind, counts in self.counts.items():
            role = "match" if self.plan.category and kind != "predicted" else "free"
            lines += [{"variable": kind, "role": role, "values": "count"} | dict(zip(by_set[::3], counts, strict=True))]
        return pd.DataFrame(lines, columns=["variable", "role", "values", *by_set, "std_difference", "variance_ratio"])

    @property
    def fingerprint(self) -> str:
        """Tells whether a download is of the sets and the numbers that a page showed."""
        return hashlib.sha256(self.members.to_csv(float_format="%.8g").encode()).hexdigest()[:12]


def match(plan: Plan, pool: Pool) -> Matched:
    images, criteria = pool.images, plan.criteria
    category = pd.factorize(images.category)[0] if plan.category else np.zeros(len(images), np.intp)
    _check_size(plan, pool, largest_size(category, criteria.sets))
    differ = pool.values(plan.differ).to_numpy(float) if plan.differ else None
    if plan.differ and pool.values(plan.differ).nunique() == 1:
        raise Refusal(f"Every image has the same “{plan.differ.label}”, so no sets can differ in it.")
    # A paper reports the plain means, so they are balanced along with the estimates.
    alike = [images[column(each, basis)].fillna(pool.values(each)) for each in plan.match for basis in pool.bases(each)]
    matrix = np.array(alike, float).reshape(len(alike), len(images)).T
    chosen = choose(differ, matrix, category, criteria.sets, criteria.size, criteria.seed)
    sets = [images.iloc[rows].sort_values("image") for rows in chosen]
    return Matched(plan, pool, dict(zip(plan.set_names, sets, strict=True)))


def _check_size(plan: Plan, pool: Pool, largest: int) -> None:
    sets, size, usable = plan.criteria.sets, plan.criteria.size, len(pool.images)
    if size <= largest:
        return
    if usable < sets * size:
        cause = f"{sets} sets of {size:,} need {sets * size:,} images, and {usable:,} can be used"
    else:
        cause = f"Too few images share a category for {sets} sets of {size:,} that match on it"
    omissions = f" (left out: {pool.omissions})" if pool.left_out else ""
    raise Refusal(cause + omissions + (f"; ask for sets of at most {largest:,}." if largest > 1 else "."))
