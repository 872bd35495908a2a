"""The API reference at /docs, in a browser, under a path prefix."""

import pytest
from playwright.sync_api import expect

from app.routes import OPERATIONS
from tests.support import ROOT, describe_api, example_of, serve


@pytest.fixture(scope="module")
def reference(browser):
    with serve(root_path="/api") as server, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{server.url}/api/docs")
        yield page


@pytest.mark.parametrize("path", OPERATIONS)
def test_each_prefilled_form_answers(reference, path):
    described = describe_api()["paths"][path]["post"]
    block = reference.locator(f"#operations-{described['tags'][0]}-{described['operationId']}")
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Try it out").click()
    if OPERATIONS[path].takes_files:
        files = block.locator("tr[data-property-name=files]")
        if not files.locator("input[type=file]").count():
            files.get_by_role("button", name="Add").click()
        files.locator("input[type=file]").set_input_files(
            ROOT / example_of(path)[1]["files"][0][1:]
        )
    # The form takes a moment to store what it was given.
    reference.wait_for_timeout(400)
    with reference.expect_response(lambda response: response.request.method == "POST") as sent:
        block.get_by_role("button", name="Execute").click()
    command = block.locator(".curl-command").inner_text()
    assert sent.value.status == 200, (sent.value.text(), command)
    expect(block.locator(".live-responses-table")).to_contain_text("200")
    block.locator(".opblock-summary-control").click()
