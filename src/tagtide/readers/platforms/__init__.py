"""Each platform's JSON formats, as small mappings onto posts."""

from tagtide.readers.platforms import bluesky, mastodon, x_scrapers, x_v1, x_v2

FORMATS = (
    x_v1.TWEET,
    x_v1.ACCOUNT_ARCHIVE,
    x_v1.LONG_TEXTS,
    x_v2.PAGE,
    x_v2.STREAM,
    x_v2.FLAT,
    x_scrapers.SNSCRAPE,
    x_scrapers.ZEESCHUIMER,
    bluesky.JETSTREAM,
    bluesky.JETSTREAM_V1,
    bluesky.POST_VIEW,
    mastodon.STATUS,
    mastodon.STREAM,
)
