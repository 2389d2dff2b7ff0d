"""The one tokenizer and the one hashtag rule, as Polars expressions."""

from tagtide.text.hashtags import hashtags, normalise_tag
from tagtide.text.matching import keywords_in
from tagtide.text.normalise import normalise
from tagtide.text.words import words

__all__ = ["hashtags", "keywords_in", "normalise", "normalise_tag", "words"]
