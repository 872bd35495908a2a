"""Price a market and test a file with the generated client.

Run `make python-client` and `pip install ./clients/python`, then this with the service's URL.
"""

import sys
from pathlib import Path

from booksum_client import Client
from booksum_client.api.files import calibrate_file
from booksum_client.api.margins import shin
from booksum_client.models import CalibrationForm, Problem, ShinRequest
from booksum_client.types import File


def answer(result):
    if isinstance(result, Problem):
        sys.exit(result.detail)
    return result


with Client(base_url=sys.argv[1] if sys.argv[1:] else "http://localhost:8000") as client:
    market = answer(shin.sync(client=client, body=ShinRequest(odds=[2.6, "7/5", 4.3])))
    print(f"z = {market.z:.5f}")

    with (Path(__file__).parents[1] / "season.csv").open("rb") as season:
        form = CalibrationForm(files=[File(season, "season.csv")], covariates=["form", "weekend"])
        for report in answer(calibrate_file.sync(client=client, body=form)).reports:
            print(report.verdict.summary)
