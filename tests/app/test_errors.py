import pytest

from app.routes import OPERATIONS
from tests.support import problem, serve_in_process

JSON_PATHS = [path for path, operation in OPERATIONS.items() if not operation.takes_files]
FILE_PATHS = [path for path, operation in OPERATIONS.items() if operation.takes_files]


@pytest.mark.parametrize("path", JSON_PATHS)
@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "invalid_json"),
        (b'{"odds": [2, 2', "invalid_json"),
        (b"\xff\xfe{}", "invalid_json"),
        (b"[" * 5000, "invalid_json"),
        (b'{"odds": ["\\ud800"]}', "invalid_json"),
        (b"[]", "invalid_request"),
        (b"null", "invalid_request"),
        (b"{}", "invalid_request"),
        (b'{"odds": null}', "invalid_request"),
        (b'{"odds": [NaN, Infinity]}', "invalid_request"),
        (b'{"odds": [[1e999, 2]], "probabilities": [NaN]}', "invalid_request"),
        (b'{"odds": [[true]], "probabilities": [true]}', "invalid_request"),
        (b'{"odds": [1%s], "model": null}' % (b"0" * 400), "invalid_request"),
    ],
)
def test_bad_bodies(api, path, content, code):
    problem(api.client.post(path, content=content), code)


@pytest.mark.parametrize("path", FILE_PATHS)
def test_bad_forms(api, path):
    form = {"content-type": "multipart/form-data; boundary=x"}
    cut_short = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n1,2'
    for request, hint in (
        ({"json": {}}, "multipart"),
        ({"content": b"nonsense", "headers": form}, "The form"),
        ({"content": cut_short, "headers": form}, "closing boundary"),
        ({"files": {"files": (None, "season.csv")}}, "put @"),
        ({"files": {"files": ("a", b"1")}, "data": {"encoding": ["utf8"] * 2}}, "2 times"),
        ({"files": {"files": ("a", b"1")}, "data": {"encoding": "hex"}}, "text encoding"),
        ({"files": {"files": ("a", b"1")}, "data": {"decimal_mark": "dot"}}, "'point'"),
    ):
        assert hint in problem(api.client.post(path, **request), "invalid_request")["detail"]


def test_errors_point_at_the_value_and_stay_short(api):
    body = problem(api.send("/implied", odds=[2, "x" * 500]), "invalid_odds")
    assert (body["title"], body["errors"][0]["pointer"]) == ("Invalid odds", "/odds/1")
    assert "x" * 81 not in str(body)
    unknown = {f"a/{i}": 1 for i in range(50)}
    errors = problem(api.send("/implied", odds=[2, 2], **unknown), "invalid_request")["errors"]
    assert (len(errors), errors[0]["pointer"]) == (20, "/a~10")
    assert "Did you mean method?" in api.refused(
        "invalid_request", "/implied", odds=[2, 2], metod=None
    )


def test_the_body_is_json_whatever_its_content_type(api):
    headers = {"content-type": "application/x-www-form-urlencoded"}
    assert api.client.post("/shin", content=b'{"odds": [2, 2]}', headers=headers).json()["z"] == 0


def test_an_option_in_the_query_is_not_ignored(api):
    assert "method=power" in api.refused("invalid_request", "/implied?method=power", odds=[2, 2])


def test_unknown_paths_and_methods(api):
    for path in ("/nothing", "/static/nothing", "/shin/"):
        problem(api.client.get(path), "not_found")
    for response, allowed in (
        (api.client.get("/shin"), "POST"),
        (api.client.post("/health"), "GET, HEAD"),
    ):
        problem(response, "method_not_allowed")
        assert response.headers["allow"] == allowed


WIN = {"pool": "win", "runners": [0], "odds": 2}
RACE = {"odds": [4] * 4}
SLIP = RACE | {"method": "basic", "bets": [WIN] * 2}


@pytest.mark.parametrize(
    ("limit", "allowed", "path", "body"),
    [
        ("max_body_bytes", 16, "/shin", {"odds": [2, 2]}),
        ("max_values", 12, "/shin", {"odds": [2, 2]}),
        ("max_outcomes", 4, "/shin", RACE),
        ("max_outcomes", 3, "/shin/batch", {"odds": [[2, 2], [3, 3, 3]]}),
        ("max_markets", 2, "/shin/batch", {"odds": [[2, 2]] * 2}),
        ("max_runners", 4, "/ordering", RACE),
        ("max_races", 2, "/ordering/batch", {"odds": [[2, 2]] * 2}),
        ("max_combinations_held", 24, "/ordering", RACE | {"pools": ["trio"]}),
        ("max_combinations_enumerated", 36, "/ordering", RACE | {"pools": ["trio"]}),
        ("max_combinations_returned", 4, "/ordering", RACE | {"pools": ["trio"]}),
        ("max_bets", 2, "/stake", SLIP),
        ("max_stake_cells", 8, "/stake", SLIP),
    ],
)
def test_each_limit_is_exact_and_named(limit, allowed, path, body):
    with serve_in_process(**{limit: allowed}) as api:
        api.ok(path, body)
    with serve_in_process(**{limit: allowed - 1}) as api:
        assert limit in api.refused("too_large", path, body)


def test_a_long_body_is_counted_before_it_is_parsed():
    with serve_in_process(max_values=20, max_markets=2) as api:
        api.ok("/shin/batch", odds=[[1.901, 1.901]] * 2)
        broken = b'{"odds": [[1.9, 1.9], [1.9, 1.9], [1.9, oops'
        assert (
            "3 markets"
            in problem(api.client.post("/shin/batch", content=broken), "too_large")["detail"]
        )


def test_too_many_files(api):
    files = [(f"{i}.csv", b"%d" % i) for i in range(101)]
    assert "max_files" in api.refused("too_large", "/implied/file", files=files)
