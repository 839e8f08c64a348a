"""Running a stage by its name, as dvc.yaml does."""

import importlib

from pipelines.workspace import Workspace
from pipelines.workspace.cluster import on_cluster
from pipelines.workspace.environment import loading_libraries
from pipelines.workspace.params import check_declared, load_params

ON_CLUSTER = ("features", "evaluate", "train")


def run_stage(workspace: Workspace, stage: str, name: str = "") -> None:
    params = load_params(workspace)  # in the first stage too, so that a mistake stops `dvc repro` at once
    with loading_libraries():
        module = importlib.import_module(f"pipelines.stages.{stage}")
    if stage == "code":
        module.run(workspace)
        return
    check_declared([name], params.simulation if stage == "simulate" else params.datasets)
    with on_cluster(params.dask.address if stage in ON_CLUSTER else None):
        module.run(workspace, name)
