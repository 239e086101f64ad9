"""The long, wide, votes and labels layouts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from jobs.errors import Refusal, listing

from . import limits
from .columns import Choices, Role, assign_roles, check_roles
from .merging import occurrence
from .names import SUMMARIES, read_attributes, read_names, refuse_summary_row
from .numbers import read_numbers
from .pairs import Poles, parse_scales
from .ratings import Ratings, Source
from .table import Table
from .text import fold

LABEL_NAMES = ["category", "label", "class", "group"]


def read_layout(table: Table, roles: list[Role], known: Sequence[Poles] = (), votes: bool = False) -> Ratings:
    """Which columns count was worked out from their cells, so the notes show the outcome."""
    ratings = read_votes(table, roles) if votes else read_ratings(table, roles, known)
    kinds = {
        Role.GRADES: "Emotions" if votes else "Scales",
        Role.ATTRIBUTE: "Kept about each participant",
        Role.IGNORED: "Columns not used",
    }
    for role, kind in kinds.items():
        if names := [name for name, its in zip(table.header, roles, strict=True) if name and its == role]:
            ratings.notes.append(f"{kind}: {listing(names, 30)}.")
    return replace(ratings, simulated=says_simulated(table))


def read_ratings(table: Table, roles: list[Role], known: Sequence[Poles] = ()) -> Ratings:
    """Read and check every rating. `known` are the scales that the study already has."""
    wide, values = _read_values(table, roles)
    line, column = np.nonzero(~np.isnan(values))
    if not len(line):
        raise Refusal("The file holds no ratings: every rating cell is blank.")
    has_rating = np.bincount(line, minlength=len(values)) > 0

    def names(role: Role) -> tuple[np.ndarray, list[str]]:
        return read_names(table, roles.index(role), has_rating, any_case=role != Role.RATER)

    image, images = names(Role.IMAGE)
    if wide:
        scale, scales = column, parse_scales(wide, known)
    elif Role.SCALE in roles:
        scale, written = names(Role.SCALE)
        scale, scales = scale[line], parse_scales(written, known)
    else:
        (left, lows), (right, highs) = names(Role.LEFT), names(Role.RIGHT)
        scale, pairs = pd.factorize(left[line] * np.int64(len(highs)) + right[line])
        scales = parse_scales([f"{lows[pair // len(highs)]}|{highs[pair % len(highs)]}" for pair in pairs])

    rows, value = table.cells.index.to_numpy(np.int32)[line], values[line, column]
    columns = {"row": rows, "rater": 0, "image": image[line], "scale": scale, "value": value}
    cells = pd.DataFrame(columns, copy=False)
    if Role.RATER not in roles:
        return Ratings(Source.MEANS if wide else Source.ANONYMOUS, cells, images, scales)
    rater, labels = names(Role.RATER)
    about = {fold(table.header[index]): index for index, role in enumerate(roles) if role == Role.ATTRIBUTE}
    attributes = read_attributes(table, about, rater, labels)
    raters = [{"label": label, "attributes": own} for label, own in zip(labels, attributes, strict=True)]
    return Ratings(Source.RATERS, cells.assign(rater=rater[line]), images, scales, raters)


def read_votes(table: Table, roles: list[Role]) -> Ratings:
    """Each vote becomes a response of its own, like a participant's answer to "which emotion?"."""
    emotions, counts = _read_values(table, roles, counts=True)
    if not emotions or Role.RATER in roles:
        raise Refusal("A file of votes has an image column, then a column of counts for each emotion.")
    if totals := [name for name in emotions if fold(name) in {*SUMMARIES, "n", "votes", "total votes"}]:
        raise Refusal(f"Column {listing(totals)} looks like a summary, not an emotion; leave it out (--ignore).")
    counts = np.nan_to_num(counts)
    for line, column in np.argwhere((counts < 0) | (counts % 1 != 0))[:1]:
        where = f"Row {table.cells.index[line]}: {counts[line, column]:g} in column “{emotions[column]}”"
        raise Refusal(f"{where} is not a count of votes.")
    if not 0 < counts.sum() <= limits.VOTES or counts.sum(axis=1).max() > limits.VOTES_PER_IMAGE:
        raise Refusal(
            f"A file must hold from 1 to {limits.VOTES:,} votes, and {limits.VOTES_PER_IMAGE:,} an image at most."
        )
    image, images = read_names(table, roles.index(Role.IMAGE), counts.any(axis=1))
    for line in np.flatnonzero(pd.Series(image).duplicated() & (image >= 0))[:1]:
        raise Refusal(
            f"Row {table.cells.index[line]}: “{images[image[line]]}” already has its votes in an earlier row."
        )
    line, emotion = np.divmod(np.repeat(np.arange(counts.size), counts.ravel().astype(np.int64)), len(emotions))
    responses = pd.DataFrame(
        {"row": table.cells.index.to_numpy()[line], "image": image[line], "kind": 0, "emotion": emotion}
    )
    responses["rater"] = occurrence(responses, ["image"])
    cells = pd.DataFrame(columns=["row", "rater", "image", "scale", "value", "response"], dtype=np.int64)
    return Ratings(Source.ANONYMOUS, cells, images, [], responses=responses, emotions=emotions)


def read_labels(table: Table, choices: Choices, column: str = "") -> pd.DataFrame:
    """Each labelled `image` and its `category`, by row: from `column`, one with a usual name, or the only other one."""
    roles, names = assign_roles(table, choices), [fold(name) for name in table.header]
    others = [index for index, name in enumerate(names) if name and roles[index] != Role.IMAGE]
    found = [index for index in others if names[index] in ([fold(column)] if column else LABEL_NAMES)]
    if roles.count(Role.IMAGE) != 1 or len(found := found or ([] if column else others)) != 1:
        raise Refusal(
            f"The file needs the columns image and {column or 'category'}; it has {listing(table.header, 12)}."
        )
    category, categories = read_names(table, found[0], np.zeros(len(table.cells), bool))
    if not categories:
        raise Refusal(f"Column “{table.header[found[0]]}” is blank.")
    image, images = read_names(table, roles.index(Role.IMAGE), category >= 0)
    labels = pd.DataFrame({"image": np.array(images)[image], "category": np.array(categories)[category]})
    labels = labels.set_axis(table.cells.index)[category >= 0].drop_duplicates()
    for row, name, label in labels[labels.image.duplicated()].itertuples():
        earlier = labels.category[labels.image == name].iloc[0]
        raise Refusal(f"Row {row}: “{name}” is “{label}” here and “{earlier}” above.")
    return labels


def says_simulated(table: Table) -> bool:
    """Whether a column marks the rows as simulated, as it does in every table of a simulated study."""
    marks = (table.column(index) for index, name in enumerate(table.header) if fold(name) == "simulated")
    return any(text.lower() in {"true", "1"} for column in marks for text in column.cat.categories)


def _read_values(table: Table, roles: list[Role], counts: bool = False) -> tuple[list[str], np.ndarray]:
    """The headings of a wide file's columns of numbers (none for a long one), and the numbers."""
    check_roles(table, roles)
    for index in (index for index, role in enumerate(roles) if role in {Role.IMAGE, Role.RATER}):
        refuse_summary_row(table, index)
    wide = [index for index, role in enumerate(roles) if role == Role.GRADES]
    headings = [table.header[index] for index in wide]
    if len(wide) > limits.SCALES:
        raise Refusal(f"The file has {len(wide):,} columns of numbers, and a study's limit is {limits.SCALES} scales.")
    if (twice := pd.Index(map(fold, headings)).duplicated()).any():
        raise Refusal(f"Two columns are both named “{headings[twice.argmax()]}”.")
    return headings, read_numbers(table, wide or [roles.index(Role.RATING)], counts)
