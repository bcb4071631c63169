"""What the two FastAPI shops share."""

import httpx
from sqlalchemy import func, make_url, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from tenacity import retry, stop_after_attempt, wait_exponential

from settings import DATABASE_URL, settings


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    status: Mapped[str]


LAST_ORDER = select(func.max(Order.id))
DATABASE = make_url(DATABASE_URL).set(drivername="postgresql+psycopg")

TIMEOUT = httpx.Timeout(settings.timeout_seconds)
LIMITS = httpx.Limits(max_connections=settings.connections or None, max_keepalive_connections=20)

with_retries = retry(stop=stop_after_attempt(settings.attempts), wait=wait_exponential(multiplier=0.2), reraise=True)
