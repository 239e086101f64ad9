"""Groups of participants, by their background answers."""

import operator
import re
from collections import Counter, defaultdict

import pandas as pd

from emotionspace.stats.arrays import Mask
from jobs.errors import Refusal, listing
from surveys.models import Study
from surveys.reading.text import fold

from .norms import StudyAnswers

NUMBER = r"\s*(-?\d+(?:\.\d+)?)\s*"
LIMITS = {"<": operator.lt, "<=": operator.le, "≤": operator.le, ">": operator.gt, ">=": operator.ge, "≥": operator.ge}


def backgrounds(study: Study, given: StudyAnswers) -> pd.DataFrame:
    """A row for each rater of `given`, and a column of text for each question; blank where there is no answer."""
    answers = dict(study.participants.values_list("pk", "attributes"))
    table = pd.DataFrame([answers.get(pk, {}) for pk in given.participants], dtype=object)
    return table.fillna("").astype(str).sort_index(axis=1)


def common_answers(answers: pd.Series) -> list[tuple[str, int]]:
    """Each answer in its commonest spelling, with how many gave it, the commonest first."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers[answers != ""]:
        spellings[fold(answer)][answer] += 1
    counts = [(each.most_common(1)[0][0], each.total()) for each in spellings.values()]
    return sorted(counts, key=lambda each: (-each[1], each[0]))


def question(table: pd.DataFrame, name: str) -> pd.Series:
    for column in table:
        if fold(str(column)) == fold(name):
            return table[column]
    known = f"there are {listing(table.columns)}" if table.columns.size else "its participants gave none"
    raise Refusal(f"The study has no background answer called “{name}”; {known}.")


def natural_split(answers: pd.Series) -> tuple[str, str]:
    """The two commonest answers; or for many different numbers, either side of their median."""
    common, numbers = common_answers(answers), pd.to_numeric(answers, errors="coerce").dropna()
    if len(common) < 2:
        raise Refusal(f"There are no two groups to compare: “{answers.name}” has fewer than two different answers.")
    if numbers.nunique() > 5 and len(numbers) > (answers != "").sum() / 2:
        median = max(numbers.quantile(0.5, "higher"), numbers[numbers > numbers.min()].min())
        return f"<{median:.10g}", f">={median:.10g}"
    return common[0][0], common[1][0]


def members(answers: pd.Series, group: str) -> Mask:
    """Who is in a group: an answer in any letter case, `<30`, `18..29`, or several of those with commas."""
    folded, numbers = answers.map(fold), pd.to_numeric(answers, errors="coerce")
    chosen = pd.Series(False, answers.index)
    for part in [group] if (folded == fold(group)).any() else group.split(","):
        if part.strip() and (same := folded == fold(part)).any():
            chosen |= same
        elif limit := re.fullmatch(rf"\s*([<>]=?|[≤≥]){NUMBER}", part):
            chosen |= LIMITS[limit[1]](numbers, float(limit[2]))
        elif span := re.fullmatch(rf"{NUMBER}(?:\.\.|[-–]){NUMBER}", part):
            chosen |= numbers.between(float(span[1]), float(span[2]))
        else:
            known = listing(answer for answer, _ in common_answers(answers))
            raise Refusal(f"Nobody who counts gave “{part.strip()}” for “{answers.name}”; the answers are {known}.")
    if not chosen.any():
        raise Refusal(f"Nobody who counts has “{answers.name}” {group}.")
    return chosen.to_numpy(bool)
