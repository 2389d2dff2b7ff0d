"""A topic's details in words."""

from collections.abc import Iterator
from typing import Any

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
    lines = [*_definition(details), *_quality(details), *(_examples(details) if in_full else ())]
    return "\n".join([heading, *(f"  {name + ':':<17}{text}" for name, text in lines)])


def advice(details: dict[str, Any]) -> Iterator[str]:
    name, kind = details["topic"], details["kind"]
    if kind in ("examples", "words", "describe") and "background" not in details:
        state = {
            "examples": "has seen no ordinary posts, so it may accept too many",
            "words": "only matches its words, since too few posts here hold them",
            "describe": "only matches related words, since too few posts here fit the sentence",
        }[kind]
        yield (
            f"{name} {state}. Import or collect posts and run `tagtide topic train {name}`, "
            "or give --background FILE."
        )
    if note := details.get("language_note"):
        yield note
    if details["version"] > 1:
        yield f"Stored posts keep their verdicts until `tagtide topic rejudge {name}`."


def _definition(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name in (("describe", "Sentence"), ("model", "Model"), ("function", "Function")):
        if key in details:
            yield name, details[key]
    for key, name in _LISTS.items():
        if details.get(key):
            yield name, ", ".join(details[key])
    if details["kind"] == "describe" and details["literals"]:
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
        share = details["background_accepted"] / count
        yield "Background", f"{count:,} posts, of which it accepts {share:.1%}"
    if details.get("labels"):
        yield "Labels", f"{details['labels']:,}"
    for audit in details["audits"][:1]:
        measured = [
            f"{key} {audit[key]:.2f} ({audit[f'{key}_low']:.2f} to {audit[f'{key}_high']:.2f})"
            for key in ("precision", "recall")
            if audit[key] is not None
        ]
        yield "Audit", ", ".join([f"version {audit['version']}", *measured])


def _examples(details: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, name in (("examples_on_topic", "On topic"), ("examples_off_topic", "Off topic")):
        yield from ((name, " ".join(text.split())[:200]) for text in details[key])
