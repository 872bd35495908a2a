"""The clients that `make clients` generates, against the running service."""

import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from app.routes import OPERATIONS
from tests.support import ROOT, describe_api, example_of, serve

CLIENT = ROOT / "clients/python"


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.syspath_prepend(CLIENT)
    with import_module("booksum_client").Client(base_url=server.url) as generated:
        yield generated


@pytest.mark.parametrize("path", OPERATIONS)
def test_every_operation_through_the_python_client(server, client, path):
    document, models = describe_api(), import_module("booksum_client.models")
    described, (name, example) = document["paths"][path]["post"], example_of(path)
    operation = import_module(
        f"booksum_client.api.{described['tags'][0]}.{described['operationId']}"
    )
    if "files" in example:
        file = ROOT / example["files"][0][1:]
        body = getattr(models, name).from_dict(example | {"files": [file.read_bytes()]})
        body.files[0].file_name = file.name
        expected = server.api.ok(path, **example | {"files": [file]})
    else:
        body, expected = getattr(models, name).from_dict(example), server.api.ok(path, example)
    result = operation.sync(client=client, body=body)
    if isinstance(expected, dict):
        assert result.to_dict() == expected
    else:
        assert result.payload.read() == expected.content


def test_errors_are_typed(client):
    models, shin = (
        import_module("booksum_client.models"),
        import_module("booksum_client.api.margins.shin"),
    )
    assert (
        shin.sync(client=client, body=models.ShinRequest(odds=[0, 2])).code
        is models.ErrorCode.INVALID_ODDS
    )


def test_the_python_example(server):
    command = [sys.executable, ROOT / "examples/python/caller.py", server.url]
    printed = subprocess.check_output(
        command, env=os.environ | {"PYTHONPATH": str(CLIENT)}, text=True
    )
    assert printed.startswith("z = 0.01694\n")
    assert "no evidence of bias in the shin" in printed


def test_the_typescript_example_compiles_strictly_and_runs(server):
    command = ["npm", "start", "--silent", "--", server.url]
    printed = subprocess.check_output(command, cwd=ROOT / "examples/typescript", text=True)
    k = server.api.ok("/implied", odds=[2.6, 2.4, 4.3], method="power")["parameter"]["value"]
    assert printed.startswith(f"k = {k:.5f}\nz = 0.01694\nlikeliest exacta: 1-0\n")
    assert "no evidence of bias in the shin" in printed


URLLIB = (
    "import sys, urllib.request as web; opener = web.build_opener(web.ProxyHandler({})); "
    "sys.stdout.buffer.write(opener.open(sys.argv[1], sys.stdin.buffer.read()).read())"
)


@pytest.mark.parametrize("markets", [1, 50_000])
@pytest.mark.parametrize(
    "command",
    [
        ["curl", "-s", "--noproxy", "*", "--http2", "--data-binary", "@-"],
        [sys.executable, "-c", URLLIB],
        ["java", ROOT / "tests/system/Caller.java"],
    ],
    ids=["curl", "urllib", "java"],
)
def test_stock_clients_with_their_defaults(server, command, markets):
    body = json.dumps({"odds": [[2.6, 2.4, 4.3]] * markets}).encode()
    printed = subprocess.check_output([*command, f"{server.url}/shin/batch"], input=body)
    assert json.loads(printed)["z"] == pytest.approx([0.0169425128] * markets)


def test_the_python_client_generates_from_the_live_document_with_no_settings(server, tmp_path):
    tools = Path(sys.executable).parent
    command = [tools / "openapi-python-client", "generate", "--fail-on-warning"]
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "NO_PROXY": "*"}
    source = ["--url", f"{server.url}/openapi.json"]
    subprocess.run([*command, *source], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "booksum-client/booksum_client/api/calibration/plot.py").exists()
