"""faultlens serve"""

import argparse

from cli.input_options import add_plant_option
from cli.output import progress
from faultlens.errors import refusal


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("serve", help="start the web page and the HTTP API")
    parser.add_argument("--host", default="127.0.0.1", help="any other address needs FAULTLENS_TOKEN")
    parser.add_argument("--port", type=int, default=3000, help="3000 by default; 0 takes a free one")
    parser.add_argument("--workers", type=int, default=1, help="processes that answer; 1 by default")
    add_plant_option(parser)
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> None:
    from service.server import serve

    if arguments.workers < 1:
        raise refusal("There must be a worker", "Give 1 or more", field="--workers")

    def announce(url: str) -> None:
        progress(f"The page and the API are at {url} and run until you press Ctrl+C.")

    serve(arguments.host, arguments.port, arguments.workers, arguments.plant, announce)
