import numpy as np
import polars as pl
import pytest

from benchmarks.event_measures import b_cubed, kept_out, uneven_subset
from tagtide.events.corpus import Corpus
from tagtide.events.merging import ties_of
from tagtide.events.profiles import largest_first, profiles_of
from tagtide.jobs.events import find_events
from tagtide.posts import as_posts
from tagtide.settings.events import EventSettings
from tagtide.text import hashtags
from tests.data import real
from tests.events.made_up import about, mixed, on_day


def parts(posts, **options):
    return find_events(posts.select("text"), **options).assignments["part"]


def test_b_cubed_on_a_worked_example():
    precision, recall = (1 + 1 / 2 + 1 / 2 + 1) / 4, 1 / 2
    found = b_cubed(pl.Series(["a", "a", "b", "b"]), pl.Series([None, 1, 1, None]))
    assert found == pytest.approx(2 * precision * recall / (precision + recall))


@pytest.mark.parametrize(
    "counts",
    [
        {"flood": 300, "quake": 80, "strike": 20, "final": 8, "others": 400},
        {"flood": 12, "quake": 7, "strike": 4, "others": 7},
        {"flood": 500},
    ],
    ids=["uneven", "thirty posts", "one event fills the day"],
)
def test_events_are_found_whole_and_chatter_stays_out(counts):
    posts = mixed(**counts)
    found = parts(posts)
    assert b_cubed(posts["event"], found) > 0.97
    assert found.max() == len(counts.keys() - {"others"})


def test_two_events_that_share_a_name_stay_apart():
    def at(place, event):
        text = (
            pl.col("text").str.replace_all("Alderton|Brisca", place).str.replace_all(r" #\w+", "")
        )
        return about(event, 100, place).select(text, event=pl.lit(place + event))

    kinds = [("Alderton", "flood"), ("Alderton", "quake"), ("Elmy", "flood"), ("Faro", "quake")]
    posts = pl.concat(at(*kind) for kind in kinds)
    found = parts(posts)
    assert set(found[:100]).isdisjoint(found[100:200])


def test_a_large_input_is_fitted_on_a_sample_and_placed_whole(monkeypatch):
    monkeypatch.setattr("tagtide.events.auto._MOST_TEXTS_FITTED", 200)
    monkeypatch.setattr("tagtide.events.placing._BLOCK", 300)
    posts = mixed(400, flood=300, quake=200, strike=60)
    found = parts(posts)
    assert b_cubed(posts["event"], found) > 0.97 and kept_out(posts["event"], found) > 0.97


def test_the_order_of_posts_changes_nothing():
    posts = on_day(0, mixed(200, flood=60, quake=40, strike=9))
    forward, backward = find_events(posts), find_events(posts.reverse())
    assert forward.events.drop("examples").equals(backward.events.drop("examples"))
    assert forward.assignments.equals(backward.assignments.reverse())


@pytest.mark.parametrize("ending", ["", " @u{n} https://t.co/{n} {n}", " zq{n}x", " zq{few}x"])
def test_copies_of_spam_rank_below_every_real_event(ending):
    spam = "Claim your brand new phone, enter our prize draw with free shipping #giveaway"
    copies = [spam + ending.format(n=n, few=n % 50) for n in range(1000)]
    posts = pl.concat([mixed(flood=40, quake=12), pl.DataFrame({"text": copies})], how="diagonal")
    assert set(parts(posts).tail(1000)) <= {None, 3}


def test_spam_that_borrows_an_events_words_does_not_lift_it():
    spam = pl.DataFrame({"text": ["Cheap tents for sale, no dust, order yours now"] * 5000})
    found = find_events(pl.concat([mixed(flood=400, quake=300), spam], how="diagonal")).events
    assert found["size"].to_list() == [400, 300]


def test_one_busy_author_ranks_below_a_crowd():
    flood = about("flood", 100).with_columns(author=pl.lit("bot"))
    quake = about("quake", 40).with_columns(author=pl.int_range(40).cast(str))
    assert find_events(pl.concat([flood, quake])).events["authors"].to_list() == [40, 1]


def test_an_event_is_described():
    posts = on_day(0, pl.concat([mixed(60, quake=30), about("flood", 60)]))
    posts = posts.with_columns(url="https://example.org/" + pl.col("id"))
    flood = find_events(posts).events.row(0, named=True)
    assert flood["label"].lower().startswith(("alderton flood", "#aldertonflood"))
    assert flood["tags"] == ["aldertonflood"]
    assert {"alderton", "flood"} <= set(flood["words"])
    tagged = posts["text"].str.contains("#AldertonFlood").sum()
    assert [(sorted(s["tags"]), s["size"]) for s in flood["sub_events"]] == [
        (["aldertonflood", "breaking"], tagged)
    ]
    assert (flood["size"], sum(flood["curve"]), sum(flood["curve"][:14])) == (60, 60, 0)
    assert flood["growth"] == 61
    assert len({example["text"] for example in flood["examples"]}) == 3
    assert all(example["url"].startswith("https://example.org/0-") for example in flood["examples"])


def test_spanish_and_japanese():
    groups = {
        "Incendio en Valparaíso": [
            "Un incendio en Valparaíso obliga a evacuar los cerros",
            "Bomberos combaten el incendio en Valparaíso desde anoche",
            "Qué pena lo del incendio en Valparaiso, mucha fuerza",
            "El incendio en Valparaíso ya destruyó cien casas",
        ],
        "熊本で地震": [
            "熊本で地震がありました。皆さん無事ですか",
            "また熊本で地震、新幹線が止まっている",
            "速報 熊本で地震 津波の心配なし",
            "熊本で地震だって。実家に電話した",
        ],
    }
    others = ["Hoy como con mi abuela", "No me gusta el lunes", "猫がかわいい", "ラーメンを食べた"]
    found = find_events(pl.DataFrame({"text": [*(t for g in groups.values() for t in g), *others]}))
    assert dict(found.events["label", "size"].rows()) == dict.fromkeys(groups, 4)


def test_posts_with_only_tags_are_grouped_too():
    tags = [["wifi", "drivers"]] * 9 + [["wifi"]] * 4 + [["grub", "boot"]] * 6 + [["misc"]]
    found = find_events(pl.DataFrame({"tags": tags})).events
    assert found["label", "size"].rows() == [("#wifi #drivers", 13), ("#grub #boot", 6)]


@pytest.mark.parametrize("texts", [[], [None], ["", " ", "!"], ["one post"], ["same text"] * 50])
@pytest.mark.parametrize("method", ["auto", "mst"])
def test_too_little_gives_no_events_and_says_so(texts, method):
    found = find_events(pl.DataFrame({"text": texts}, {"text": pl.String}), method=method)
    assert found.events.is_empty()
    assert found.assignments["part"].to_list() == [None] * len(texts)
    assert found.notes[-1].startswith(("No event", "There are no posts", "No post has a hashtag"))


def test_profiles_and_ties_agree_with_dense_arithmetic():
    posts = as_posts(mixed(50, flood=60, quake=40, strike=20))
    terms = Corpus(posts, EventSettings()).terms(np.arange(len(posts)), posts)
    held = terms.matrix().toarray()
    group = largest_first((held @ np.arange(held.shape[1])).astype(np.int64) % 13 - 1)
    counts = np.array([held[group == one].sum(axis=0) for one in range(group.max() + 1)])
    counts[counts < 2] = 0
    sizes = np.bincount(group[group >= 0])[:, None]
    chance = sizes / terms.population
    claims = np.maximum((counts / held.sum(axis=0) - chance) / (1 - chance), 0)
    expected = (counts / sizes * terms.weights) @ (claims**2).T
    ties = ties_of(profiles_of(terms, group), terms.weights)
    assert ties.own == pytest.approx(expected.diagonal())
    np.fill_diagonal(expected, 0)
    assert ties.others == pytest.approx(expected.sum(axis=1))
    assert ties.strongest == pytest.approx(expected.max(axis=1))


@pytest.fixture(scope="module")
def crises():
    return pl.read_parquet(real("events_crisislex_t26.parquet"), columns=["text", "event"])


def test_real_crises_reach_the_targets(crises):
    tagged = crises.filter(hashtags(pl.col("text")).list.len() > 0)
    assert b_cubed(tagged["event"], parts(tagged)) >= 0.86
    alone = b_cubed(crises["event"], parts(crises))
    assert alone >= 0.80
    others = pl.read_parquet(real("stream_twitter_sample_2011.parquet"), columns=["text"])
    posts = pl.concat([crises, others.head(len(crises))], how="diagonal")
    found = parts(posts)
    assert kept_out(posts["event"], found) >= 0.8
    assert b_cubed(crises["event"], found.head(len(crises))) >= alone - 0.05


@pytest.mark.parametrize("count", [3, 6, 13])
def test_real_subsets(crises, count):
    posts = uneven_subset(crises, count, seed=1)
    assert b_cubed(posts["event"], parts(posts)) >= 0.8


def test_more_detail_gives_more_events(crises):
    posts = uneven_subset(crises, 6, seed=2)
    coarse, usual, fine = (parts(posts, detail=detail).max() for detail in (0.5, 1, 3))
    assert coarse <= usual < fine
