"""A topic's details in words."""

from collections.abc import Iterator
from typing import Any

from tagtide.topics.topic import LEAST_SEED_POSTS

_LISTS = {
    "match": "Names",
    "words": "Words",
    "exclude": "Ruled out by",
    "words_for": "Telling words",
    "words_against": "Words against",
    "languages": "Languages",
}


def summary(details: dict[str, Any], in_full: bool) -> str:
    heading = "{topic}: version {version}, {status}, from --{kind}".format(**details)
    lines = [*facts(details), *(_examples(details) if in_full else ())]
    return "\n".join([heading, *(f"  {name + ':':<18}{text}" for name, text in lines)])


def facts(details: dict[str, Any]) -> list[tuple[str, str]]:
    """What a version was made from and how good it is, each with a heading."""
    return [*_definition(details), *_quality(details)]


def advice(details: dict[str, Any]) -> Iterator[str]:
    name, kind = details["topic"], details["kind"]
    if kind in ("examples", "words", "describe") and "background" not in details:
        state = {
            "examples": "has seen no ordinary posts, so it may accept too many",
            "words": f"only matches its words until {LEAST_SEED_POSTS} posts here hold one",
            "describe": "only matches related words, since too few posts here fit the sentence",
        }[kind]
        yield (
            f"{name} {state}. Import or collect posts and run `tagtide topic train {name}`, "
            "or give --background FILE."
        ) + " The daily run tries that too." * (kind != "examples")
    if note := details.get("language_note"):
        yield note
    if details["version"] > 1:
        yield (
            f"Collected posts keep their verdicts until `tagtide topic rejudge {name}`. "
            "Imported ones are judged anew when next used."
        )


def _definition(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name in (("describe", "Sentence"), ("model", "Model"), ("function", "Function")):
        if details.get(key):
            yield name, details[key]
    for key, name in _LISTS.items():
        if details.get(key):
            yield name, ", ".join(details[key])
    if details["kind"] == "describe" and details.get("literals"):
        yield "Related words", ", ".join(details["literals"][:15])


def _quality(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if "on_topic" in details:
        yield (
            "Examples",
            "{on_topic:,} on topic and {off_topic:,} off, less repeats".format(**details),
        )
        measured = [
            f"{key} {details[key]:.2f}" for key in ("precision", "recall") if key in details
        ]
        yield "Cross-validated", ", ".join(measured) or "too few examples; it takes 5 of each class"
    if count := details.get("background"):
        accepted = details.get("background_accepted")
        share = "" if accepted is None else f", of which it accepts {accepted / count:.1%}"
        yield "Background", f"{count:,} posts{share}"
    if (beyond := details.get("beyond_words")) is not None:
        yield "Beyond its words", f"{beyond:,} of those {details['background_accepted']:,} posts"
    if details.get("labels"):
        yield "Labels", f"{details['labels']:,}"
    for audit in details["audits"][:1]:
        yield "Audit", audit_in_words(audit)


def audit_in_words(audit: dict[str, Any]) -> str:
    measured = [
        f"{key} {audit[key]:.2f} ({audit[f'{key}_low']:.2f} to {audit[f'{key}_high']:.2f})"
        for key in ("precision", "recall")
        if audit[key] is not None
    ]
    posts = audit["accepted"] + audit["rejected"]
    return ", ".join([f"version {audit['version']} on {posts:,} random posts", *measured])


def _examples(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name in (("examples_on_topic", "On topic"), ("examples_off_topic", "Off topic")):
        yield from ((name, " ".join(text.split())[:200]) for text in details[key])
