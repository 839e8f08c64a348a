"""A data set on disk. Its manifest or table is replaced in one step, so a kill leaves the old or the new."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from faultlens.errors import refusal
from faultlens.io.failures import reading
from pipelines.datasets.writing import FILES, MANIFEST, STORED_NAME, write_manifest
from pipelines.tables.inputs import Content, read_recordings
from pipelines.tables.options import InputOptions
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.formats import check_format

FORMAT = 1
TABLE = "table.parquet"
RECORD = "dataset.json"


class Source(BaseModel):
    """`path` starts from the workspace if the source is inside it. `sha256` is of its last reading."""

    path: str
    sha256: str
    options: InputOptions
    plant: str | None = None  # a plant.yaml other than the workspace's own
    labels: str | None = None  # the file of its labels
    marks: str | None = None  # a hash of each row at its last reading, with spaces between them


class Record(BaseModel):
    format: int = FORMAT
    credit: str = ""
    sources: list[Source] = []
    dropped: list[str] = []


@dataclass(frozen=True)
class DatasetFolder:
    path: Path

    @property
    def has_content(self) -> bool:
        return (self.path / MANIFEST).exists() or (self.path / TABLE).exists()

    @property
    def is_whole(self) -> bool:
        if not (self.path / MANIFEST).exists():
            return self.has_content
        with (self.path / MANIFEST).open(encoding="utf-8", errors="replace", newline="") as manifest:
            return all((self.path / row.get("file", "")).exists() for row in csv.DictReader(manifest))

    @property
    def is_foreign(self) -> bool:
        """Whether it holds files that faultlens did not write. faultlens always writes its record first."""
        if not self.path.exists() or (self.path / RECORD).exists():
            return False
        return not self.path.is_dir() or any(file.suffix != ".draft" for file in self.path.iterdir())

    def record(self) -> Record:
        file = self.path / RECORD
        if not file.exists():
            return Record()
        try:
            record = Record.model_validate_json(file.read_bytes())
        except ValidationError:
            raise refusal("It is damaged", "Restore it with `dvc checkout --force`", file=file) from None
        check_format(record.format, FORMAT, file)
        return record

    def write_record(self, record: Record) -> None:
        write_atomically(self.path / RECORD, record.model_dump_json(indent=2, exclude_none=True).encode())

    def content(self) -> Content:
        if (self.path / MANIFEST).exists():
            return [entry.as_stored() for entry in read_recordings(self.path / MANIFEST)]
        with reading(self.path / TABLE, str(self.path / TABLE)):
            return pd.read_parquet(self.path / TABLE)

    def write_content(self, content: Content) -> None:
        if isinstance(content, pd.DataFrame):
            table = io.BytesIO()
            content.to_parquet(table, index=False)
            write_atomically(self.path / TABLE, table.getvalue())
            (self.path / MANIFEST).unlink(missing_ok=True)
            self._sweep(set())
        else:
            write_manifest(self.path, content)
            (self.path / TABLE).unlink(missing_ok=True)
            self._sweep({channel.path.name for entry in content for channel in entry.channels})

    def clear(self) -> None:
        """Deletes what we wrote, the record last, and leaves any other file."""
        for name in (TABLE, MANIFEST):
            (self.path / name).unlink(missing_ok=True)
        self._sweep(set())
        (self.path / RECORD).unlink(missing_ok=True)
        if self.path.exists() and not any(self.path.iterdir()):
            self.path.rmdir()

    def _sweep(self, in_use: set[str]) -> None:
        """Deletes copies that the manifest no longer lists, and what a killed command left."""
        files = self.path / FILES
        unused = [
            file for file in files.glob("*") if STORED_NAME.fullmatch(file.name) and file.name not in in_use
        ]
        for file in (*unused, *self.path.rglob(".*.draft")):
            file.unlink()
        if files.exists() and not any(files.iterdir()):
            files.rmdir()
