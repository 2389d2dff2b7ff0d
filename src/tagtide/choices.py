"""The names that users choose among. It imports no library, so `--help` can list them at once."""

from typing import Literal

KeywordMethod = Literal["auto", "atm", "bh1", "bh2", "bh3", "manual", "sample"]
Sampler = Literal["uniform", "walk", "weighted-walk", "biased"]
EventMethod = Literal["auto", "amsp", "mmp", "mst", "amwt", "hmwt", "mft"]
