import pytest

from jobs.errors import Refusal
from retrieval.query import Misspelt, Vocabulary
from surveys.reading.pairs import parse_scales

SCALES = ["Cold|Warm", "dark|light", "light|heavy", "not boring", "black and white", "red, really", "冷|暖"]
vocabulary = Vocabulary(parse_scales(SCALES))


@pytest.mark.parametrize(
    ("query", "weights"),
    [
        ("warm", {0: 1}),
        ("  COLD ", {0: -1}),
        ("ｗａｒｍ", {0: 1}),
        ("cold|warm", {0: 1}),
        ("cold-warm", {0: 1}),
        ("warm | cold", {0: -1}),
        ("not cold|warm", {0: -1}),
        ("not cold", {0: 1}),
        ("very warm, slightly dark and not heavy", {0: 2, 1: -0.5, 2: -1}),
        ("not boring", {3: 1}),
        ("not not boring", {3: -1}),
        ("black and white, warm", {4: 1, 0: 1}),
        ("not red, really", {5: -1}),
        ("warm very heavy", {0: 1, 2: 2}),
        ("冷，heavy", {6: -1, 2: 1}),
    ],
)
def test_a_query_becomes_weights(query, weights):
    assert dict(vocabulary.parse(query)) == weights


@pytest.mark.parametrize(
    ("query", "weights"),
    [
        ("A Beach", {"a beach": 1}),
        ("very cosy, not a beach, warm", {"cosy": 2, "a beach": -1, 0: 1}),
        ("a man and a dog", {"a man and a dog": 1}),
        ("warm and a dog", {0: 1, "a dog": 1}),
        ("warm beach", {"warm beach": 1}),
        ('"gold"', {"gold": 1}),
        ("not “warm”", {"warm": -1}),
        ('heavy and "salt, and pepper"', {2: 1, "salt, and pepper": 1}),
        ('"open quote', {"open quote": 1}),
    ],
)
def test_with_the_encoder_other_words_are_phrases(query, weights):
    assert dict(Vocabulary(parse_scales(SCALES), has_phrases=True).parse(query)) == weights


def test_a_typo_is_not_taken_for_a_phrase():
    with pytest.raises(Misspelt, match=r"did you mean “warm”.*in quotes") as caught:
        Vocabulary(parse_scales(SCALES), has_phrases=True).parse("Heavy, very Wram")
    assert caught.value.corrected("Heavy, very Wram", "warm") == "heavy, very warm"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("wram", "did you mean “warm”"),
        ("xyz", "the study's words are “Cold”"),
        ("light", r"“dark\|light” and “heavy\|light”"),
        ("warm, cold", "cancel"),
        (" , ", "Give an adjective"),
        ("warm, " * 1000, "at most"),
    ],
)
def test_a_query_that_cannot_be_answered_says_why(query, cause):
    with pytest.raises(Refusal, match=cause):
        vocabulary.parse(query)


def test_every_end_of_every_scale_can_be_asked_for():
    for position in range(len(SCALES)):
        assert vocabulary.parse(vocabulary.term_for(position, True)) == [(position, 1)]
        assert vocabulary.parse(vocabulary.term_for(position, False)) == [(position, -1)]
