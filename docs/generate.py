"""Writes the reference pages from the code: `make docs`. A test fails if they are stale."""

import inspect
import json
import tempfile
from enum import EnumType
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer

import tagtide
from tagtide.cli import app
from tagtide.flows.schedules import prefect_yaml
from tagtide.settings import Settings
from tagtide.settings.listing import listed
from tagtide.settings.source import SourceSettings
from tagtide.workspace import Workspace

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make docs`. Change the source, not this page. -->"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(str(cell).split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def choices_of(kind):
    if isinstance(kind, EnumType):
        return list(kind)
    return get_args(kind) if get_origin(kind) is Literal else ()


def options(parameters):
    rows = []
    for parameter in parameters:
        is_option = parameter.param_type_name == "option"
        name = (
            " ".join(parameter.opts + parameter.secondary_opts)
            if is_option
            else parameter.name.upper()
        )
        text = parameter.help or ""
        if choices := choices_of(parameter.type_descriptor.annotation):
            text += f" One of {', '.join(map(str, choices))}."
        if parameter.default not in (None, False, ()):
            text += f" Default: {parameter.default}."
        rows.append([f"`{name}`", text])
    return table(["Option", "Meaning"], rows) if rows else ""


def leaves(command, name):
    if not getattr(command, "commands", None):
        yield name, command
    for child, inner in getattr(command, "commands", {}).items():
        yield from leaves(inner, f"{name} {child}")


def commands():
    root, file_options = typer.main.get_command(app), {}
    yield "# Commands"
    yield (
        "`tagtide [-w DIR] COMMAND`. The workspace is `-w`, else `TAGTIDE_WORKSPACE`, else the "
        "current folder. Results go to stdout, and progress and messages to stderr."
    )
    for name, command in leaves(root, "tagtide"):
        about, *examples = inspect.cleandoc(command.help).split("Example: ")
        shared = [p for p in command.params if getattr(p, "rich_help_panel", "") == "Reading files"]
        file_options |= {parameter.name: parameter for parameter in shared}
        yield f"## {name}"
        yield about.strip() + (" It takes the [file options](#file-options)." if shared else "")
        yield "```sh\n" + "\n".join(example.strip() for example in examples) + "\n```"
        yield options([parameter for parameter in command.params if parameter not in shared])
    yield "## File options"
    yield options(file_options.values())


def settings():
    yield "# Settings"
    yield (
        "They live in the workspace's `tagtide.toml`. Edit it, or run `tagtide settings "
        "NAME=VALUE`. A change applies from the next window. Any `tracking` setting can be given "
        "for one topic, as `topics.NAME.budget`, and `sample_source` takes those of `source`."
    )
    found = listed(Settings.model_construct(source=SourceSettings.model_construct()))
    rows = [
        [
            f"`{name}`",
            "" if value in (None, (), {}) else f"`{json.dumps(value, default=str)}`",
            text,
        ]
        for name, value, text in found
    ]
    yield table(["Setting", "Default", "Meaning"], rows)


def tables():
    yield "# Tables"
    yield (
        "Query them with `tagtide sql`, or open `tagtide.duckdb` in any DuckDB tool. `tweets` is "
        "a view of `posts`. Rows of replays sit beside live ones, so filter on `run`."
    )
    with tempfile.TemporaryDirectory() as folder, Workspace(folder).create().store.read() as db:
        for name, comment in db.rows("select table_name, comment from duckdb_tables() order by 1"):
            columns = db.rows(
                "select '`' || column_name || '`', lower(data_type), comment from duckdb_columns() "
                "where table_name = $name order by column_index",
                name=name,
            )
            yield from (f"## {name}", comment, table(["Column", "Type", "Meaning"], columns))


def functions():
    yield "# Python"
    yield (
        "The jobs behind the commands, for notebooks: `import tagtide`. They take and return "
        "Polars frames, raise `TagtideError`, and hold the store only while they read or write."
    )
    for name in tagtide.__all__:
        item = getattr(tagtide, name)
        taken = inspect.signature(item).parameters.values() if name != "TagtideError" else ()
        bare = [p.replace(annotation=p.empty) for p in taken]
        yield f"## {name}"
        yield f"`{name}{inspect.Signature(bare)}`"
        yield inspect.getdoc(item).partition(">>>")[0].strip()


def pages():
    made = {"commands": commands, "settings": settings, "tables": tables, "python": functions}
    texts = {
        ROOT / "docs" / f"{name}.md": "\n\n".join(filter(None, [NOTICE, *blocks()])) + "\n"
        for name, blocks in made.items()
    }
    return texts | {ROOT / "prefect.yaml": prefect_yaml()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
