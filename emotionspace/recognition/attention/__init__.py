"""Where the feeling comes from: an image's top emotion and polarity, and the regions that they are read from."""

from .forward import attend
from .network import AttentionNetwork
from .overlay import overlay
from .question import emotion_question, map_estimator, read_off

__all__ = ["AttentionNetwork", "attend", "emotion_question", "map_estimator", "overlay", "read_off"]
