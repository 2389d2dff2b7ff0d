"""The fakes are only worth their likeness, so others' clients and X's own spec judge them."""

import json
import threading
from itertools import islice

import pytest

from tagtide.jobs.compliance import check_compliance
from tagtide.jobs.inbox import drain
from tagtide.jobs.sources import release_connection
from tests.data import real
from tests.fakes import mastodon as fake_mastodon
from tests.fakes import x as fake_x
from tests.fakes.jetstream import POSTS
from tests.fakes.timeline import made_up, now, seconds, spread
from tests.live.support import collecting, eventually, follow, hours_ago, post_now, use_x


def test_atproto_reads_the_fake_jetstream(bluesky):
    from atproto_jetstream import JetstreamClient

    [uri] = post_now(bluesky, ["é #flood"])
    bluesky.commit("delete", uri, now())
    bluesky.take_down(uri.split("/")[2], now())
    seen = []
    params = {"collections": [POSTS], "cursor": 1}
    client = JetstreamClient(params, base_uri=f"{bluesky.url}/xrpc", compress=False)
    threading.Thread(target=client.start, args=[seen.append], daemon=True).start()
    eventually(lambda: len(seen) == 3)
    client.stop()
    assert seen[0].record.facets[0].features[0].tag == "flood"
    assert (seen[1].operation, seen[2].account.status) == ("delete", "takendown")


def test_xdk_reads_the_fake_x(x):
    from xdk import Client
    from xdk.stream.models import UpdateRulesRequest

    client = Client(base_url=x.url, bearer_token=fake_x.TOKEN)
    client.stream.update_rules(UpdateRulesRequest(add=[{"value": "flood", "tag": "t"}]))
    assert len(next(client.stream.get_rules()).data) == 1
    ids = x.add(spread(made_up(100), now() - seconds(60), now() - seconds(30)))[::5]
    pages = client.posts.search_recent("flood", max_results=10)
    found = [post["id"] for page in islice(pages, 5) for post in page.model_dump()["data"]]
    assert found == ids[::-1]
    x.add(spread(["a flood"] * 600, now(), now() + seconds(60)))
    assert next(client.stream.posts()).model_dump()["data"]["text"] == "a flood"


def test_mastodon_py_reads_the_fake_server(mastodon):
    from mastodon import CallbackStreamListener, Mastodon

    client = Mastodon(access_token=fake_mastodon.TOKEN, api_base_url=mastodon.url)
    first, second = post_now(mastodon, ["#flood", "#flood two"])
    assert [str(post.id) for post in client.timeline_hashtag("flood", min_id=first)] == [second]
    seen = []
    listener = CallbackStreamListener(update_handler=seen.append, delete_handler=seen.append)
    with client.stream_open_websocket() as socket:
        client.stream_hashtag("flood", listener, websocket_handle=socket)
        eventually(lambda: mastodon.subscriptions)
        [third] = post_now(mastodon, ["#flood three"])
        mastodon.delete(third)
        eventually(lambda: len(seen) == 2)
    assert (seen[0].tags[0].name, str(seen[1])) == ("flood", third)


def test_what_we_send_to_x_and_what_the_fake_answers_fit_xs_spec(workspace, x):
    from openapi_core import Config, OpenAPI
    from openapi_core.exceptions import OpenAPIError
    from openapi_core.testing import MockRequest, MockResponse

    spec = json.loads(real("../specs/x-openapi-subset.json").read_text())
    judge = OpenAPI.from_dict(spec, config=Config(spec_validator_cls=None))
    window = hours_ago(1)
    x.add(spread(made_up(800), window.start, window.end))
    use_x(workspace, x, starts=window.start)
    follow(workspace, window, ["flood", "the"], budget=500, max_posts=20)
    with collecting(workspace, window) as run:
        run.result()
    drain(workspace)
    check_compliance(workspace)
    release_connection(workspace)

    def request(method, path, query, body):
        headers = {"Authorization": "Bearer token"}
        return MockRequest(
            "https://api.x.com", method, path, args=query, data=body, headers=headers
        )

    for *sent, answer in x.exchanges:
        judge.validate_request(request(*sent))
        if answer and answer[0] == 200:
            judge.validate_response(request(*sent), MockResponse(json.dumps(answer[1]).encode()))
    assert len({(method, path) for method, path, *_ in x.exchanges}) == 8
    with pytest.raises(OpenAPIError):
        judge.validate_request(
            request("GET", "/2/tweets/search/recent", {"query": "a", "max_results": "5"}, b"")
        )
