"""Run every `console` block of the manual, and compare what it prints with what is shown."""

import re
import subprocess

import pytest

from app.settings import Settings
from tests.support import ROOT, serve

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.M | re.S)
# A command goes on while its lines are indented by four; what follows is its output.
STEP = re.compile(r"^\$ (.*\n(?:    .*\n)*)((?:(?!\$ ).*\n)*)", re.M)
REAL_FILE = re.compile(r"\b(?:(?:E0|SP1|hk|atp|nba|nfl|exchange|ohenery)_|ufc\.|afl\.)")
NUMBER = re.compile(r"(-?\d+\.\d+(?:e-?\d+)?)")


@pytest.fixture(scope="module")
def server():
    with serve() as running:
        yield running


def steps(page):
    return [step for block in BLOCK.findall(page.read_text()) for step in STEP.findall(block)]


def run(command, server, folder):
    command = command.replace("localhost:8000", f"127.0.0.1:{server.port}")
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True)


@pytest.mark.parametrize("page", list(filter(steps, PAGES)), ids=lambda page: page.name)
def test_examples(request, server, tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for command, shown in steps(page):
        if REAL_FILE.search(command) and not list(tmp_path.glob("E0_*")):
            for file in request.getfixturevalue("shared").glob("data/*/*"):
                (tmp_path / file.name).symlink_to(file)
        printed, expected = (
            NUMBER.split(t.strip()) for t in (run(command, server, tmp_path), shown)
        )
        assert printed[::2] == expected[::2], command
        # The last digits depend on the processor.
        assert list(map(float, printed[1::2])) == pytest.approx(list(map(float, expected[1::2])))


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / (target or page.name)
            assert linked.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_setting_is_documented():
    text = (ROOT / "docs/deployment.md").read_text()
    assert set(re.findall(r"BOOKSUM_(\w+)", text)) == set(map(str.upper, Settings.model_fields))
    for name, default in vars(Settings().limits).items():
        assert f"| `BOOKSUM_{name.upper()}` | {default:,} |" in text
