import json
import shutil
import sys

import polars as pl
import pytest

from tagtide.jobs.topics import add_topic, load_topic, topic_names
from tagtide.topics.encoder import load_encoder
from tagtide.workspace import Workspace
from tests.topics.support import refused, saved, stream


@pytest.fixture
def labelled(tmp_path):
    posts = stream(200).select(
        "text", kind=pl.col("on_topic").replace_strict({True: "Wet", False: "dry"})
    )
    return saved(posts, tmp_path / "examples.csv")


def test_a_topic_is_added_listed_shown_tried_and_removed(tagtide, labelled):
    options = ("--examples", labelled, "--label-column", "kind", "--positive", "wet")
    added = tagtide("topic", "add", "floods", *options)
    assert "precision 1.00, recall 1.00" in added.out
    assert "has seen no ordinary posts" in added.err
    [listed] = json.loads(tagtide("topic", "list", "--format", "json").out)
    assert (listed["topic"], listed["on_topic"] + listed["off_topic"]) == ("floods", 200)
    [shown] = json.loads(tagtide("topic", "show", "floods", "--format", "json").out)
    assert "levee" in shown["words_for"]
    assert shown["examples_on_topic"][0] in tagtide("topic", "show", "floods").out
    tried = tagtide("topic", "try", "floods", "river levee", "soup", "--format", "json")
    assert [row["on_topic"] for row in json.loads(tried.out)] == [True, False]
    assert tagtide("topic", "remove", "floods").code == 0
    refused(tagtide("topic", "show", "floods"), "There is no topic 'floods'")
    assert "version 2" in tagtide("topic", "add", "floods", "--match", "flood").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t", "exactly one of"),
        ("t --match a --words b", "exactly one of --match, --words"),
        ("t --match ,", "--match is empty"),
        ("all --match a", "cannot name a topic"),
        ("../t --match a", "cannot name a topic"),
        ("t --examples missing.csv", "missing.csv"),
        ("t --examples FILE", "all of one class"),
        ("t --examples FILE --label-column nope", "no column 'nope'"),
        ("t --examples FILE --label-column kind", "are: dry, wet"),
        ("t --examples FILE --label-column kind --positive damp", "No example has the label"),
        ("t --examples FILE --label-column kind --positive wet,dry", "all of one class"),
        ("t --model FILE", "Cannot load examples.csv"),
        ("t --function nowhere:f", "Cannot find the module"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(tagtide, labelled, tmp_path, arguments, message):
    typed = [labelled if word == "FILE" else word for word in arguments.split()]
    refused(tagtide("topic", "add", *typed), message)
    assert not (tmp_path / "workspace").exists()


def test_a_usual_label_column_is_not_overlooked(tagtide, tmp_path):
    posts = stream(100).select("text", label=pl.col("on_topic").cast(pl.Float64))
    added = tagtide("topic", "add", "floods", "--examples", saved(posts, tmp_path / "e.csv"))
    assert f"{int(posts['label'].sum())} on topic" in added.out


def test_a_sentence_without_the_extra_names_the_extra(tagtide, monkeypatch):
    load_encoder.cache_clear()
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    refused(tagtide("topic", "add", "t", "--describe", "Floods."), ".[describe]")


def test_a_change_keeps_the_other_parts_and_a_pause_stops_collection(tagtide, workspace):
    tagtide("topic", "add", "apple", "--match", "apple,iphone")
    refused(tagtide("topic", "add", "Apple", "--match", "x"), "already a topic")
    before = load_topic(workspace, "apple")
    tagtide("topic", "pause", "apple")
    assert "Ruled out by" in tagtide("topic", "change", "apple", "--exclude", "pie").out
    after = load_topic(workspace, "apple")
    assert (after.keywords, after.version) == (before.keywords, 2)
    assert after.fingerprint != before.fingerprint
    assert topic_names(workspace, followed_only=True) == []
    tagtide("topic", "resume", "apple")
    assert topic_names(workspace, followed_only=True) == ["apple"]


def test_a_moved_workspace_gives_the_same_scores(workspace, tmp_path):
    topic, texts = add_topic(workspace, "floods", examples=stream(100)), stream(20, seed=1)["text"]
    moved = Workspace(shutil.move(workspace.root, tmp_path / "moved"))
    assert load_topic(moved, "floods").classify(texts).tolist() == topic.classify(texts).tolist()
