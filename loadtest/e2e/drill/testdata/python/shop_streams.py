"""A shop that passes a model's answer on as it comes: StreamingResponse, a session for each request, and httpx.stream.

SETTINGS chooses among the flaws below. Do not copy it: copy the recipes.
"""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from typing import Annotated

import httpx
from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import StreamingResponse
from sqlalchemy import make_url, text
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine

FLAWS = set(os.environ["SETTINGS"].split())
assert FLAWS <= {"in_transaction", "timeout_ends_at_headers", "leaks_permit"}
DATABASE = make_url(os.environ["DATABASE_URL"]).set(drivername="postgresql+psycopg")
TIMEOUT = 1

app = FastAPI()
engine = create_async_engine(DATABASE, pool_size=10, max_overflow=0)
client = httpx.AsyncClient(
    base_url=os.environ["PAYMENT_URL"],
    timeout=None if "timeout_ends_at_headers" in FLAWS else TIMEOUT,
    trust_env=False,
)
permits = asyncio.Semaphore(20)


async def get_session() -> AsyncIterator[AsyncSession]:
    async with AsyncSession(engine) as session:
        yield session


async def get_permit() -> AsyncIterator[None]:
    if permits.locked():
        raise HTTPException(503, "too many chats")
    await permits.acquire()
    try:
        yield
    except BaseException:
        permits.release()
        raise
    if "leaks_permit" not in FLAWS:
        permits.release()


Session = Annotated[AsyncSession, Depends(get_session)]


async def words(prompt: int) -> AsyncIterator[str]:
    first_byte = asyncio.timeout(TIMEOUT)
    async with first_byte, client.stream("POST", "/chat", json={"prompt": prompt}) as response:
        first_byte.reschedule(None)
        response.raise_for_status()
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                yield json.loads(line.removeprefix("data: "))["text"]


@app.get("/health")
async def health() -> str:
    return "ok"


@app.get("/last")
async def last(session: Session) -> int | None:
    order: int | None = await session.scalar(text("SELECT max(id) FROM orders"))
    return order


@app.post("/chat", dependencies=[Depends(get_permit)])
async def chat(session: Session) -> StreamingResponse:
    order = await session.scalar(text("INSERT INTO orders (status) VALUES ('asked') RETURNING id"))
    await session.commit()
    update = text("UPDATE orders SET status = :status WHERE id = :id")

    async def events() -> AsyncIterator[str]:
        answer = ""
        try:
            async for word in words(order):
                if "in_transaction" in FLAWS and not answer:
                    await session.execute(update, {"status": "answering", "id": order})
                answer += word
                yield f"data: {word}\n\n"
            await session.execute(update, {"status": answer, "id": order})
            await session.commit()
            yield "data: done\n\n"
        except (httpx.HTTPError, TimeoutError):
            yield "event: error\ndata: no answer\n\n"
        if "leaks_permit" in FLAWS:
            permits.release()  # not reached if the client has left

    return StreamingResponse(events(), media_type="text/event-stream")
