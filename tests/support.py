"""Ways to run the service in tests and benchmarks."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import psutil
from pydantic import TypeAdapter

ROOT = Path(__file__).parents[1]
BOOKSUM = str(Path(sys.executable).with_name("booksum"))


class Api:
    """Calls the service, and checks every answer against its declared schema."""

    def __init__(self, client):
        self.client = client

    def send(self, path, body=None, files=None, **fields):
        if files is None:
            return self.client.post(path, content=json.dumps(fields if body is None else body))
        parts = [
            ("files", (file.name, file.read_bytes()) if isinstance(file, Path) else file)
            for file in files
        ]
        return self.client.post(path, files=parts, data=fields)

    def ok(self, path, body=None, files=None, **fields):
        response = self.send(path, body, files, **fields)
        assert response.status_code == 200, response.text
        schema = _response_schema(path.partition("?")[0])
        if schema is None:
            return response
        schema.validate_json(response.content)
        return response.json()

    def refused(self, code, path, body=None, files=None, **fields):
        """The detail of an error that must have that code."""
        return problem(self.send(path, body, files, **fields), code)["detail"]


@cache
def _response_schema(path):
    from app.routes import ROUTES

    model = next(route.response_model for route in ROUTES if route.path == path)
    return model and TypeAdapter(model)


@cache
def describe_api():
    from app.main import create_app

    return create_app().openapi()


def example_of(path):
    """The name of an operation's request schema, and its example."""
    (content,) = describe_api()["paths"][path]["post"]["requestBody"]["content"].values()
    name = content["schema"].get("anyOf", [content["schema"]])[0]["$ref"].rpartition("/")[2]
    return name, describe_api()["components"]["schemas"][name]["examples"][0]


def problem(response, code):
    from schemas.problems import Problem

    assert response.headers["content-type"] == "application/problem+json", response.text[:300]
    body = Problem.model_validate_json(response.content)
    assert (body.code, body.status) == (code, response.status_code), body.detail
    return response.json()


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def drops(result):
    return {entry["reason"]: entry["count"] for entry in result["dropped"]}


@contextmanager
def serve_in_process(**settings):
    from fastapi.testclient import TestClient

    from app.main import create_app
    from app.settings import Settings

    with TestClient(create_app(Settings(access_log=False, **settings))) as client:
        yield Api(client)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    client: httpx.Client

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def api(self):
        return Api(self.client)

    def children(self):
        found = psutil.Process(self.process.pid).children(recursive=True)
        return [child for child in found if child.is_running()]


@contextmanager
def serve(command=(BOOKSUM, "serve"), port=None, log=subprocess.DEVNULL, cwd=None, **settings):
    """A real server on loopback, stopped afterwards."""
    port = port or free_port()
    environment = os.environ | {f"BOOKSUM_{k.upper()}": str(v) for k, v in settings.items()}
    process = subprocess.Popen(
        [*command, "--port", str(port)], env=environment, stdout=log, cwd=cwd
    )
    try:
        wait_until(lambda: process.poll() is not None or is_listening(port))
        assert process.poll() is None, "the server did not start"
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False
        ) as client:
            yield Server(process, port, client)
    finally:
        process.terminate()
        process.wait(130)
