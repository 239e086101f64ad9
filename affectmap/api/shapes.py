"""What the routes' requests and answers have in common."""

from typing import Annotated, Any, Generic, TypeVar

import pandas as pd
from django.db.models import QuerySet
from pydantic import BaseModel, ConfigDict, Field

Item = TypeVar("Item")
Id = Annotated[int, Field(ge=1, le=10**15)]
Text = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]*$")]  # PostgreSQL cannot store a NUL
Row = dict[str, Any]


class Given(BaseModel):
    """A misspelt field is refused, since ignoring it would answer another question than was asked."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Problem(BaseModel):
    detail: str = Field(description="The cause, in a sentence.")


class Window(BaseModel):
    offset: int = Field(0, ge=0, le=10**12)
    limit: int = Field(1000, ge=1, le=100_000)

    def of(self, rows: QuerySet | pd.DataFrame) -> dict[str, Any]:
        """The fields of a Page."""
        end = self.offset + self.limit
        if isinstance(rows, pd.DataFrame):
            count, items = len(rows), records(rows.iloc[self.offset : end])
        else:
            count, items = rows.count(), list(rows[self.offset : end])
        return {"count": count, "next": end if end < count else None, "items": items}


class Page(BaseModel, Generic[Item]):
    count: int = Field(description="Of all the pages.")
    next: int | None = Field(description="The offset of the next page, if there is one.")
    items: list[Item]


def records(table: pd.DataFrame) -> list[Any]:
    """Rows of plain Python values, with None for every kind of gap."""
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in cells]
