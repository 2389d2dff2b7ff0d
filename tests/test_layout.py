"""The direction of imports, and what must go into a wheel."""

import ast
import subprocess
import sys
import tomllib

from tests.data import ROOT

PACKAGE = ROOT / "src" / "tagtide"
FOLDERS = {"tagtide": PACKAGE} | {f"tagtide.{n}": ROOT / n for n in ("flows", "tasks", "sql")}
LAYERS = ["library", "jobs", "tasks", "flows", "cli"]
PURE = ["text", "lattice", "keywords", "sampling", "events"]


def modules():
    for package, folder in FOLDERS.items():
        for path in folder.rglob("*.py"):
            yield ".".join([package, *path.relative_to(folder).with_suffix("").parts]), path


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(module):
    part = module.split(".")[1]
    return LAYERS.index(part) if part in LAYERS else 0


def test_imports_point_one_way():
    wrong = [
        f"{module} imports {imported}"
        for module, path in modules()
        if module not in ("tagtide.__init__", "tagtide.__main__")
        for imported in imports(path)
        if (imported.startswith("tagtide.") and layer(imported) > layer(module))
        or (imported.startswith("prefect") and LAYERS[layer(module)] not in ("tasks", "flows"))
        or (
            imported.startswith(("tagtide.store", "tagtide.workspace"))
            and module.split(".")[1] in PURE
        )
    ]
    assert wrong == []


def test_help_loads_no_heavy_library():
    script = "import sys, tagtide.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"prefect", "polars", "duckdb", "numpy", "pydantic"} & set(loaded)


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {module.rpartition(".")[0] for module, _ in modules()}
