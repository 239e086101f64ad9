"""Names as people type them, and as spreadsheets must receive them."""

import re
import unicodedata
from collections.abc import Callable, Iterable

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]")
_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def tidy(text: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces, nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fold(text: str) -> str:
    """The form in which two names are compared, in which letter case and full-width letters make no difference."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def first_spellings(known: Iterable[str]) -> Callable[[str], str]:
    """A function that spells each name as it was first spelt, among these or in an earlier call."""
    spellings = {fold(name): name for name in reversed(dict.fromkeys(known))}
    return lambda name: spellings.setdefault(fold(name), name)


def squeeze(heading: str) -> str:
    """The form in which a heading is compared with a known one: `Rater ID` as `rater_id`."""
    return "".join(filter(str.isalnum, fold(heading)))


def shield(text: str) -> str:
    """Keep a spreadsheet from running a CSV cell as a formula, by a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text.lstrip()) and not _NUMBER.fullmatch(text) else text


def unshield(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
