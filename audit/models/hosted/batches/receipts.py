"""What a run keeps of a batch until its replies are in the log, so that a stop loses none of them."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from mgs.audit.models.hosted.dialects import Dialect
from mgs.audit.models.protocol import Request
from mgs.errors import MgsError


class Receipt(BaseModel):
    """It is saved before the batch is made. The input file then leads to a batch whose id never arrived."""

    model_config = ConfigDict(extra="forbid")

    input_file: str
    uploaded_at: int
    """By the service's clock."""
    batch: str = ""
    base: int
    """Which form of the address answered. The address itself may hold a key."""
    dialect: Dialect
    allowance: int
    requests: list[Request]
    """A request's place is its `custom_id`."""


def save(receipt: Receipt, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(receipt.model_dump()))
    draft.replace(path)


def load(path: Path) -> Receipt:
    try:
        return Receipt.model_validate(json.loads(path.read_bytes()))
    except ValueError as error:
        raise MgsError(f"{path} is not the record of a batch. Delete it to ask for its replies again.") from error
