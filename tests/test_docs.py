import re

import typer

import tagtide
from benchmarks import commands_speed
from docs.generate import leaves, pages
from tagtide.cli import app
from tests.data import ROOT


def test_generated_pages_are_current():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_every_command_has_an_example():
    commands = leaves(typer.main.get_command(app), "tagtide")
    assert [
        name
        for name, command in commands
        if f"Example: {name}" not in " ".join(command.help.split())
    ] == []


def test_links_between_pages_lead_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
        for target in re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_every_command_and_function_is_timed():
    commands = [name for name, _ in leaves(typer.main.get_command(app), "")]
    lines = [*commands_speed.COMMANDS.values(), *commands_speed.ELSEWHERE]
    assert [name for name in commands if not any(f" {x}".startswith(name) for x in lines)] == []
    called = {call.partition("(")[0] for call in commands_speed.FUNCTIONS.values()}
    assert set(tagtide.__all__) - called == {"ColumnNames", "TagtideError", "Workspace"}
