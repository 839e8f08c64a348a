"""The entry point."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys

from cli import commands
from cli.output import progress
from faultlens.errors import InputError
from pipelines.workspace.environment import prepare_process


class _PrintVersion(argparse.Action):
    """Looks the version up only when asked, because that would double the time of `--help`."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"faultlens {version('faultlens')}")
        parser.exit()


def main(argv: list[str] | None = None) -> int:
    # Windows redirects output in a code page that lacks most letters of other languages.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="faultlens",
        description="Explainable fault diagnosis for bearings and motors.",
        epilog="To check one recording, use inspect. To watch a plant: init, plant, monitor and serve. "
        "To train a model: init, data, run and diagnose. `faultlens COMMAND --help` explains each.",
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"cli.commands.{module.name}").register(subparsers)
    arguments = parser.parse_args(argv)
    prepare_process()
    atexit.register(gc.freeze)  # a last search for garbage among the libraries can take a second
    try:
        return arguments.handler(arguments) or 0
    except InputError as error:
        progress(str(error))
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        progress(f"faultlens had to stop: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
