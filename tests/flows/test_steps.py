import errno
import sqlite3
from contextlib import closing

import pytest

from faultlens.errors import InputError
from faultlens.io.failures import reading
from pipelines.history.database import HistoryError

pytestmark = pytest.mark.slow


def failure_of_reading(file, error):
    file.write_text("1")
    with pytest.raises(InputError) as refused, reading(file, file.name):
        raise error
    return refused.value


def test_only_a_failure_that_may_pass_is_tried_again(tmp_path):
    from flows.steps import may_pass

    assert may_pass(HistoryError("database is locked"))
    assert may_pass(failure_of_reading(tmp_path / "a.csv", OSError(errno.EIO, "Input/output error")))
    assert not may_pass(failure_of_reading(tmp_path / "a.csv", ValueError("no numbers")))
    assert not may_pass(KeyError("a mistake in the code"))


def test_prefects_database_has_every_column_that_prefect_uses(trained):
    from prefect.server.database.orm_models import Base

    with closing(sqlite3.connect(trained.prefect / "prefect.db")) as database:
        for table in Base.metadata.tables.values():
            columns = {row[1] for row in database.execute(f'PRAGMA table_info("{table.name}")')}
            assert columns >= {column.name for column in table.columns}
        assert database.execute("SELECT state_type FROM flow_run").fetchall() == [("COMPLETED",)]
