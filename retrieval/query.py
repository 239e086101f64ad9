"""From what someone typed to weighted terms: ends of the study's scales, and phrases that nobody rated."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from jobs.errors import Refusal, listing
from surveys.reading.pairs import Poles
from surveys.reading.text import fold

MODIFIERS = {"not": -1.0, "very": 2.0, "slightly": 0.5}
LONGEST = 2000
MOST_PHRASES = 6
TYPO, HINT = 0.75, 0.6  # difflib's likeness to one of the study's words

Meaning = tuple[int, float]  # a scale's position, and +1 for its high end or -1 for its low


class Term(NamedTuple):
    meaning: int | str  # a scale's position, or a phrase
    weight: float  # negative for a scale's low end, or for "not" a phrase


class Misspelt(Refusal):
    def __init__(self, word: str, suggestion: str, has_phrases: bool) -> None:
        otherwise = (
            " To search for the word itself, put it in quotes."
            if has_phrases
            else " Other words work once the study is annotated with the encoder."
        )
        super().__init__(f"Nobody rated “{word}”; did you mean “{suggestion}”?{otherwise}")
        self.word, self.suggestion = word, suggestion

    def corrected(self, query: str, word: str) -> str:
        return re.sub(rf"(?<!\w){re.escape(self.word)}(?!\w)", lambda _: word, _key(query), count=1)


class Vocabulary:
    """The words that a study can be searched by. With `has_phrases`, any other text is a phrase for the encoder."""

    def __init__(self, scales: Sequence[Poles], has_phrases: bool = False) -> None:
        self._scales, self.has_phrases = scales, has_phrases
        self._meanings: dict[str, list[Meaning]] = defaultdict(list)
        for position, (low, high) in enumerate(scales):
            if low:
                # A whole pair asks for the end that is written last.
                for sign, (first, last) in ((1.0, (low, high)), (-1.0, (high, low))):
                    for spelling in (last, f"{first}|{last}", f"{first}-{last}"):
                        self._meanings[_key(spelling)].append((position, sign))
        self._meanings |= {_key(high): [(position, 1.0)] for position, (low, high) in enumerate(scales) if not low}

    def parse(self, query: str) -> list[Term]:
        """In the order asked, each meaning once: `warm, very elegant, not heavy, a beach`."""
        if len(query) > LONGEST:
            raise Refusal(f"A search can be at most {LONGEST:,} characters long.")
        weights: dict[int | str, float] = defaultdict(float)
        for text in self._split(_key(query)):
            meaning, weight = self._term(text)
            weights[meaning] += weight
        if not any(weights.values()):
            raise Refusal("Those words cancel each other out." if weights else "Give an adjective to search for.")
        if sum(isinstance(meaning, str) for meaning in weights) > MOST_PHRASES:
            raise Refusal(f"A search can have at most {MOST_PHRASES} phrases that nobody rated.")
        return [Term(meaning, weight) for meaning, weight in weights.items() if weight]

    def term_for(self, position: int, high: bool) -> str:
        """The shortest search that means this end of this scale."""
        low_word, high_word = self._scales[position]
        if not low_word:
            return high_word if high else f"not {high_word}"
        other, word = (low_word, high_word) if high else (high_word, low_word)
        return word if self._meanings[_key(word)] == [(position, 1 if high else -1)] else f"{other}|{word}"

    @cached_property
    def ends(self) -> list[tuple[str, str]]:
        """The searches for the low and the high end of each scale."""
        return [(self.term_for(at, False), self.term_for(at, True)) for at in range(len(self._scales))]

    def label(self, term: Term) -> str:
        if isinstance(term.meaning, int):
            return self.term_for(term.meaning, term.weight > 0)
        return f"{'not ' * (term.weight < 0)}“{term.meaning}”"

    def key(self, term: Term) -> str:
        """The same however the term was spelled, and however strongly it was meant."""
        name = self._scales[term.meaning].name if isinstance(term.meaning, int) else f'"{term.meaning}"'
        return f"{'+' if term.weight > 0 else '-'}{name}"

    def named(self, weights: Mapping[int, float]) -> dict[str, float]:
        """For keeping, since positions change when a scale is added."""
        return {self._scales[position].name: weight for position, weight in weights.items()}

    def positions(self, weights: Mapping[str, float]) -> dict[int, float]:
        return {at: weights[poles.name] for at, poles in enumerate(self._scales) if poles.name in weights}

    def close_to(self, word: str, likeness: float = HINT) -> str:
        """The study's word that is most like this one, or nothing."""
        words = [fold(each) for poles in self._scales for each in poles if each]
        return next(iter(difflib.get_close_matches(word, words, 1, likeness)), "")

    def _split(self, query: str) -> Iterator[str]:
        """A scale's own name may hold a comma or "and", and so may a phrase in quotes."""
        for part in [query] if self._is_known(query) else re.findall(r'(?:"[^"]*"|[^,、;])+', query):
            if not (part := part.strip()):
                continue
            joined = [each.strip() for each in re.split(r' and (?=(?:[^"]*"[^"]*")*[^"]*$)', part)]
            if self._is_known(part):
                yield part
            elif len(joined) > 1 and (any(map(self._is_known, joined)) or not self.has_phrases):
                yield from joined
            else:
                words = re.findall(rf"(?:(?:{'|'.join(MODIFIERS)}) )*\S+", part)
                yield from words if all(map(self._is_known, words)) else [part]

    def _is_known(self, text: str) -> bool:
        return self._unmodified(text)[0] in self._meanings

    def _unmodified(self, term: str) -> tuple[str, float]:
        weight = 1.0
        while term not in self._meanings and (words := term.partition(" "))[0] in MODIFIERS and words[2]:
            weight, term = weight * MODIFIERS[words[0]], words[2]
            weight = max(-4, min(4, weight))
        return term, weight

    def _term(self, text: str) -> Term:
        word, weight = self._unmodified(text)
        meanings = self._meanings.get(word, [])
        if len(meanings) > 1:
            choices = listing(self.term_for(position, sign > 0) for position, sign in meanings)
            raise Refusal(f"“{word}” is on more than one scale; name the pair, with the end you want last: {choices}.")
        if meanings:
            return Term(meanings[0][0], meanings[0][1] * weight)
        phrase = word.strip('" ')
        is_quoted = self.has_phrases and phrase != word
        if not is_quoted and (close := self.close_to(phrase, TYPO if self.has_phrases else HINT)):
            raise Misspelt(word, close, self.has_phrases)
        if not self.has_phrases or not any(map(str.isalnum, phrase)):
            words = listing((each for poles in self._scales for each in poles if each), 12)
            otherwise = " Other words work once it is annotated with the encoder." * (not self.has_phrases)
            raise Refusal(f"Nobody rated “{phrase}”; the study's words are {words}.{otherwise}")
        return Term(phrase, weight)


def _key(text: str) -> str:
    return re.sub(r" ?[|–] ?", "|", re.sub("[“”„]", '"', fold(text)))
