"""A manifest's recordings join the history. A row that it knows is not read again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from faultlens.errors import InputError
from faultlens.io.limits import MB
from faultlens.messages import collected_notes, note, placed
from faultlens.names import asset_key
from faultlens.parallel import parallel_results
from faultlens.plant import Plant
from pipelines.history import descriptions, readings
from pipelines.history.contents import short_hash
from pipelines.history.database import Database, History
from pipelines.history.intake import Arrival, Intake, arrive, manifest_row, store
from pipelines.history.readings import Stored
from pipelines.history.upkeep import READINGS_PER_TASK, TASKS_AT_ONCE, catch_up, pieces
from pipelines.history.writing import Change, changing
from pipelines.registry import Registry
from pipelines.tables.entry import Entry
from pipelines.workspace.cluster import on_cluster

# Signals wait in memory until they are stored.
BYTES_PER_TASK = 50 * MB


@dataclass(frozen=True)
class Listed:
    """A manifest's recording, with what tells it from others and what shows that it has changed."""

    place: int
    entry: Entry
    key: str
    names: str
    fields: str
    files: str | None
    size: int

    @classmethod
    def of(cls, place: int, entry: Entry) -> "Listed":
        """Hashing the contents would read years of recordings every hour. No write keeps a file's ctime."""
        names = short_hash((each.name, each.fields.channel) for each in entry.channels)
        point = entry.channels[0].fields.point
        key = short_hash(
            [asset_key(entry.asset or ""), asset_key(point or ""), entry.time, names, entry.recording]
        )
        fields, files, size = short_hash(each.fields.stated() for each in entry.channels), None, 0
        with suppress(OSError):
            found = [each.path.stat() for each in entry.channels]
            files = short_hash((each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in found)
            size = sum(each.st_size for each in found)
        return cls(place, entry, key, names, fields, files, size)


def add_recordings(
    history: History,
    entries: Sequence[Entry],
    manifest: Path | None,
    plant: Plant,
    keeps_signals: bool = True,
    dask_address: str | None = None,
) -> Intake:
    """Every entry names its asset. Without times, their order counts."""
    descriptions.follow(history, plant)
    with history.transaction() as database:
        entries = [
            replace(each, plant=descriptions.plant_for(database, each.asset, plant)) for each in entries
        ]
        listed = [Listed.of(place, entry) for place, entry in enumerate(entries)]
        rows = {each.key: manifest_row(database, each.key) if manifest else None for each in listed}

    intake, unread, restated = Intake(), list[Listed](), list[Listed]()
    for each in listed:
        if (row := rows[each.key]) is None or each.files not in (None, row["files"]):
            unread.append(each)
            continue
        intake.outcomes[each.place] = row["reading"]
        if each.fields != row["fields"] and row["reading"]:
            (unread if each.files else restated).append(each)
    writer = _ManifestWriter(str(manifest.resolve()) if manifest else None, set(rows), intake)

    unread.sort(
        key=lambda each: (asset_key(each.entry.asset or ""), each.entry.point or "", str(each.entry.time))
    )
    tasks = list(_tasks(unread))
    with on_cluster(dask_address if len(tasks) > 1 else None):
        for wave in pieces(tasks, TASKS_AT_ONCE):
            # One task is stored and assessed here while the workers measure the next ones.
            arrived = parallel_results(partial(_read, history.registry, keeps_signals), wave)
            for task, (arrivals, notes) in zip(wave, arrived, strict=True):
                for message in notes:
                    note(message)
                with changing(history) as change:
                    for each, arrival in zip(task, arrivals, strict=True):
                        writer.write(change, each, arrival)
    if restated or any(
        each.reset and isinstance(intake.outcomes[at], InputError) for at, each in enumerate(entries)
    ):
        with changing(history) as change:
            for each in restated:
                writer.restate(change, each)
            _pass_resets_on(change, entries, intake)
    catch_up(history, plant)
    return intake


def _tasks(listed: Sequence[Listed]) -> Iterator[list[Listed]]:
    task: list[Listed] = []
    for each in listed:
        task.append(each)
        if len(task) == READINGS_PER_TASK or sum(one.size for one in task) > BYTES_PER_TASK:
            yield task
            task = []
    if task:
        yield task


def _read(
    registry: Registry, keeps_signals: bool, task: Sequence[Listed]
) -> tuple[list[Arrival | InputError], list[str]]:
    """Also gives the notes for the user, who does not see what a worker on another computer prints."""
    arrivals: list[Arrival | InputError] = []
    with collected_notes() as notes:
        for each in task:
            entry, number = each.entry, 0 if each.entry.time else each.place + 1
            try:
                with placed(entry.source):
                    arrival = arrive(entry.sampled(), entry.source, entry.plant, registry, number)
                arrivals.append(arrival if keeps_signals else replace(arrival, packed=None))
            except InputError as error:
                arrivals.append(error)
    return arrivals, notes


@dataclass(frozen=True)
class _ManifestWriter:
    """`keys` are those of all rows that the manifest has now."""

    manifest: str | None
    keys: set[str]
    intake: Intake

    def write(self, change: Change, listed: Listed, arrival: Arrival | InputError) -> None:
        if isinstance(arrival, InputError):
            self.intake.outcomes[listed.place] = arrival
            return
        row, digest = manifest_row(change.database, listed.key), arrival.reading.digest
        if row and not row["reading"] and row["digest"] == digest:  # a person has removed it
            self.intake.outcomes[listed.place] = None
            return self._remember(change.database, listed, None, listed.files, digest)
        reading_id, is_new = store(change, arrival, self._replaced(change.database, listed, arrival))
        self.intake.count(listed.place, reading_id, is_new)
        self._remember(change.database, listed, reading_id, listed.files, digest)

    def restate(self, change: Change, listed: Listed) -> None:
        """The row was edited after its files were archived."""
        row = manifest_row(change.database, listed.key)
        known = row and readings.by_ids(change.database, [row["reading"]]).get(row["reading"])
        if not row or not known:
            return
        stated = [each.fields.changed(reset=listed.entry.reset) for each in listed.entry.channels]
        sent = known.reading.sent_again(known.reading.changed(rows=tuple(stated)), is_whole=False)
        if known.has_signal or sent.measured_with == known.reading.measured_with:
            change.update(sent, listed.entry.plant, known.reading)
            self._remember(change.database, listed, known.id, row["files"], row["digest"])
        else:
            note(
                f"{listed.entry.source}: the row has changed, but its signal is gone. The change is ignored."
            )

    def _replaced(self, database: Database, listed: Listed, arrival: Arrival) -> Stored | None:
        """The reading of this row, also if its asset, point or time has been corrected in the manifest."""
        if not self.manifest:
            return None
        if row := manifest_row(database, listed.key):
            if row["reading"] and row["digest"] != arrival.reading.digest:
                # Instruments reuse their file names, and the date in the row may be last month's.
                note(
                    f"{listed.entry.source}: the file has changed, but not its time. Both are kept. "
                    f"If the earlier one is wrong, use `faultlens history remove {row['reading']}`."
                )
                return None
            return readings.by_ids(database, [row["reading"]]).get(row["reading"])
        # The search starts from the digest, because a file's name may have come back on every route.
        query = """SELECT m.key, r.id FROM readings r
            CROSS JOIN manifest_rows m INDEXED BY manifest_rows_by_reading ON r.id = m.reading
            WHERE m.manifest = ? AND m.names = ? AND r.digest = ? ORDER BY m.rowid"""
        for key, reading_id in database.execute(
            query, (self.manifest, listed.names, arrival.reading.digest)
        ).fetchall():
            # A machine at rest gives the same flat signal month after month.
            if key not in self.keys and not arrival.examined.observation.standstill:
                database.execute("DELETE FROM manifest_rows WHERE key = ?", [key])
                known = readings.find(database, reading_id)
                was = f"{known.asset} at {known.reading.stamp}"
                note(f"{listed.entry.source}: this is the recording of {was}. It now follows its new row.")
                return known
        return None

    def _remember(
        self, database: Database, listed: Listed, reading_id: str | None, files: str | None, digest: str
    ) -> None:
        if self.manifest:
            row = listed.key, self.manifest, listed.names, listed.fields, files or "", digest, reading_id
            database.execute("INSERT OR REPLACE INTO manifest_rows VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _pass_resets_on(change: Change, entries: Sequence[Entry], intake: Intake) -> None:
    """A repair counts also if the file that it is noted on cannot be read."""
    due = set()
    for place, entry in sorted(enumerate(entries), key=lambda each: str(each[1].time)):
        outcome, point = intake.outcomes[place], (entry.asset, entry.point)
        if isinstance(outcome, InputError) and entry.reset:
            due.add(point)
        elif isinstance(outcome, str) and point in due:
            due.remove(point)
            reading = readings.find(change.database, outcome).reading
            if not reading.fields.reset:
                marked = reading.corrected(reset=True)
                change.update(marked, entry.plant, reading)
