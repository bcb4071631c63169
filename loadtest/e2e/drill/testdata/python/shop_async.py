"""A shop for `lab drill` to examine: FastAPI on one event loop, SQLAlchemy, psycopg and httpx.

settings.py lists its flaws. Do not copy it: copy the recipes.
"""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from typing import Annotated

import httpx
from fastapi import Depends, FastAPI, HTTPException
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

from orders import DATABASE, LAST_ORDER, LIMITS, TIMEOUT, Order, with_retries
from settings import PAYMENT_URL, settings

app = FastAPI()
engine = create_async_engine(DATABASE, pool_size=settings.pool, max_overflow=0)
client = httpx.AsyncClient(base_url=PAYMENT_URL, timeout=TIMEOUT, limits=LIMITS, trust_env=False)
blocking_client = httpx.Client(base_url=PAYMENT_URL, timeout=TIMEOUT, trust_env=False)
permits = asyncio.Semaphore(settings.limit or sys.maxsize)


async def get_session() -> AsyncIterator[AsyncSession]:
    async with AsyncSession(engine, expire_on_commit=False) as session:
        yield session


Session = Annotated[AsyncSession, Depends(get_session)]


@with_retries
async def charge(order: int) -> None:
    if settings.blocks_loop:
        response = blocking_client.post("/charges", json={"order": order})
    else:
        response = await client.post("/charges", json={"order": order})
    if settings.crashes and response.is_server_error:
        os._exit(1)
    response.raise_for_status()


@app.get("/health")
async def health() -> str:
    return "ok"


@app.get("/last")
async def last(session: Session) -> int | None:
    return await session.scalar(LAST_ORDER)


@app.post("/buy", status_code=201)
async def buy(session: Session) -> int:
    if permits.locked() and not settings.waits_for_limit:
        raise HTTPException(503, "too many payments")
    async with permits:
        order = Order(status="pending")
        session.add(order)
        await session.commit()
        if settings.in_transaction:
            await session.refresh(order)  # a read begins the next transaction
        try:
            await charge(order.id)
        except httpx.HTTPError as error:
            raise HTTPException(502, "payment failed") from error
        order.status = "paid"
        await session.commit()
        return order.id
