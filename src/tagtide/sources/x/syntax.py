"""Keywords in the language of X's rules and searches."""

import re
from collections.abc import Iterable, Sequence

QUERY_LENGTH = 512
COMMON_WORDS = (
    "(the OR to OR a OR i OR of OR in OR is OR you OR it OR for OR on OR that OR this OR my OR "
    "with OR be OR are OR at OR so OR not OR me OR have OR but OR was OR just OR we OR they OR "
    "all OR like OR your OR what OR he OR from OR if OR no OR people OR time OR new OR today) "
    "lang:en"
)
"""No search matches everything, and X refuses one of stop words alone."""


def term(keyword: str) -> str:
    """A keyword as one term. Quotes keep its words from being read as operators."""
    parts = [_part(part) for part in keyword.split()]
    return parts[0] if len(parts) == 1 else f"({' '.join(parts)})"


def rule(keywords: Sequence[str], languages: Sequence[str] = ()) -> str:
    """Matches any of the keywords. Reposts would be billed for text that is there already."""
    codes = [f"lang:{code}" for code in languages if re.fullmatch(r"[a-zA-Z-]+", code)]
    return " ".join(filter(None, (_any(map(term, keywords)), _any(codes), "-is:retweet")))


def queries(keywords: Sequence[str], languages: Sequence[str] = ()) -> list[str]:
    """Searches that cover the keywords between them, each within X's length."""
    groups: list[list[str]] = []
    for keyword in keywords:
        if groups and len(rule([*groups[-1], keyword], languages)) <= QUERY_LENGTH:
            groups[-1].append(keyword)
        else:
            groups.append([keyword])
    return [rule(group, languages) for group in groups]


def _part(word: str) -> str:
    if re.fullmatch(r'#[^\s"\\():]+|@\w+', word):
        return word
    bare = re.sub(r'["\\]', " ", word)
    is_domain = re.fullmatch(r"(?:[a-z0-9-]+\.)+[a-z]{2,}", word)
    return f'url:"{bare}"' if is_domain else f'"{bare}"'


def _any(terms: Iterable[str]) -> str:
    listed = list(terms)
    return f"({' OR '.join(listed)})" if len(listed) > 1 else "".join(listed)
