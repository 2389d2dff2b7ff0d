"""The report as Chromium shows it."""

from datetime import timedelta

import pytest

from tagtide.jobs.report import write_report
from tagtide.workspace import Workspace
from tests.report.invented import FIRST_DAY, HOUR, Days, busy, gap, hours, keyword, post, store
from tests.report.invented import start_of as midnight

MARKUP = (
    "</p></svg></style><script>window.ran=1</script><img src=x onerror=ran=1>\"' {{ 7*7 }} &amp;"
)
ARABIC = "فيضان في المدينة، الطرق مغلقة! 🌊"
EMOJI = "👩🏽‍🚒 洪水で道路が通行止め 🇯🇵"
LINKS = ["javascript:window.ran=1", "data:text/html,hi", 'https://example.org/?q="><b>']
MORE_LINKS = [" javascript:ran=1//https://a.example", "file:///a.txt", "//example.org/post"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Markup wherever a post, a platform or a user supplies text."""
    workspace = Workspace(tmp_path_factory.mktemp("awkward")).create()
    tags = [MARKUP, "فيضان", "洪水", "a" * 140]
    texts = [MARKUP, ARABIC, EMOJI, "W" * 5_000, "\u202eolleh \x00\x1b z" + "\u0301" * 300, "ok"]
    posts = [
        post(number, text, 1, url=url, tags=tags, lang=MARKUP)
        for number, (text, url) in enumerate(zip(texts, LINKS + MORE_LINKS, strict=True))
    ]
    common = {"topic": MARKUP, "tags": tags, "words": tags}
    days = Days().event(MARKUP, **common)
    days.event(MARKUP, day=1, posts=posts[:3], sub_events=[{"tags": tags, "size": 3}], **common)
    days.event(ARABIC * 4, day=1, posts=posts[3:], **common).day(1, MARKUP, note=MARKUP)
    days.store(workspace)
    store(
        workspace,
        windows=hours(day=1, topic=MARKUP, budget=200),
        keywords=[keyword(midnight(1), word, 3, MARKUP) for word in tags],
        gaps=[gap(midnight(1), HOUR, cause=MARKUP)],
    )
    return write_report(workspace)


@pytest.fixture(scope="module")
def ten_topics(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("busy")).create()
    busy(workspace, days=2, topics=10, keywords=2, events=4, posts_an_event=3)
    return write_report(workspace, FIRST_DAY, FIRST_DAY + timedelta(1))


def opened(browser, path, **options):
    page = browser.new_page(**options)
    page.goto(path.as_uri())
    return page


def test_posts_stay_text_and_nothing_else_is_loaded(browser, awkward):
    # With its security policy off, so that the escaping is what is tested.
    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(awkward.as_uri())
    assert page.locator("blockquote p").all_text_contents()[:3] == [
        MARKUP.replace("&amp;", "&"),
        ARABIC,
        EMOJI,
    ]
    assert page.locator("script, img, [onerror]").count() == 0
    assert page.evaluate("window.ran") is None
    assert requests == [awkward.as_uri()]
    outward = page.locator("a:not([href^='#'])").all()
    assert [link.get_attribute("href") for link in outward] == LINKS[2:]
    directions = page.locator("blockquote p").evaluate_all(
        "posts => posts.map(post => getComputedStyle(post).direction)"
    )
    assert directions[:3] == ["ltr", "rtl", "ltr"]


@pytest.mark.parametrize("report", ["awkward", "ten_topics"])
def test_it_fits_a_phone_and_its_links_lead_somewhere(browser, report, request):
    page = opened(browser, request.getfixturevalue(report), viewport={"width": 360, "height": 700})
    page.locator("details").evaluate_all("all => all.forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    targets = page.locator("a[href^='#']").evaluate_all(
        "links => links.map(link => !!document.querySelector(link.hash))"
    )
    assert len(targets) > 7
    assert all(targets)


def test_charts_follow_the_dark_and_print_is_light_and_unfolded(browser, ten_topics):
    page = opened(browser, ten_topics, color_scheme="light")
    bar, folded = page.locator("#volume g.collected path").first, page.locator("#topic-9-event-1")

    def colours():
        paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return paper, bar.evaluate("bar => getComputedStyle(bar).fill")

    light = colours()
    assert not folded.is_visible()
    page.emulate_media(color_scheme="dark")
    assert not set(colours()) & set(light)
    page.emulate_media(media="print")
    assert colours() == ("rgb(255, 255, 255)", light[1])
    assert folded.evaluate("card => card.checkVisibility()")
