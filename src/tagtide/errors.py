"""The two kinds of failure that tagtide explains instead of crashing on."""


class TagtideError(Exception):
    """A final fault. Its message names the cause and the fix, and is shown with no traceback."""


class PassingFault(TagtideError):
    """A fault that may clear by itself, such as a busy database. Only these are retried."""
