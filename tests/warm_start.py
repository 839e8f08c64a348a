"""Starts `faultlens` and `dvc` commands as forks of one process that has the slow libraries loaded.

Each command still has a process of its own, and imports faultlens anew. The `command` fixture sends a line of
JSON for each, and reads back its exit status.
"""

import gc
import json
import os
import sys
from importlib import import_module

# Not Prefect or BentoML, which read their settings when they are imported.
LIBRARIES = """dvc.cli dvc.repo networkx scmrepo.git joblib matplotlib.figure numba pandas pandera.pandas
    pyarrow.parquet scipy.signal scipy.stats shap sklearn.feature_selection sklearn.linear_model"""
ENTRY_POINTS = {"faultlens": "cli.main", "dvc": "dvc.cli"}


def become(words, folder, environment, files):
    for stream, file in enumerate(files):
        os.dup2(os.open(file, os.O_RDWR), stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = words
    sys.exit(import_module(ENTRY_POINTS[words[0]]).main())


if __name__ == "__main__":
    gc.disable()
    for library in LIBRARIES.split():
        import_module(library)
    gc.freeze()
    gc.enable()
    while request := sys.stdin.readline():
        if not (child := os.fork()):
            become(**json.loads(request))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
