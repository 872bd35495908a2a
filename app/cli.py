"""The `booksum` command."""

import argparse
import json
import os
import sys
from contextlib import suppress
from importlib.metadata import version

from pydantic import ValidationError

from app.settings import Settings
from app.workers.threads import ONE_THREAD

_FLAGS = {"host": "address to listen on", "port": "port", "workers": "serving processes"}


def main() -> None:
    if os.name == "nt":
        sys.exit("booksum does not run on Windows itself. Run it in Docker, or under WSL.")
    parser = argparse.ArgumentParser(prog="booksum", description="Prices betting odds over HTTP.")
    parser.add_argument("--version", action="version", version=version("booksum"))
    commands = parser.add_subparsers(dest="command", required=True)
    serve = commands.add_parser(
        "serve", help="start the service", epilog="Every setting is also a BOOKSUM_<NAME> variable."
    )
    for name, meaning in _FLAGS.items():
        serve.add_argument(f"--{name}", help=f"{meaning} ({Settings.model_fields[name].default})")
    commands.add_parser("openapi", help="print the OpenAPI document")
    arguments = vars(parser.parse_args())
    if arguments["command"] == "openapi":
        from app.main import create_app

        print(json.dumps(create_app().openapi(), indent=1))
        return
    # The serving processes read their settings from the environment.
    os.environ.update({f"BOOKSUM_{n.upper()}": arguments[n] for n in _FLAGS if arguments[n]})
    try:
        settings = Settings()
    except ValidationError as error:
        sys.exit("\n".join(f"booksum: {e['loc'][0]}: {e['msg']}" for e in error.errors()))
    # NumPy reads these as it is imported, so the application comes after.
    os.environ.update(ONE_THREAD)
    from app.server import serve as run

    with suppress(KeyboardInterrupt):
        run(settings)
