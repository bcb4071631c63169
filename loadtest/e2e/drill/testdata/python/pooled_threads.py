"""A shop that needs only its database: FastAPI on its 40 threads, with SQLAlchemy's session for each request.

settings.py lists its flaws. Do not copy it: copy the recipes.

Each route ends its own transaction. FastAPI needs a thread again to check the answer, and a request that still had its
connection then would wait behind the threads that wait for one.
"""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from sqlalchemy import create_engine, orm, select
from sqlalchemy.exc import SQLAlchemyError

from orders import DATABASE, LAST_ORDER, Order
from pools import engine_options
from settings import settings

app = FastAPI()
new_session = orm.sessionmaker(create_engine(DATABASE, **engine_options()))


def get_session() -> Iterator[orm.Session]:
    with new_session() as session:
        yield session


Session = Annotated[orm.Session, Depends(get_session)]


@app.exception_handler(SQLAlchemyError)
async def database_failed(_request: Request, error: SQLAlchemyError) -> JSONResponse:
    return JSONResponse({"error": type(error).__name__}, 503)


def check() -> None:
    if settings.health_queries:
        with new_session() as session:
            session.execute(select(1))


@app.get("/health")
async def health() -> str:
    if settings.health_queries or settings.health_in_thread:
        await run_in_threadpool(check)  # as FastAPI runs a route that is a plain def
    return "ok"


@app.get("/last")
def last(session: Session) -> int | None:
    with session.begin():
        return session.scalar(LAST_ORDER)


def audit() -> None:
    with new_session.begin() as session:
        session.add(Order(status="audit"))


@app.post("/note", status_code=201)
def note(session: Session) -> None:
    with session.begin():
        session.add(Order(status="note"))
        session.flush()
        if settings.second_connection:
            audit()
    if not settings.second_connection:
        audit()
