"""faultlens schedule"""

import argparse

from cli.output import progress


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("schedule", help="retrain, check for drift and monitor at set times")
    parser.add_argument("--host", default="127.0.0.1", help="any other address needs FAULTLENS_TOKEN")
    parser.add_argument("--port", type=int, default=4200, help="4200 by default; 0 takes a free one")
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> None:
    from flows.server import prefect_server
    from pipelines.workspace import Workspace
    from pipelines.workspace.lock import exclusive
    from pipelines.workspace.params import load_params
    from service.network import token_for

    workspace = Workspace.find()
    settings = load_params(workspace).schedule
    token = token_for(arguments.host)
    with (
        exclusive(workspace, "`faultlens schedule`", "schedule"),
        prefect_server(workspace, arguments.host, arguments.port, token, full=True) as url,
    ):
        from flows.schedule import serve_deployments

        def announce(crons: dict[str, str | None]) -> None:
            for name, cron in crons.items():
                progress(
                    f"{name}: {f'{cron} ({settings.timezone})' if cron else 'only when started in the UI'}"
                )
            login = " Its password is the token." if token else ""
            progress(f"Prefect's UI is at {url} and runs until you press Ctrl+C.{login}")

        serve_deployments(settings, announce)
