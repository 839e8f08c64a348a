"""The files in build/NAME through which the stages hand on their results."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.workspace.atomic import write_atomically

# A run with nothing to do reads these files, and should not wait for SciPy or pandera.
if TYPE_CHECKING:
    import pandas as pd

    from faultlens.features import FeatureRecipe

CONTENTS, RECIPE, FEATURES = "contents.json", "recipe.json", "features.parquet"
EVALUATION, MODEL = "evaluation.json", "model.json"


@dataclass(frozen=True)
class Outputs:
    folder: Path

    def content(self, file: str) -> bytes:
        return (self.folder / file).read_bytes()

    def read(self, file: str) -> Any:
        return json.loads(self.content(file))

    def write(self, file: str, content: Any) -> None:
        write_atomically(self.folder / file, json.dumps(content).encode())

    def recipe(self) -> "FeatureRecipe | None":
        """None for a data set that came as a feature table."""
        if not (stored := self.read(RECIPE)):
            return None
        from faultlens.features import FeatureRecipe

        return FeatureRecipe.from_dict(stored)

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        from schemas.feature_table import validate_feature_table

        return validate_feature_table(pd.read_parquet(self.folder / FEATURES), str(self.folder / FEATURES))
