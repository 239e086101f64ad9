"""Whether an emotion is pleasant or unpleasant, by its English name."""

from collections.abc import Sequence

import numpy as np

from emotionspace.stats.arrays import Floats

# The sets of Mikels, Ekman, Plutchik, Izard, Russell, Cowen and the Geneva wheel. Words that go either way (surprise,
# nostalgia, sympathy, craving, anticipation) are in neither list. Awe is positive, as Mikels has it.
POSITIVE = """
    positive pleasant pleasure pleased acceptance admiration admiring adoration adoring affection affectionate
    amusement amused amusing appreciation approval awe awed awe-inspiring beauty beautiful bliss blissful calm calmness
    caring cheerful cheerfulness comfort comfortable confidence confident content contented contentment delight
    delighted ecstasy ecstatic elation elated enjoyment enthusiasm enthusiastic entrancement entranced excitement
    excited exciting fun funny glad gratitude grateful happiness happy hope hopeful inspiration inspired interest
    interested joy joyful joyous love loving optimism optimistic peace peaceful pride proud relaxation relaxed relief
    relieved romance romantic satisfaction satisfied serenity serene tenderness tender triumph triumphant trust
    trusting wonder
"""
NEGATIVE = """
    negative unpleasant displeasure afraid aggressiveness aggressive anger angry anguish annoyance annoyed anxiety
    anxious apprehension apprehensive ashamed aversion awkwardness awkward boredom bored boring confusion confused
    contempt contemptuous depression depressed depressing despair disappointment disappointed disapproval disgust
    disgusted disgusting distress distressed dread embarrassment embarrassed envy envious fear fearful frightened
    frightening frustration frustrated gloom gloomy grief guilt guilty hate hatred horror horrified hostility hostile
    irritation irritated jealousy jealous loathing loneliness lonely melancholy misery miserable nervousness nervous
    pain painful panic pensiveness pessimism pessimistic rage regret remorse sad sadness scared scary shame sorrow
    stress stressed suffering tension tense terror terrified unhappiness unhappy upset worry worried
"""
SIGNS = dict.fromkeys(POSITIVE.split(), 1.0) | dict.fromkeys(NEGATIVE.split(), -1.0)
PHRASES = {"aesthetic appreciation": 1.0, "empathic pain": -1.0, "empathetic pain": -1.0}


def polarities(labels: Sequence[str]) -> Floats:
    """+1 for a pleasant emotion, -1 for an unpleasant one, and 0 for one that is neither or is not known."""
    known = SIGNS | PHRASES
    return np.array([known.get(" ".join(label.lower().replace("_", " ").split()), 0.0) for label in labels])
