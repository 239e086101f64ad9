"""From a survey to the long layout, asking the user only what the file cannot tell."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from jobs.errors import Refusal, listing
from surveys.reading.columns import Role
from surveys.reading.image_names import NameIndex, file_name_in
from surveys.reading.numbers import MISSING, is_number
from surveys.reading.table import Table, drop_unused, read_table
from surveys.reading.text import fold

from .survey import Survey

LEAVE_OUT = "-"
MOST_QUESTIONS = 5000
WANTED = {"image": "which image is", "scale": "which scale is", "number": "the number for"}

_CODE = re.compile(r"(SQ|Q|A|AO|Item ?)?\d+", re.IGNORECASE)
_NUMBERED = re.compile(r"([+-]?\d+)(?:\s*[(=:]|\s+[-–]\s|[.)]?\s+(?!\d))[^\d]*|[^\d]*\(([+-]?\d+)\)")
_NO_RATING = re.compile(
    r"\b(n/?a|know|sure|unsure|applicable|apply|answer|opinion|prefer|rather not|can.?t|cannot|skip\w*|missing)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    kind: str  # one of WANTED
    found: str  # what the file says
    answer: str  # blank while it is open
    by_user: bool

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.found}"


class Mapping:
    """`given` has the user's answers by a question's key, and `images` the names of the images at hand."""

    def __init__(self, survey: Survey, given: dict[str, str], images: Sequence[str]) -> None:
        self.survey, self._given = survey, {fold(key): answer for key, answer in given.items() if answer}
        self._images, self._index = images, NameIndex(images)
        self.questions: list[Question] = []
        answers = survey.answers[~survey.answers.text.str.lower().isin(MISSING)]
        # A grid may also be one scale, with an image in each row.
        if len(answers) and all(map(self._named_image, answers.item.unique())):
            answers = answers.rename(columns={"block": "item", "item": "block"})
        answers = self._ask("image", answers, answers.block, self._image)
        answers = self._ask("scale", answers, answers.item, lambda item: "" if _CODE.fullmatch(item) else item)
        # "Light" is the low end of one pair and the high end of another, so a pair's own word is asked per pair.
        distinct = answers[["text", "scale"]].drop_duplicates()
        numbers = _numbers(distinct)
        found = {
            (text, scale): f"{text} on {scale}"
            if fold(f"number:{text} on {scale}") in self._given or (not numbers[text] and _names_a_pole(text, scale))
            else text
            for text, scale in distinct.to_numpy()
        }
        texts = pd.Series([found[each] for each in zip(answers.text, answers.scale, strict=True)], answers.index, str)
        self._answers = self._ask("number", answers, texts, lambda text: numbers.get(text, ""))

    def table(self) -> tuple[Table, list[Role]]:
        """The long layout, whose rows keep their numbers in the file."""
        for kind, wanted in WANTED.items():
            if still_open := [each.found for each in self.questions if each.kind == kind and not each.answer]:
                raise Refusal(
                    f"This {self.survey.tool} export does not say {wanted} {listing(still_open, 3)}; fill in the "
                    "mapping (--mapping FILE, which `affectmap mapping` starts for you)."
                )
        if not len(self._answers):
            raise Refusal(f"This {self.survey.tool} export holds no ratings.")
        answers, attributes = self._answers.sort_index(kind="stable"), self.survey.attributes
        attributes = attributes[~attributes.index.duplicated()].reindex(answers.rater).set_axis(answers.index)
        columns = [answers[name] for name in ("rater", "image", "scale", "number")] + [
            attributes[name] for name in attributes
        ]
        cells = pd.DataFrame(
            {at: drop_unused(each.astype("category")).array for at, each in enumerate(columns)}, answers.index
        )
        roles = [Role.RATER, Role.IMAGE, Role.SCALE, Role.RATING] + [Role.ATTRIBUTE] * attributes.shape[1]
        return Table(["participant", "image", "scale", "rating", *attributes], cells), roles

    def _ask(self, kind: str, answers: pd.DataFrame, found: pd.Series, guess: Callable[[str], str]) -> pd.DataFrame:
        """Add the column `kind`, and drop what the user leaves out."""
        meanings = {}
        for text in found.unique():
            own = self._given.get(fold(f"{kind}:{text}"), "")
            meanings[text] = own or guess(text)
            if not (kind == "number" and is_number(text)):
                self.questions.append(Question(kind, text, meanings[text], bool(own)))
        if len(self.questions) > MOST_QUESTIONS and not all(meanings.values()):
            raise Refusal(
                f"Mapping this file would take over {MOST_QUESTIONS:,} answers; leave out its free-text columns."
            )
        answers = answers.assign(**{kind: found.map(meanings).to_numpy()})
        return answers[answers[kind] != LEAVE_OUT]

    def _named_image(self, text: str) -> str:
        """The image that this text names: one at hand by its name or its stem, or any file name in it."""
        for name in filter(None, (text, text.rpartition(": ")[2], file_name_in(text))):
            if len(found := self._index.find(name)) == 1:
                return self._images[found[0]]
        return "" if self._images else file_name_in(text)

    def _image(self, block: str) -> str:
        """With no images to match, a question's own title is as good a name as any."""
        return self._named_image(block) or ("" if self._images or block in self.survey.unnamed else block)


def as_table(questions: Iterable[Question]) -> pd.DataFrame:
    rows = [(each.kind, each.found, each.answer) for each in questions]
    return pd.DataFrame(rows, columns=["question", "found", "answer"])


def read_answers(path: Path) -> dict[str, str]:
    """The answers in a file that began as `as_table`'s."""
    table = read_table(path, {"question"})
    names = [fold(name) for name in table.header]
    if not {"question", "found", "answer"} <= set(names):
        raise Refusal(
            f"A mapping has the columns question, found and answer; “{path.name}” has {listing(table.header)}."
        )
    columns = (table.column(names.index(name)) for name in ("question", "found", "answer"))
    return {f"{kind}:{found}": answer for kind, found, answer in zip(*columns, strict=True)}


def _names_a_pole(text: str, scale: str) -> bool:
    poles = re.split(r" ?[|–] ?| - ", fold(scale))
    return len(poles) == 2 and any(re.search(rf"\b{re.escape(pole)}\b", text.casefold()) for pole in poles)


def _numbers(choices: pd.DataFrame) -> dict[str, str]:
    """The number that each choice's text carries, as in `5 (very warm)`; blank where that cannot be trusted.

    `2 (cold)` and `2 (warm)` on one scale count outwards from its middle, so none of its texts says its grade.
    """
    carried = choices.assign(number=choices.text.map(_carried), folded=choices.text.map(fold))
    carried = carried[carried.number != ""].drop_duplicates(["scale", "folded"])
    doubtful = choices.text[choices.scale.isin(carried.scale[carried.duplicated(["scale", "number"])])]
    numbers = {text: _carried(text) for text in choices.text} | dict.fromkeys(doubtful, "")
    return numbers | {text: text for text in numbers if is_number(text)}


def _carried(text: str) -> str:
    numbered = _NUMBERED.fullmatch(text)
    return numbered[1] or numbered[2] if numbered and not _NO_RATING.search(text) else ""
