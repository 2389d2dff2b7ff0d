"""One Mastodon server: its REST API, its public feed and its hashtag streams."""
