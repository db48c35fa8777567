"""The library's results, as objects."""

import json
from types import SimpleNamespace
from typing import Any, Self


class Result(SimpleNamespace):
    """Its attributes are the fields that the program prints with ``--json``."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)

    @classmethod
    def _from_json(cls, text: str) -> Self:
        return cls(**vars(json.loads(text, object_hook=lambda fields: Result(**fields))))
