"""What every part of `tagtide.toml` has in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A misspelt setting is an error. The docstring under each field is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
