"""A CSV, TSV or xlsx file as a table of tidy text."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import webencodings

from jobs.errors import Refusal, listing

from . import limits
from .text import fold, tidy, unshield

# The separator and the header are looked for in this many rows.
HEAD_ROWS = 100
HEAD_CHARACTERS = 4 * limits.MB

csv.field_size_limit(HEAD_CHARACTERS)  # jsPsych may save a whole image in a cell


@dataclass(frozen=True)
class Table:
    """`cells` has a categorical column per entry of `header`, indexed by the row number in a spreadsheet."""

    header: list[str]
    cells: pd.DataFrame
    semicolons: bool = False

    def column(self, index: int) -> pd.Series:
        return self.cells[index]


def read_table(path: Path, landmarks: Collection[str], *, sheet: str = "", encoding: str = "") -> Table:
    """Read the table whose header holds one of the folded names in `landmarks`, or failing that, the first."""
    limits.check_size(path.name, path.stat().st_size, limits.TABLE_BYTES)
    if path.suffix.lower() in {".xls", ".ods", ".numbers", ".sav"}:
        raise Refusal(f"{path.suffix} files cannot be read; save “{path.name}” as xlsx or CSV.")
    if path.suffix.lower() in {".xlsx", ".xlsm"} or zipfile.is_zipfile(path):
        grid, separator = _read_workbook(path, sheet, landmarks), ""
    else:
        grid, separator = _read_text(path, encoding)
    clean = (lambda cell: unshield(tidy(cell))) if separator else tidy
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    grid = pd.DataFrame({name: recode(grid[name], clean) for name in grid})
    if (grid := _without(grid, [""] * grid.shape[1])).empty:
        raise Refusal(f"“{path.name}” is empty.")

    at = _header_position(grid.head(HEAD_ROWS).to_numpy().tolist(), landmarks)
    header, body = list(grid.iloc[at]), grid.iloc[at + 1 :]
    width = max(index for index, name in enumerate(header) if name) + 1
    if separator and (overflow := (body.iloc[:, width:] != "").any(axis=1)).any():
        raise _too_many_cells(overflow.idxmax())
    # Files that were joined end to end repeat their header.
    body = _without(body, header).iloc[:, :width]
    if body.empty:
        raise Refusal(f"“{path.name}” has a header but no rows of data.")
    return Table(header[:width], body.apply(drop_unused), semicolons=separator == ";")


def table_of(frame: pd.DataFrame) -> Table:
    """The table that the frame would be as a file, without its index: its first row is row 2."""
    if frame.columns.nlevels > 1:
        raise Refusal("The table has several rows of headings; give each column one name.")
    cells = {}
    for at, (_, column) in enumerate(frame.items()):
        codes, values = pd.factorize(column)
        texts, distinct = pd.factorize(np.array([*(tidy(_text(value)) for value in values.tolist()), ""], object))
        cells[at] = pd.Categorical.from_codes(texts[codes], pd.Index(distinct))
    grid = pd.DataFrame(cells, pd.RangeIndex(2, len(frame) + 2))
    if (grid := _without(grid, [""] * grid.shape[1])).empty:
        raise Refusal("The table has no rows of data.")
    return Table([tidy(str(name)) for name in frame.columns], grid.apply(drop_unused))


def recode(column: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Change each distinct text of a categorical column once, however many rows hold it."""
    codes, texts = pd.factorize(np.array([change(text) for text in column.cat.categories.tolist()], dtype=object))
    return pd.Series(pd.Categorical.from_codes(codes[column.cat.codes], pd.Index(texts)), index=column.index)


def drop_unused(column: pd.Series) -> pd.Series:
    """Keep only the categories that occur, in the order in which they are met."""
    codes, used = pd.factorize(column.cat.codes.to_numpy())
    return pd.Series(pd.Categorical.from_codes(codes, column.cat.categories[used]), index=column.index)


def _without(grid: pd.DataFrame, row: list[str]) -> pd.DataFrame:
    is_same = np.ones(len(grid), bool)
    for (_, column), text in zip(grid.items(), row, strict=True):
        is_same &= column.array == text
    return grid[~is_same] if is_same.any() else grid


def _header_position(rows: list[list[str]], landmarks: Collection[str]) -> int:
    """A title or a row of data may hold a landmark too, as in `photo`, but it has fewer words than the header."""
    if marked := [at for at, row in enumerate(rows) if any(fold(cell) in landmarks for cell in row)]:
        return max(marked, key=lambda at: sum(any(map(str.isalpha, cell)) for cell in rows[at]))
    filled = [sum(map(bool, row)) for row in rows]
    return next(at for at, count in enumerate(filled) if count > max(filled) * 0.7)


def _read_text(path: Path, encoding: str) -> tuple[pd.DataFrame, str]:
    try:
        text, _ = webencodings.decode(path.read_bytes(), encoding or "utf-8", errors="strict")
    except LookupError:
        raise Refusal(
            f"“{encoding}” is not a known text encoding, such as windows-1252, gb18030 or shift_jis."
        ) from None
    except UnicodeDecodeError as error:
        row = len(error.object[: error.start + 1].splitlines())
        raise Refusal(
            f"Row {row} of “{path.name}” is not {encoding or 'UTF-8'} text; save the file as “CSV UTF-8” or "
            "xlsx, or name its encoding (--encoding windows-1252, say)."
        ) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    if hint := re.match(r'"?sep=."?\n', text):  # for Excel, which gives it no row number
        text = text[hint.end() :]
    if not text or text.isspace():
        raise Refusal(f"“{path.name}” is empty.")
    try:
        separator, width = _dialect(text)
        _check_shape(path, text.count("\n"), width)
        # A first row of words keeps pandas from reading a column that holds only numbers as numbers.
        data, text = io.BytesIO(f"{separator.join('x' * (width + 1))}\n".encode() + text.encode()), ""
        grid = pd.read_csv(
            data,
            sep=separator,
            names=range(width + 1),
            index_col=False,
            dtype="category",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise _too_many_cells(int(found[1]) - 1) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise Refusal(f"Row {found[1]} opens a quotation mark that is never closed.") from None
        raise Refusal(f"“{path.name}” is not a readable CSV file ({error}).") from None
    return grid.iloc[1:], separator


def _dialect(text: str) -> tuple[str, int]:
    """The separator that splits the most of the first rows alike, and the widest of those rows."""
    lines = text[:HEAD_CHARACTERS].split("\n", HEAD_ROWS)[:HEAD_ROWS]
    widths = {
        separator: [len(row) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
        for separator in "\t;,"
    }
    separator = max(widths, key=lambda sep: max(Counter(w for w in widths[sep] if w > 1).values(), default=0))
    return separator, max(widths[separator])


def _too_many_cells(row: object) -> Refusal:
    return Refusal(
        f"Row {row} has more cells than the header has names; a column may lack its name, or a decimal comma "
        "its quotation marks."
    )


def _check_shape(path: Path, rows: int, columns: int) -> None:
    if columns > limits.TABLE_COLUMNS or rows * columns > limits.TABLE_CELLS:
        raise Refusal(
            f"“{path.name}” is past the limit of {limits.TABLE_COLUMNS:,} columns or {limits.TABLE_CELLS:,} cells."
        )


def _read_workbook(path: Path, sheet: str, landmarks: Collection[str]) -> pd.DataFrame:
    import openpyxl  # only a workbook pays for loading it

    try:
        with zipfile.ZipFile(path) as archive:
            limits.check_expansion(path, archive.infolist())
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = {}
            for each in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                each.reset_dimensions()  # some writers state them wrongly
                sheets[each.title] = each
            heads = {
                title: [
                    fold(_text(cell)) for row in each.iter_rows(max_row=HEAD_ROWS, values_only=True) for cell in row
                ]
                for title, each in sheets.items()
            }
            rows = sheets[_choose_sheet(heads, sheet, landmarks)].iter_rows(values_only=True)
            texts = [[_text(cell) for cell in row] for row in rows]
    except Refusal:
        raise
    except Exception:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl itself
        raise Refusal(f"“{path.name}” is not a readable xlsx workbook.") from None
    _check_shape(path, len(texts), width := max(map(len, texts), default=0))
    return pd.DataFrame([row + [""] * (width - len(row)) for row in texts], dtype="category")


def _choose_sheet(heads: dict[str, list[str]], wanted: str, landmarks: Collection[str]) -> str:
    if wanted:
        matching = [title for title in heads if fold(title) == fold(wanted)]
    else:
        matching = [title for title, cells in heads.items() if any(cell in landmarks for cell in cells)]
        matching = matching or [title for title, cells in heads.items() if any(cells)] or list(heads)[:1]
    if len(matching) != 1:
        raise Refusal(f"Name the sheet to read (--sheet): the workbook has {listing(matching or heads)}.")
    return matching[0]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else repr(float(cell))
    return "" if cell is None else str(cell)
