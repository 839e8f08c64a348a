"""Where the header and the data are in rows of cells, and what separates the cells of a text file."""

import csv
import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from faultlens.errors import refusal
from faultlens.io.numbers import MISSING, is_number
from faultlens.names import plain_name, tidy
from faultlens.units import known_unit

HEAD_ROWS = 400
MOST_ROWS_ABOVE = 100
HEAD_CHARACTERS = 4_000_000
LINE_CHARACTERS = 130_000  # the csv module takes no longer cell
# This many rows, at the end of the first ones, are taken as typical of the data.
TYPICAL_ROWS = 20
NO_NUMBER = re.compile(r"#[A-Z/0]+[!?]|#?n/a|-?nan|na|null", re.IGNORECASE)
MARKED_NUMBER = re.compile(r"([a-z.]{2,13} |[~<>(])?-?\d+[.,]\d+[-)*?]?")
# A line, which goes on past a line break inside a quoted cell.
ROW = re.compile(r'(?:(?<![^\n,;\t|])"(?:[^"]|""){0,1000}"(?![^\n,;\t|])|[^"\n]+|")*+\n?')
SPACES = " "
SEPARATORS = ("\t", ";", ",", "|", SPACES)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    """`start` is the index of the first row of data. Without a header, `names` is empty."""

    start: int
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()


@dataclass(frozen=True)
class Head:
    """The first rows of a text. `lengths` are in characters, since a quoted cell may span lines."""

    separator: str
    rows: list[list[str]]
    lengths: list[int]


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))  # UTF-8, UTF-16 or UTF-32
    return path.open(encoding=encoding, errors="replace")


def read_head(file: TextIO, keywords: Collection[str] = ()) -> Head:
    text = file.read(HEAD_CHARACTERS)
    if text.count("\0") > len(text) / 10:
        raise refusal("It is not text", "Save it as CSV UTF-8, or give it the extension of its format")
    whole = [row[0] for row in islice(ROW.finditer(text), HEAD_ROWS) if row[0]]
    if len(whole) > 1 and sum(map(len, whole)) == HEAD_CHARACTERS:
        whole.pop()
    lines = [line.removesuffix("\n")[:LINE_CHARACTERS] for line in whole]
    separator = _separator(lines, keywords)
    return Head(separator, [split_line(line, separator) for line in lines], list(map(len, whole)))


def split_line(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return re.split(r"(?<!^#)\s+(?![(\[])", line.strip())
    # With another separator than the file's, a quoted line break would end the row.
    cells = csv.reader([line.replace("\n", " ")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(cells)]


def _separator(lines: list[str], keywords: Collection[str]) -> str:
    """The one that leaves most text in cells that are numbers or expected names."""
    lines = [line for line in lines if line.strip()]
    if _is_one_column_of_decimal_commas(lines):
        return ";"
    sample = lines[:TYPICAL_ROWS] + lines[TYPICAL_ROWS:][-TYPICAL_ROWS:]

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for line in sample if len(row := split_line(line, separator)) > 1]
        if separator == SPACES and not any(map(_is_numbers_between_spaces, lines[-2:])):
            return 0, 0
        cells = [cell for row in rows for cell in row]
        return sum(len(cell) for cell in cells if is_number(cell) or plain_name(cell) in keywords), len(rows)

    best = max(SEPARATORS, key=merit)
    return best if any(merit(best)) else ","


def _is_numbers_between_spaces(line: str) -> bool:
    words = [word for word in line.split() if not is_number(word)]
    return len(line.split()) - len(words) > max(1, len(words)) and not re.search("[,;|]", "".join(words))


def _is_one_column_of_decimal_commas(lines: list[str]) -> bool:
    """Two columns of whole numbers would hold neither -0 nor 012."""
    numbers = [line.strip() for line in lines if re.match(r"\s*[-+]?\d", line)]
    return all(re.fullmatch(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?", line) for line in numbers[-100:]) and any(
        re.search(r"^-0,|,0\d", line) for line in numbers
    )


def find_layout(rows: Rows, keywords: Collection[str] = ()) -> Layout:
    """The header is the row with most `keywords`, or else the text just above the first row of numbers."""
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise refusal("It holds no data", "Export it again")
    numeric = numeric_columns(rows)
    header = _header_with_keywords(rows, keywords, numeric)
    if header is not None:
        below = next((index for index in filled if index > header), len(rows))
        if below < len(rows) and _is_units(rows[below]):
            return Layout(below + 1, _names(rows[header]), tuple(rows[below]))
        return Layout(header + 1, _names(rows[header]))
    if not numeric:
        return Layout(filled[0] + 1, _names(rows[filled[0]]))

    start = _first_data_row(rows, numeric, 0)
    for index in range(start, min(len(rows) // 2, MOST_ROWS_ABOVE)):
        if index > start and _heads_new_block(rows, index, numeric):
            start = _first_data_row(rows, numeric, index)
    if _is_numbering(rows[start]):
        return Layout(
            start + 1,
            tuple(
                f"column {place + 1}" if is_number(cell) else cell for place, cell in enumerate(rows[start])
            ),
        )
    above = (rows[index] for index in reversed(filled) if index < start)
    last, before = [*islice(above, 2), (), ()][:2]
    if _is_units(last) and _is_heading(before, numeric):
        return Layout(start, _names(before), tuple(last))
    return Layout(start, _names(last) if _is_heading(last, numeric) else ())


def numeric_columns(rows: Rows) -> list[int]:
    """The places at which the data has numbers."""
    filled = [row for row in rows if any(row)]
    typical = filled[len(filled) // 2 :][-TYPICAL_ROWS:]
    counts = Counter(place for row in typical for place, cell in enumerate(row) if is_number(cell))
    return sorted(place for place, count in counts.items() if count >= len(typical) / 2)


def _header_with_keywords(rows: Rows, keywords: Collection[str], numeric: list[int]) -> int | None:
    def merit(index: int) -> tuple[int, int]:
        width = sum(map(bool, rows[index]))
        places = [
            place
            for place, cell in enumerate(rows[index])
            if not is_number(cell) and plain_name(cell) in keywords
        ]
        # `File, run7.csv` above a signal is a remark: a header covers the data and has text under `file`.
        is_remark = width < len(numeric) - 1 or (width <= 2 and set(places) <= set(numeric))
        return (0, 0) if is_remark else (len(places), width)

    best = max(range(min(len(rows), MOST_ROWS_ABOVE)), key=merit)
    return best if merit(best)[0] else None


def sheets_with_most_numbers(heads: Mapping[str, Rows]) -> list[str]:
    """Leaves out a workbook's sheets of notes and settings, if another is full of numbers."""
    counts = {title: sum(any(map(is_number, row)) for row in rows) for title, rows in heads.items()}
    return [
        title for title, count in counts.items() if count > min(MOST_ROWS_ABOVE, max(counts.values()) / 2)
    ]


def is_data(row: Sequence[str], numeric: list[int]) -> bool:
    """A row with a missing or spoilt number is data too, so that it is reported and not skipped."""
    cells = [row[place] for place in numeric if place < len(row)]
    others = [cell for cell in cells if not is_number(cell)]
    numbers = len(cells) - len(others)
    if len(cells) < len(numeric) or re.search(r"[:=]$", "".join(row[: numeric[0]])):
        return False
    if numbers > 2 * len(others) or (numbers and all(map(_is_spoilt_number, others))):
        return True
    return all(NO_NUMBER.fullmatch(cell) or MARKED_NUMBER.fullmatch(cell) for cell in cells)


def _first_data_row(rows: Rows, numeric: list[int], start: int) -> int:
    for index in range(start, len(rows)):
        if is_data(rows[index], numeric):
            return index
    raise refusal("It has no complete row of numbers", "Export it with the same columns in every row")


def _heads_new_block(rows: Rows, index: int, numeric: list[int]) -> bool:
    """Whether the row is the samples' header, below a list of events, and not a repeat or a stray word."""
    row = rows[index]
    if not _is_heading(row, numeric) or is_data(row, numeric) or row in rows[:index]:
        return False
    return len({row[place] for place in numeric}) > 1 or not all(map(any, rows[max(0, index - 3) : index]))


def _is_spoilt_number(cell: str) -> bool:
    return cell.lower() in MISSING or bool(NO_NUMBER.fullmatch(cell) or re.search(r"\d[.,]\d| \d+$", cell))


def _is_heading(row: Sequence[str], numeric: list[int]) -> bool:
    named = [row[place] for place in numeric if place < len(row) and row[place]]
    covers = len(row) > numeric[-1] and len(named) >= max(1, len(numeric) - 1)
    return covers and not any(map(is_number, named))


def _is_units(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell not in ("", "-")]
    units = [
        cell for cell in cells if known_unit(cell) or re.fullmatch(r"[(\[].*[)\]]|%|°C|kW|hp|[Uu]nits?", cell)
    ]
    mostly = len(units) > max(1, len(cells) / 2) and not any(map(is_number, cells))
    return any(row) and (mostly or units == cells)


def _is_numbering(row: Sequence[str]) -> bool:
    """A header that numbers its columns: `0,1,2` or `,0,1` from pandas, or `time,1,2,3`."""
    is_headed = not is_number(row[0])
    cells = list(row[is_headed:])
    counts = any(
        cells == [str(first + place) for place in range(len(cells))] for first in range(1 + is_headed)
    )
    return counts and (len(cells) > 2 or (row[0] == "" and cells[:1] == ["0"]))


def _names(row: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        tidy(re.sub(r"^[#%]\s*(?=\S)", "", cell) if place == 0 else cell) for place, cell in enumerate(row)
    )
