"""Times `diagnose_vibration` of predictive-maintenance-mcp. It has its own interpreter, and starts no server.

Each line of the input has a .npy file, its rate, its speed, and whether the bearing is given.
The answer is a line with the seconds.
"""

import json
import logging
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

# The package on PyPI lacks its catalogue, and would skip the bearing. This is the Paderborn rig's.
BEARING = {"designation": "6203", "num_balls": 8, "ball_diameter_mm": 6.75, "pitch_diameter_mm": 29.05}


def main(project: Path) -> None:
    catalogue = project / "resources" / "bearing_catalogs" / "common_bearings_catalog.json"
    catalogue.parent.mkdir(parents=True)
    catalogue.write_text(json.dumps({"bearings": {"6203": BEARING | {"source": "the data set"}}}))
    os.environ["PDM_PROJECT_DIR"] = str(project)
    from predictive_maintenance_mcp.decision_support.diagnosis_pipeline import diagnose_vibration

    logging.disable(logging.WARNING)
    for line in sys.stdin:
        path, rate_hz, rpm, has_bearing = json.loads(line)
        samples = np.load(path)
        start = time.perf_counter()
        result = diagnose_vibration(
            samples, rate_hz, rpm, bearing_id="6203" if has_bearing else None, signal_unit="g"
        )
        seconds = time.perf_counter() - start
        assert (
            bool(result["bearing_faults"]) == has_bearing and result["iso_severity"]["status"] == "assessed"
        )
        print(seconds, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
