"""What the two FastAPI shops with a tuned pool share."""

from typing import Any

from sqlalchemy import NullPool, text

from settings import settings

# There are always ten rows, so that an empty shop makes as many queries as a full one.
LAST_TEN = text("SELECT (SELECT coalesce(max(id), 0) FROM orders) - n FROM generate_series(0, 9) AS n")


def engine_options() -> dict[str, Any]:
    """None of these ends a statement that is under way when the database hangs."""
    options: dict[str, Any] = {"connect_args": {"connect_timeout": 2, "options": "-c statement_timeout=2000"}}
    if settings.null_pool:
        return options | {"poolclass": NullPool}
    return options | {
        "pool_size": settings.pool,
        "max_overflow": settings.overflow,
        "pool_timeout": settings.pool_wait / 1000,
        "pool_pre_ping": True,
    }
