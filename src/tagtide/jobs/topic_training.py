"""Making a version of a topic from what the user gave and the workspace's own posts."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import polars as pl

from tagtide.errors import TagtideError
from tagtide.jobs.topics import Start
from tagtide.messages import say
from tagtide.store import LIVE
from tagtide.store import topics as stored
from tagtide.store.topics import Version
from tagtide.topics import THRESHOLD, Definition, trust
from tagtide.topics.corpus import EXAMPLE, LEAST_BACKGROUND, Corpus, unlike
from tagtide.topics.describing import from_description
from tagtide.topics.functions import Function
from tagtide.topics.languages import known_languages, language_shares
from tagtide.topics.linear import Weights, WordClassifier
from tagtide.topics.names import clean_names
from tagtide.topics.plugged import TRIAL_TEXTS, load_model
from tagtide.topics.refining import refine
from tagtide.topics.training import Trained, from_examples, from_words, holds_a_seed
from tagtide.topics.validation import cross_validate
from tagtide.workspace import Workspace

MOST_BACKGROUND = 50_000
_MOST_EXAMPLES = 1_000_000
_LARGEST_MODEL = 2**30
_KINDS = ("examples", "match", "words", "describe", "model", "function")
_NAMED_LOG_ODDS = 2.0


def make_version(workspace: Workspace, name: str, start: Start) -> tuple[Version, pl.DataFrame]:
    """The classifier, and the examples and background to keep. Nothing is stored yet."""
    given: dict[str, Any] = {key: value for key, value in start.items() if value is not None}
    kinds = [kind for kind in _KINDS if kind in given]
    if len(kinds) != 1:
        options = ", ".join(f"--{kind}" for kind in kinds or _KINDS)
        raise TagtideError(f"A topic starts from exactly one of {options}.")
    [kind] = kinds
    if "background" in given and kind not in ("examples", "words", "describe"):
        raise TagtideError(f"--{kind} learns nothing from --background. Leave it out.")
    if kind in ("model", "function"):
        if given.get("exclude"):
            raise TagtideError(f"With --{kind}, your own classifier decides. Leave out --exclude.")
        version = _model(start) if kind == "model" else _function(workspace, given["function"])
        return version, EXAMPLE.to_frame()
    definition = _definition(given)
    if kind != "examples" and not getattr(definition, kind):
        raise TagtideError(f"--{kind} is empty.")
    kept = pl.concat([_examples(given.get("examples")), _background(given.get("background"))])
    labels, stream = _from_workspace(workspace, name, needs_stream=kind != "match")
    background = pl.concat([kept.filter(pl.col("on_topic").is_null()), stream])
    background = unlike(background, labels.filter("is_audit")).head(MOST_BACKGROUND)
    trained, quality = _train(definition, kept.drop_nulls("on_topic"), background)
    if trained.on_topic is not None:
        quality["learned_languages"] = known_languages(trained.on_topic)
        quality["background_languages"] = language_shares(background)
    version = with_labels(Version(definition, quality, trained.weights), labels)
    return (_tried_on(background, version) if "background" in quality else version), kept


def _tried_on(background: pl.DataFrame, version: Version) -> Version:
    assert version.weights
    texts = background["text"]
    accepted = texts.filter(WordClassifier(version.weights, version.definition)(texts) >= THRESHOLD)
    counts = {"background_accepted": len(accepted)}
    if seeds := version.definition.words:
        counts["beyond_words"] = int((~holds_a_seed(seeds, accepted)).sum())
    return replace(version, quality=version.quality | counts)


def change_version(
    workspace: Workspace, name: str, current: Version, changes: Start
) -> tuple[Version, pl.DataFrame]:
    """As `make_version`, with what `changes` leaves out taken from the current version."""
    definition = current.definition
    given: dict[str, Any] = {key: value for key, value in changes.items() if value is not None}
    kind = next((kind for kind in _KINDS if kind in given), definition.kind)
    if kind in ("model", "function") and kind not in given:
        raise TagtideError(f"{name} is your own classifier. Give --{kind} again to replace it.")
    with workspace.store.read() as session:
        kept = stored.read_examples(session, name)
    before: Any = {"positive": definition.positive}
    if kind not in ("model", "function"):
        before = {"exclude": definition.exclude, kind: asdict(definition).get(kind)}
    if kind == "examples":
        before["examples"] = kept.drop_nulls("on_topic")
    if kind in ("examples", "words", "describe"):
        before["background"] = kept.filter(pl.col("on_topic").is_null())
    return make_version(workspace, name, before | given)


def with_labels(version: Version, labels: pl.DataFrame) -> Version:
    """The version corrected by the answers in `labels`, but never by an audited text."""
    assert version.weights
    answers = unlike(labels.drop_nulls("on_topic"), labels.filter("is_audit"))
    allowed = WordClassifier(version.weights, version.definition).allows(answers["text"])
    answers = answers.filter(allowed)
    outdated = ("background_accepted", "beyond_words")
    quality = {key: value for key, value in version.quality.items() if key not in outdated}
    quality["labels"] = answers.height
    if languages := version.quality.get("learned_languages"):
        quality["languages"] = sorted({*languages, *known_languages(answers.filter("on_topic"))})
    return replace(version, quality=quality, weights=refine(version.weights, answers))


def _train(
    definition: Definition, examples: pl.DataFrame, background: pl.DataFrame
) -> tuple[Trained, dict[str, Any]]:
    if definition.match:
        return Trained(Weights(_NAMED_LOG_ODDS)), {}
    if background.height < LEAST_BACKGROUND:
        background = background.clear()
    quality: dict[str, Any] = {}
    if examples.height or background.height:
        say("Training…")
    if definition.describe:
        trained = from_description(definition.describe, background)
    elif definition.words:
        trained = from_words(definition.words, background)
    else:
        trained, quality, background = _from_examples(examples, background)
    if trained.on_topic is not None and background.height:
        quality["background"] = background.height
    return trained, quality


def _from_examples(
    examples: pl.DataFrame, background: pl.DataFrame
) -> tuple[Trained, dict[str, Any], pl.DataFrame]:
    corpus = Corpus(pl.concat([examples, background]))
    if not corpus.on.any():
        raise TagtideError(
            "None of the examples with any words is on topic, so they are all of one class. "
            "Check --label-column and --positive."
        )
    if not corpus.off.any() and (~corpus.on).sum() < LEAST_BACKGROUND // 2:
        raise TagtideError(
            "The examples are all of one class, on topic, and there is nothing to tell them from. "
            f"Add off-topic examples, or at least {LEAST_BACKGROUND} ordinary posts: import or "
            "collect some first, or give --background FILE."
        )
    counts = {"on_topic": int(corpus.on.sum()), "off_topic": int(corpus.off.sum())}
    return from_examples(corpus), counts | cross_validate(corpus), background


def _definition(given: dict[str, Any]) -> Definition:
    def listed(key: str) -> list[str]:
        names = given.get(key, ())
        return [name.strip() for name in (names.split(",") if isinstance(names, str) else names)]

    minus = [name for name in listed("match") + listed("words") if name.startswith("-")]
    return Definition(
        match=clean_names(name for name in listed("match") if name not in minus),
        words=clean_names(name for name in listed("words") if name not in minus),
        exclude=clean_names([*listed("exclude"), *(name[1:] for name in minus)]),
        describe=given.get("describe", "").strip() or None,
    )


def _examples(posts: pl.DataFrame | None) -> pl.DataFrame:
    if posts is None:
        return EXAMPLE.to_frame()
    if posts.height > _MOST_EXAMPLES:
        raise TagtideError(f"Give at most {_MOST_EXAMPLES:,} examples, not {posts.height:,}.")
    if "on_topic" not in posts.columns:
        if "label" in posts.columns:
            raise TagtideError("Turn the examples' `label` into a Boolean column `on_topic`.")
        posts = posts.with_columns(on_topic=True)
    if posts.schema["on_topic"] == pl.String:
        raise TagtideError("The examples' `on_topic` must be Boolean, not text.")
    return _shaped(posts).drop_nulls("on_topic")


def _background(posts: pl.DataFrame | None) -> pl.DataFrame:
    if posts is None:
        return EXAMPLE.to_frame()
    posts = _shaped(posts.with_columns(on_topic=None))
    return posts.sample(MOST_BACKGROUND, seed=0) if posts.height > MOST_BACKGROUND else posts


def _shaped(posts: pl.DataFrame) -> pl.DataFrame:
    if "text" not in posts.columns:
        raise TagtideError(
            f"The posts need a column `text`. They have: {', '.join(posts.columns)}."
        )
    lang = pl.col("lang") if "lang" in posts.columns else pl.lit(None).alias("lang")
    return posts.select("text", lang, "on_topic").cast(EXAMPLE).drop_nulls("text")


def _from_workspace(
    workspace: Workspace, name: str, needs_stream: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The topic's labels, and a sample of the stream.

    A replay's posts are left out: a classifier that had read them would look ahead in the next.
    """
    if not workspace.store.exists():
        return EXAMPLE.to_frame().with_columns(is_audit=False), EXAMPLE.to_frame()
    with workspace.store.read() as session:
        labels = stored.read_labels(session, name)
        count = MOST_BACKGROUND * needs_stream
        stream = session.query("random_posts", sample_run=LIVE, count=count, seed="background")
    return labels, _background(stream)


def _model(start: Start) -> Version:
    path = Path(start.get("model") or "").expanduser()
    if not path.is_file():
        raise TagtideError(f"There is no file {path}.")
    if path.stat().st_size > _LARGEST_MODEL:
        raise TagtideError(f"{path} is over 1 GiB. Load it in a function, and use --function.")
    definition = Definition(model=path.name, positive=start.get("positive"))
    version = Version(definition, model=(content := path.read_bytes()))
    load_model(content, path.name, definition.positive)(TRIAL_TEXTS)
    trust.grant([version.model_digest])
    return version


def _function(workspace: Workspace, reference: str) -> Version:
    function = Function.find(reference, [Path.cwd(), workspace.root])
    function.load()
    trust.grant(function.trust_keys)
    folder = function.folder
    if folder.is_relative_to(workspace.root):
        folder = folder.relative_to(workspace.root)
    definition = Definition(function=function.reference, function_folder=str(folder))
    return Version(definition, {"code": function.digest})
