"""X's rule language, written apart from tagtide's own matcher."""

import re
from functools import cache

STOP_WORDS = {"a", "the", "is", "you", "and"}


def tokens(text):
    text = text.lower()
    return {*re.findall(r"\w+", text), *re.findall(r"[#@]\w+", text)}


@cache
def compiled(rule):
    """A test of a post, or a ValueError in X's manner."""
    items = re.findall(r'[()]|-?(?:\w+:)?"[^"]*"|[^\s()]+', rule)
    terms = [item.strip('"').lower() for item in items if item not in ("(", ")", "OR")]
    if "AND" in items or "and" in items:
        raise ValueError("Ambiguous use of and as a keyword.")
    if all(term in STOP_WORDS or re.match(r"-|lang:|is:", term) for term in terms):
        raise ValueError("Rules must contain at least one positive, non-stopword clause")
    test = _either(items)
    if items:
        raise ValueError("mismatched input ')'")
    return test


def _either(items):
    options = [[]]
    while items and items[0] != ")":
        item = items.pop(0)
        if item == "OR":
            options.append([])
        elif item == "(":
            options[-1].append(_either(items))
            if not items:
                raise ValueError("missing ')'")
            items.pop(0)
        else:
            options[-1].append(_term(item))
    return lambda post: any(all(test(post) for test in option) for option in options)


def _term(item):
    if item.startswith("-"):
        test = _term(item[1:])
        return lambda post: not test(post)
    if item.startswith("lang:"):
        return lambda post: post["lang"] == item[5:]
    if item == "is:retweet":
        return lambda post: post["text"].startswith("RT @")
    item = item.removeprefix("url:")
    needed = {item.lower()} if item[0] in "#@" else set(re.findall(r"\w+", item.lower()))
    return lambda post: needed <= post["tokens"]
