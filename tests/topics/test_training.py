import numpy as np
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from tagtide.flows import launch
from tagtide.jobs.topic_details import describe_topic
from tagtide.jobs.topics import add_topic, change_topic, load_topic
from tagtide.topics import Topic, describing
from tagtide.topics.corpus import EXAMPLE, Corpus
from tagtide.topics.features import rarity_in, weigh
from tagtide.topics.languages import language_note
from tagtide.topics.spreading import company
from tagtide.topics.training import from_examples, from_words, holds_a_seed
from tagtide.topics.validation import folds_of
from tests.data import real
from tests.topics.support import SMALL_TALK, SUBJECTS, accepts, f1, imported, stream

UNSEEN = stream(300, seed=9)


def test_features_are_tf_idf_and_the_highest_lift():
    random = np.random.default_rng(0)
    dense, lift = random.random((30, 8)) < 0.2, random.random(8)
    presence = sparse.csr_array(dense.astype(float))
    features = weigh(presence, rarity_in(presence), lift).toarray()
    assert np.allclose(features[:, :-1], TfidfTransformer().fit_transform(presence).toarray())
    assert np.allclose(features[:, -1], (dense * lift).max(axis=1))


def test_a_posts_company_leaves_the_post_itself_out():
    own_words_only = sparse.csr_array(np.eye(10))
    assert not company(own_words_only, np.arange(10) < 3).any()


def test_repeats_of_a_text_share_a_fold():
    posts = stream(60).select("text", lang=pl.lit(None, pl.String), on_topic="on_topic")
    repeats = posts.with_columns(
        ~pl.col("on_topic"), text="RT @a: " + pl.col("text") + " https://t.co/x"
    )
    corpus = Corpus(pl.concat([posts, repeats]))
    folds = corpus.posts.with_columns(fold=folds_of(corpus.posts, 5))
    assert folds.height == 120
    assert folds.select("gist", "fold").n_unique() == 60
    assert folds["fold"].n_unique() == 5


def test_repeats_do_not_flatter_the_cross_validation(workspace):
    noise = stream(100).with_columns(on_topic=pl.int_range(100) % 2 == 0)
    add_topic(workspace, "noise", examples=pl.concat([noise] * 6))
    assert describe_topic(workspace, "noise")["precision"] < 0.7


def test_examples_in_a_script_without_spaces(workspace):
    texts = ["東京で地震が発生", "大きな地震の被害", "今日の昼食はカレー", "新作ゲームを買った"]
    examples = pl.DataFrame({"text": texts, "on_topic": [True, True, False, False]})
    topic = add_topic(workspace, "quake", examples=examples)
    assert accepts(topic, "北海道地震速報", "カレーを買った") == [True, False]


def test_on_topic_examples_alone_learn_against_the_workspaces_posts(workspace, tagtide, tmp_path):
    imported(tagtide, tmp_path, stream())
    examples = stream(150, seed=1).filter("on_topic").select("text")
    assert f1(add_topic(workspace, "floods", examples=examples), UNSEEN) > 0.9


def test_a_background_teaches_that_a_past_events_name_is_not_the_topic(workspace):
    examples = stream(1500, seed=1).with_columns(
        text=pl.when("on_topic").then(pl.col("text") + " boston").otherwise("text")
    )
    background = stream(1500).filter(~pl.col("on_topic"))
    in_boston = (
        pl.when(pl.int_range(pl.len()) % 40 == 0).then(pl.lit(" boston")).otherwise(pl.lit(""))
    )
    background = background.with_columns(pl.col("text") + in_boston)
    texts = ("great morning in boston", "river levee flood in boston")
    assert accepts(add_topic(workspace, "plain", examples=examples), *texts) == [True, True]
    fitted = add_topic(workspace, "fitted", examples=examples, background=background)
    assert accepts(fitted, *texts) == [False, True]


def test_words_match_at_first_and_learn_once_there_are_posts(workspace, tagtide, tmp_path):
    first = add_topic(workspace, "floods", words=["flood", "levee", "hochwasser"])
    assert accepts(first, "Floods again", "river rain rescue") == [True, False]
    assert first.keywords is None
    imported(tagtide, tmp_path, stream())
    learned = change_topic(workspace, "floods")
    assert f1(first, UNSEEN) < 0.8 < 0.9 < f1(learned, UNSEEN)
    assert accepts(learned, "Hochwasser in Passau") == [True]
    assert (learned.version, change_topic(workspace, "floods").version) == (2, 2)


def test_the_daily_run_teaches_words_once(workspace, tagtide, tmp_path, prefect_server):
    add_topic(workspace, "floods", words=["flood", "levee"])
    add_topic(workspace, "name", match=["flood"])
    versions = []
    for posts in (stream(30), stream(500, seed=1), stream(100, seed=2)):
        imported(tagtide, tmp_path, posts.drop("created_at"))
        launch.run_daily(workspace)
        versions.append([load_topic(workspace, name).version for name in ("floods", "name")])
    assert versions == [[1, 1], [2, 1], [2, 1]]
    assert accepts(load_topic(workspace, "floods"), "river rain rescue") == [True]
    assert "Beyond its words" in tagtide("topic", "show", "floods").out


def test_rare_words_do_not_spread_to_the_subject_around_them():
    posts = pl.read_parquet(real("stream_congress_2021.parquet"), columns=["text"])
    posts = posts.gather_every(20).with_columns(lang=pl.lit(None, pl.String), on_topic=None)
    learned = from_words(["flood", "flooding"], posts.cast(EXAMPLE)).on_topic
    holders = learned["text"].str.contains("(?i)flood").sum()
    assert holders < learned.height < 4 * holders


def test_a_rare_word_still_speaks_for_a_long_new_post():
    posts = pl.read_parquet(real("stream_congress_2021.parquet"), columns=["text"])
    posts = posts.with_columns(lang=pl.lit(None, pl.String), on_topic=None).cast(EXAMPLE)
    weights = from_words(["flood"], posts.gather_every(50)).weights
    unseen = posts["text"].gather_every(10, 1)
    assert (weights.log_odds(unseen.filter(holds_a_seed(["flood"], unseen))) >= 0).mean() > 0.9


@pytest.mark.parametrize(("examples", "background"), [(5000, 300), (400, 3000)])
def test_a_background_from_the_examples_own_stream_does_not_spoil_them(examples, background):
    posts = pl.read_parquet(real("labelled_crisislex_t6.parquet")).sample(
        9000, seed=0, shuffle=True
    )
    truth = pl.col("label") == "on-topic"
    is_given = pl.int_range(pl.len()) < examples
    given = posts[: examples + background].select(
        "text", lang=None, on_topic=pl.when(is_given).then(truth)
    )
    weights, unseen = from_examples(Corpus(given.cast(EXAMPLE))).weights, posts[-2000:]
    accepted = weights.log_odds(unseen["text"]) >= 0
    assert unseen.select((truth == accepted).mean()).item() > 0.75 + 0.15 * (examples > background)


def test_a_new_event_in_the_stream_is_not_learned_as_ordinary():
    posts, new = stream(6000), pl.int_range(pl.len()) % 5 == 0
    twister = pl.col("text").str.replace(r"^\w+ \w+", "twister dunmore")
    arrived = posts.filter(~pl.col("on_topic") | new).with_columns(
        text=pl.when("on_topic").then(twister).otherwise("text"), on_topic=None
    )
    examples = stream(15_000, seed=1).filter("on_topic")
    both = pl.concat([examples, arrived]).select("text", lang=None, on_topic="on_topic")
    weights = from_examples(Corpus(both.cast(EXAMPLE))).weights
    texts = pl.Series(["twister dunmore tonight", "great soup today"])
    assert (weights.log_odds(texts) >= 0).tolist() == [True, False]


def test_known_texts_are_classified_once_and_others_as_usual():
    asked = []

    def by_length(texts):
        asked.extend(texts)
        return texts.str.len_chars().to_numpy() / 10

    plain = Topic("long", 1, "", by_length)
    topic = plain.knowing(pl.Series(["a", "ccc", "bb", "a"]))
    assert asked == []
    scores = [topic.classify(pl.Series(texts)).tolist() for texts in (["bb", "a"], ["ccc", "a"])]
    assert (scores, sorted(asked)) == ([[0.2, 0.1], [0.3, 0.1]], ["a", "bb", "ccc"])
    for one in (topic, plain.knowing(pl.Series(dtype=pl.String))):
        assert one.classify(pl.Series(["dddd", "a"])).tolist() == [0.4, 0.1]


def test_a_replays_posts_train_nothing(workspace):
    from tagtide.posts import as_posts
    from tagtide.store.posts import add_posts

    posts = as_posts(stream().with_columns(source=pl.lit("recording")))
    samples = posts.select("source", "created_at", post_id="id", window_start="created_at")
    with workspace.store.write() as session:
        add_posts(session, posts)
        session.insert("samples", samples.with_columns(run=pl.lit("trial"), weight=1.0))
    assert accepts(add_topic(workspace, "floods", words=["flood"]), "river levee rain") == [False]
    with workspace.store.write() as session:
        session.rows("update samples set run = 'live'")
    assert accepts(change_topic(workspace, "floods"), "river levee rain") == [True]


class BagOfWords:
    """Stands in for the sentence encoder: texts are close when they share words."""

    words = (*" ".join(SUBJECTS.values()).split(), *SMALL_TALK)

    def encode(self, texts, advance=None):
        vectors = np.array([[word in text.split() for word in self.words] for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def words_near(self, sentence, count):
        return list(self.words)


def test_a_sentence_teaches_the_word_classifier(workspace, monkeypatch):
    monkeypatch.setattr(describing, "load_encoder", BagOfWords)
    first = add_topic(
        workspace,
        "floods",
        describe="a flood after rain or a storm surge or a river over its levee",
    )
    assert accepts(first, "more rain", "sandbag rescue dam") == [True, False]
    assert f1(change_topic(workspace, "floods", background=stream()), UNSEEN) > 0.9
    monkeypatch.undo()
    assert accepts(load_topic(workspace, "floods"), "sandbag rescue dam") == [True]


def test_a_language_with_no_examples_is_named(workspace):
    english = stream(100).with_columns(text="this is the " + pl.col("text"))
    topic = add_topic(workspace, "floods", examples=english)
    met = [
        "el río se desbordó por la lluvia",
        "川が氾濫しました",
        "the river is over the bridge",
        "x",
    ]
    note = language_note(topic, pl.DataFrame({"text": met, "lang": [None, None, None, "pt-BR"]}))
    assert "no examples in es (25% of posts), ja (25% of posts), pt (25% of posts)," in note
    assert language_note(topic, english) is None


@pytest.mark.parametrize("words", ["game team win season football", "nba nfl soccer goal coach"])
def test_five_words_find_sport_in_real_posts(workspace, words):
    posts = pl.read_parquet(real("labelled_tweettopic_19.parquet"))
    topic = add_topic(workspace, "sport", words=words.split(), background=posts.select("text"))
    assert f1(topic, posts.with_columns(on_topic=pl.col("label") == "sports")) >= 0.75
