"""Runs each guide's commands and code, in order, in an empty folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tagtide.cli import app
from tagtide.demo import demo_stream
from tagtide.workspace import Workspace
from tests.data import ROOT
from tests.fakes.jetstream import FakeJetstream
from tests.fakes.timeline import now, seconds, spread
from tests.live.support import hurry
from tests.support import rows, small_stream, webhook

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)


def follow(guide, as_typed=lambda line: line):
    """`as_typed` does what the reader would do about a line, and gives the line to run."""
    text, names = (ROOT / "docs" / "guides" / guide).read_text("utf-8"), {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, names)
            continue
        for line in block.splitlines():
            program, *arguments = shlex.split(as_typed(line))
            if program == "tagtide":
                assert not app(arguments, standalone_mode=False), line
            else:
                subprocess.run([Path(sys.executable).with_name(program), *arguments], check=True)


def test_the_researcher_gets_keywords_recall_and_a_dataset(folder, capsys):
    demo_stream(scale=0.15).select("created_at", "text").write_csv("posts.csv")

    def as_typed(line):
        if sheet := re.search(r"--from (\S+)", line):
            is_flood = pl.col("text").str.contains("Wendmouth")
            answers = pl.when(is_flood).then(pl.lit("yes")).otherwise(pl.lit("no"))
            pl.read_csv(sheet[1], infer_schema=False).with_columns(on_topic=answers).write_csv(
                sheet[1]
            )
        return line

    follow("research.md", as_typed)
    out, err = capsys.readouterr()
    assert "wendmouth" in out
    assert re.search(r"Recall, relative to the classifier: [\d.]+% \(95% interval", err)
    shared = pl.read_csv("dataset/posts.csv")["text"]
    assert shared.str.contains("Wendmouth").mean() > 0.8


def test_the_analyst_gets_a_report_and_an_alert(folder, monkeypatch):
    hurry(monkeypatch.setattr)
    floods = small_stream().filter(pl.col("text").str.contains("Wendmouth"))["text"]
    texts = [text for flood in floods for text in (flood, "Acme is hiring", "I left Globex", "tea")]
    with FakeJetstream() as fake, webhook() as (url, alerts):

        def as_typed(line):
            if line == "tagtide serve":
                fake.add(spread(texts * 20, now() - seconds(5), now() + seconds(200)))
                return "tagtide run hourly --window 3s"
            line = line.replace("add bluesky", f"add bluesky --url {fake.url}")
            return line.replace("jsons://example.org/hook", url)

        fake.add(spread(["hello"] * 20, now() - seconds(60), now() - seconds(30)))
        follow("monitoring.md", as_typed)
    assert alerts == ["This is a test. Alerts will arrive here."]
    assert rows(folder, "select topic from windows where on_topic > 0 order by all") == [
        ("acme",),
        ("floods",),
        ("globex",),
    ]
    assert "globex" in Path("today.html").read_text("utf-8")


def test_the_data_scientist_groups_tags_alone(capfd):
    tagged = small_stream().filter(pl.col("tags").list.len() > 0)
    tagged.select("id", "created_at", "tags").write_parquet("questions.parquet")
    follow("notebook.md")
    assert "[calderquake]" in capfd.readouterr().out
