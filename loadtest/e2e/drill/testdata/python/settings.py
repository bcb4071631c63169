"""SETTINGS chooses how a shop behaves, as in "limit=8 in_transaction". With none it is sound."""

import os

from pydantic import BaseModel


class Settings(BaseModel, extra="forbid"):
    pool: int = 10
    # Calls to payment at once. 0 is no limit, here and below.
    limit: int = 20
    waits_for_limit: bool = False
    # In milliseconds.
    timeout: int = 1000
    # The HTTP client's connections.
    connections: int = 0
    attempts: int = 1

    holds_connection: bool = False
    in_transaction: bool = False
    blocks_loop: bool = False
    crashes: bool = False

    # Only the pooled shops have these. An overflow of -1 has no limit, and the wait is in milliseconds.
    overflow: int = 0
    null_pool: bool = False
    pool_wait: int = 500
    # /note opens its second session inside the first, and not after it.
    second_connection: bool = False
    health_queries: bool = False
    health_in_thread: bool = False

    @property
    def timeout_seconds(self) -> float | None:
        return self.timeout / 1000 or None


words = (word.partition("=") for word in os.environ["SETTINGS"].split())
settings = Settings.model_validate({name: value or True for name, _, value in words})

DATABASE_URL = os.environ["DATABASE_URL"]
PAYMENT_URL = os.environ["PAYMENT_URL"]
