import re

import pytest
import schemathesis
from hypothesis import settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from app.routes import OPERATIONS
from tests.support import ROOT, describe_api, example_of, serve

DOCUMENT = describe_api()


def test_every_field_is_described_and_every_enum_named():
    for name, schema in DOCUMENT["components"]["schemas"].items():
        for field, described in schema.get("properties", {}).items():
            assert described.get("description"), (name, field)
            assert not re.search("'(enum|prefixItems)'", str(described)), (name, field)


@pytest.mark.parametrize("path", OPERATIONS)
def test_each_example_works_and_errors_are_declared(api, path):
    _, example = example_of(path)
    if "files" in example:
        api.ok(path, **example | {"files": [ROOT / name[1:] for name in example["files"]]})
    else:
        api.ok(path, example)
    assert list(DOCUMENT["paths"][path]["post"]["responses"]["422"]["content"]) == [
        "application/problem+json"
    ]


def test_the_docs_page_loads_nothing_from_other_hosts(api):
    page = api.client.get("/docs").text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert len(links) == 3
    assert all(link.startswith("/") and api.client.get(link).is_success for link in links)
    assert api.client.get("/openapi.json").json() == DOCUMENT


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


@schemathesis.openapi.from_dict(DOCUMENT).parametrize()
@settings(max_examples=15)
def test_generated_requests_get_declared_responses(case, server):
    case.call_and_validate(
        base_url=server.url,
        checks=[
            not_a_server_error,
            checks.status_code_conformance,
            checks.content_type_conformance,
            checks.response_schema_conformance,
        ],
    )
