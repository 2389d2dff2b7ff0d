"""What every part of `tagtide.toml` has in common."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

# One item need not be written as a list.
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Section(BaseModel):
    """A misspelt setting is an error. The docstring under each field is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
