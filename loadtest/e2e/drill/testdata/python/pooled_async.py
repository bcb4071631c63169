"""A shop whose database `lab drill` relays: FastAPI on one event loop, with SQLAlchemy's session for each request.

settings.py lists its flaws. Do not copy it: copy the recipes.
"""

import asyncio
import sys
from collections.abc import AsyncIterator
from typing import Annotated

import httpx
from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker, create_async_engine

from orders import DATABASE, LAST_ORDER, LIMITS, TIMEOUT, Order
from pools import LAST_TEN, engine_options
from settings import PAYMENT_URL, settings

app = FastAPI()
new_session = async_sessionmaker(create_async_engine(DATABASE, **engine_options()), expire_on_commit=False)
client = httpx.AsyncClient(base_url=PAYMENT_URL, timeout=TIMEOUT, limits=LIMITS, trust_env=False)
permits = asyncio.Semaphore(settings.limit or sys.maxsize)


async def get_session() -> AsyncIterator[AsyncSession]:
    async with new_session() as session:
        yield session


Session = Annotated[AsyncSession, Depends(get_session)]


@app.exception_handler(SQLAlchemyError)
async def database_failed(_request: Request, error: SQLAlchemyError) -> JSONResponse:
    return JSONResponse({"error": type(error).__name__}, 503)


@app.get("/health")
async def health(session: Session) -> str:
    if settings.health_queries:
        await session.execute(select(1))
    return "ok"


@app.get("/last")
async def last(session: Session) -> int | None:
    return await session.scalar(LAST_ORDER)


@app.get("/last-ten")
async def last_ten(session: Session) -> list[str]:
    orders = [await session.get(Order, number) for number in await session.scalars(LAST_TEN)]
    return [order.status for order in orders if order]


async def audit() -> None:
    async with new_session.begin() as session:
        session.add(Order(status="audit"))


@app.post("/note", status_code=201)
async def note(session: Session) -> None:
    session.add(Order(status="note"))
    await (session.flush() if settings.second_connection else session.commit())
    await audit()
    await session.commit()


@app.post("/buy", status_code=201)
async def buy(session: Session) -> int:
    if permits.locked():
        raise HTTPException(503, "too many payments")
    async with permits:
        order = Order(status="pending")
        session.add(order)
        await (session.flush() if settings.in_transaction else session.commit())
        try:
            (await client.post("/charges", json={"order": order.id})).raise_for_status()
        except httpx.HTTPError as error:
            raise HTTPException(502, "payment failed") from error
        order.status = "paid"
        await session.commit()
        return order.id
