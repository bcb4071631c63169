"""A shop for `lab drill` to examine: FastAPI on its 40 threads, SQLAlchemy, psycopg and httpx.

settings.py lists its flaws. Do not copy it: copy the recipes.
"""

import hashlib
import sys
import threading
import time

import httpx
from fastapi import FastAPI, HTTPException
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

from orders import DATABASE, LAST_ORDER, LIMITS, TIMEOUT, Order, with_retries
from settings import PAYMENT_URL, settings

HASH_SECONDS = 0.255

app = FastAPI()
engine = create_engine(DATABASE, pool_size=settings.pool, max_overflow=0, pool_pre_ping=True)
client = httpx.Client(base_url=PAYMENT_URL, timeout=TIMEOUT, limits=LIMITS, trust_env=False)
permits = threading.Semaphore(settings.limit or sys.maxsize)


@with_retries
def charge(order: int) -> None:
    client.post("/charges", json={"order": order}).raise_for_status()


@app.get("/health")
def health() -> str:
    return "ok"


@app.get("/last")
def last() -> int | None:
    with Session(engine) as session:
        return session.scalar(LAST_ORDER)


@app.post("/buy", status_code=201)
def buy() -> None:
    if not permits.acquire(blocking=settings.waits_for_limit):
        raise HTTPException(503, "too many payments")
    try:
        # By default a commit expires the order, so reading its id begins the next transaction.
        with Session(engine, expire_on_commit=settings.in_transaction) as session:
            order = Order(status="pending")
            session.add(order)
            session.commit()
            charge(order.id)
            order.status = "paid"
            session.commit()
    except httpx.HTTPError as error:
        raise HTTPException(502, "payment failed") from error
    finally:
        permits.release()


@app.post("/sign-up", status_code=201)
def sign_up() -> None:
    # As many rounds as take this long, so that the hash costs the same on any machine.
    digest, until = b"password", time.thread_time() + HASH_SECONDS
    while time.thread_time() < until:
        digest = hashlib.pbkdf2_hmac("sha256", digest, b"salt", 20_000)
    buy()
