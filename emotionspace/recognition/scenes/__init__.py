"""What scene is it, and which emotions apply? Visual words and topics, in contests with plain baselines."""

from .categories import category_question
from .multilabel import applies, tags_of
from .tags import tag_question

__all__ = ["applies", "category_question", "tag_question", "tags_of"]
