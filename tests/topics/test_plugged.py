import shutil

import joblib
import pytest
import skops.io
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from tagtide.errors import TagtideError
from tagtide.jobs.topics import add_topic, load_topic
from tagtide.workspace import Workspace
from tests.topics.support import accepts, refused, stream

TEXTS = ("river levee flood", "soup bread oven")


def pipeline(classifier, yes=1, no=0):
    posts = stream(100)
    labels = [yes if on_topic else no for on_topic in posts["on_topic"]]
    return make_pipeline(CountVectorizer(), classifier).fit(posts["text"].to_list(), labels)


def received(workspace, tmp_path, monkeypatch):
    """The workspace as another user finds it."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "someone else"))
    return Workspace(shutil.move(workspace.root, tmp_path / "received"))


def test_the_on_topic_class_is_never_guessed(workspace, tmp_path):
    joblib.dump(pipeline(LinearSVC(), "flood", "other"), model := tmp_path / "model.joblib")
    with pytest.raises(TagtideError, match=r"--positive.*flood, other"):
        add_topic(workspace, "floods", model=model)
    topic = add_topic(workspace, "floods", model=model, positive="flood")
    assert accepts(topic, *TEXTS) == [True, False]


def test_a_received_pickle_waits_for_consent_but_skops_needs_none(
    workspace, tagtide, tmp_path, monkeypatch
):
    joblib.dump(pipeline(LogisticRegression()), tmp_path / "model.joblib")
    skops.io.dump(pipeline(LogisticRegression()), tmp_path / "model.skops")
    for form in ("joblib", "skops"):
        add_topic(workspace, form, model=tmp_path / f"model.{form}")
        (tmp_path / f"model.{form}").unlink()
    theirs = received(workspace, tmp_path, monkeypatch)
    assert accepts(load_topic(theirs, "skops"), *TEXTS) == [True, False]
    with pytest.raises(TagtideError, match="topic trust joblib"):
        load_topic(theirs, "joblib")
    assert tagtide("-w", theirs.root, "topic", "trust", "joblib").code == 0
    assert accepts(load_topic(theirs, "joblib"), *TEXTS) == [True, False]


def write_function(folder, word):
    (folder / "my_words.py").write_text(f"WORD = {word!r}\n")
    (folder / "my_rule.py").write_text(
        "from pathlib import Path\nfrom my_words import WORD\n"
        "Path(__file__).with_name('ran').touch()\n"
        "def judge(texts): return [WORD in text for text in texts]\n"
        "def one_text(text): return WORD in text\n"
    )


def test_an_edit_to_a_functions_helper_makes_a_new_version(workspace):
    write_function(workspace.root, "flood")
    first = add_topic(workspace, "mine", function="my_rule:judge")
    assert load_topic(workspace, "mine") is first
    write_function(workspace.root, "bread")
    second = load_topic(workspace, "mine")
    assert (accepts(first, *TEXTS), accepts(second, *TEXTS)) == ([True, False], [False, True])
    assert second.version == 2
    assert second.fingerprint != first.fingerprint


def test_a_function_moves_with_its_workspace_but_runs_only_for_its_owner(
    workspace, tmp_path, monkeypatch
):
    write_function(workspace.root, "flood")
    add_topic(workspace, "mine", function=f"{workspace.root / 'my_rule.py'}:judge")
    moved = Workspace(shutil.move(workspace.root, tmp_path / "moved"))
    assert accepts(load_topic(moved, "mine"), *TEXTS) == [True, False]
    (moved.root / "ran").unlink()
    theirs = received(moved, tmp_path, monkeypatch)
    with pytest.raises(TagtideError, match="topic trust mine"):
        load_topic(theirs, "mine")
    assert not (theirs.root / "ran").exists()


def test_a_function_of_one_text_is_refused_at_once(tagtide, workspace):
    write_function(workspace.root, "flood")
    refused(tagtide("topic", "add", "mine", "--function", "my_rule:one_text"), "list of texts")
    refused(tagtide("topic", "add", "mine", "--function", "my_rule:absent"), "Cannot import")
