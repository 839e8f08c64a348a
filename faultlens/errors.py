"""The one way in which input is refused."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """What is wrong with an input, where it is, and what to do about it.

    Attributes
    ----------
    cause : str
        What is wrong.
    remedy : str
        What to do. It may be empty.
    file : str or None
        The file, as the user named it.
    row : int or None
        The row, counted as a spreadsheet does.
    field : str or None
        The column, key or option.
    """

    cause: str
    remedy: str = ""
    file: str | None = None
    row: int | None = None
    field: str | None = None

    def __str__(self) -> str:
        row = None if self.row is None else f"row {self.row}"
        place = ", ".join(part for part in (self.file, row, self.field) if part)
        sentences = " ".join(f"{part.rstrip('.')}." for part in (self.cause, self.remedy) if part)
        return f"{place}: {sentences}" if place else sentences


class InputError(ValueError):
    """Input that cannot be used. The command then exits with status 2, and the service answers 4xx.

    Parameters
    ----------
    *problems : Problem
        All that is wrong with the input. The attribute `problems` keeps them.

    Examples
    --------
    >>> print(InputError(Problem("The value is missing", "Give the speed", "route.csv", 3, "rpm")))
    route.csv, row 3, rpm: The value is missing. Give the speed.
    """

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(
    cause: str, remedy: str = "", *, file: object = None, row: int | None = None, field: str | None = None
) -> InputError:
    """An `InputError` with a single problem."""
    return InputError(Problem(cause, remedy, None if file is None else str(file), row, field))
