"""A shop for `lab drill` to examine: Django, which opens a connection for each request and closes it afterwards.

settings.py lists its flaws. Do not copy it: copy the recipes.
"""

import sys
import threading
from urllib.parse import urlsplit

import httpx
from django.conf import settings as django_settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import path

from settings import DATABASE_URL, PAYMENT_URL, settings

database = urlsplit(DATABASE_URL)
django_settings.configure(
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["*"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "HOST": database.hostname,
            "PORT": database.port,
            "NAME": database.path[1:],
            "USER": database.username,
            "PASSWORD": database.password,
            "ATOMIC_REQUESTS": settings.in_transaction,
        }
    },
)
client = httpx.Client(base_url=PAYMENT_URL, timeout=settings.timeout_seconds, trust_env=False)
permits = threading.Semaphore(settings.limit or sys.maxsize)


def query(sql: str, *values: int) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return int(cursor.fetchone()[0])


def health(_request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok")


def last(_request: HttpRequest) -> HttpResponse:
    return HttpResponse(query("SELECT coalesce(max(id), 0) FROM orders"))


def buy(_request: HttpRequest) -> HttpResponse:
    if not permits.acquire(blocking=False):
        return HttpResponse("too many payments", status=503)
    try:
        order = query("INSERT INTO orders (status) VALUES ('pending') RETURNING id")
        if not settings.holds_connection and not settings.in_transaction:
            connection.close()
        client.post("/charges", json={"order": order}).raise_for_status()
        return HttpResponse(query("UPDATE orders SET status = 'paid' WHERE id = %s RETURNING id", order), status=201)
    except httpx.HTTPError:
        return HttpResponse("payment failed", status=502)
    finally:
        permits.release()


urlpatterns = [path("health", health), path("last", last), path("buy", buy)]
app = get_wsgi_application()
