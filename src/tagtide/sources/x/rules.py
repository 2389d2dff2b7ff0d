"""Our rules on the filtered stream. They outlive the connection, and others may have rules too."""

from collections.abc import Mapping, Set
from typing import Any
from uuid import uuid4

import polars as pl

from tagtide.errors import PassingFault
from tagtide.files import replacing
from tagtide.sources.x.api import Api, reason
from tagtide.workspace import Workspace

PATH = "/2/tweets/search/stream/rules"
MOST_RULES = 1_000


def listed(api: Api) -> list[dict[str, str]]:
    rules, token = [], None
    while True:
        page = api.call("GET", PATH, pagination_token=token)
        rules += page.get("data", [])
        if not (token := page.get("meta", {}).get("next_token")):
            return rules


class Rules:
    """A rule is ours if its tag starts with this workspace's own mark."""

    def __init__(self, api: Api, workspace: Workspace, refused: dict[str, str]) -> None:
        self._api, self.refused = api, refused
        path = workspace.state / "collector" / "mark"
        if not path.exists():
            with replacing(path) as draft:
                draft.write_text(f"tagtide:{uuid4().hex[:8]}:")
        self._mark = path.read_text()
        self._keyword_of: dict[str, str] = {}
        self._needed: Set[str] = set()
        self.notes: list[str] = []

    def keywords(self, matching: pl.Expr) -> pl.Expr:
        """The keywords behind a post's `matching_rules`. None, if it came by others' rules."""
        tag, id_ = (pl.element().struct.field(name) for name in ("tag", "id"))
        # X holds a rule once, so another's that is the same as one of ours stands in for it.
        shared = id_.replace_strict(self._keyword_of, default=None, return_dtype=pl.String)
        own = pl.when(tag.str.starts_with(self._mark)).then(tag.str.strip_prefix(self._mark))
        return matching.list.eval(own.fill_null(shared).drop_nulls().unique(maintain_order=True))

    def missing(self) -> list[str]:
        """The keywords whose rules someone else has deleted since `set`."""
        gone = self._needed - {rule["id"] for rule in listed(self._api)}
        return sorted({self._keyword_of[rule] for rule in gone})

    def set(self, wanted: Mapping[str, str]) -> None:
        """Hold just these rules, given as value and keyword, best first. New ones go in first."""
        held = listed(self._api)
        others = sum(not self._is_ours(rule) for rule in held)
        values = [value for value, keyword in wanted.items() if keyword not in self.refused]
        room = max(0, MOST_RULES - others)
        self.notes = [f"The token has {others} rules that are not ours."] if others else []
        if len(values) > room:
            self.notes.append(f"X has no room for the last {len(values) - room} keywords.")
        values = values[:room]
        old = [rule["id"] for rule in held if self._is_ours(rule) and rule["value"] not in values]
        if len({*values, *(rule["value"] for rule in held)}) > MOST_RULES:
            self._delete(old)
            old = []
        # One bad rule may void its whole batch, so each answer is checked against a fresh list.
        for attempt in range(4):
            there = {rule["value"] for rule in held}
            new = [v for v in values if v not in there and wanted[v] not in self.refused]
            if not new:
                break
            if attempt == 3:
                raise PassingFault(f"X did not add {len(new)} rules, and gave no reason")
            self._add({value: wanted[value] for value in new})
            held = listed(self._api)
        self._keyword_of |= {r["id"]: wanted[r["value"]] for r in held if r["value"] in wanted}
        self._needed = {rule["id"] for rule in held if rule["value"] in values}
        self._delete(old)

    def _add(self, rules: Mapping[str, str]) -> None:
        tagged = [{"value": value, "tag": self._mark + word} for value, word in rules.items()]
        for problem in self._api.call("POST", PATH, {"add": tagged}).get("errors", []):
            if problem.get("value") in rules and problem.get("title") != "DuplicateRule":
                self.refused[rules[problem["value"]]] = reason(problem)

    def _delete(self, ids: list[str]) -> None:
        if ids:
            self._api.call("POST", PATH, {"delete": {"ids": ids}})

    def _is_ours(self, rule: Mapping[str, Any]) -> bool:
        return str(rule.get("tag")).startswith(self._mark)
