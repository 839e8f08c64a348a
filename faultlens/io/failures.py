"""Why a file cannot be read."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from faultlens.errors import InputError, refusal
from faultlens.io.limits import PastCeiling
from faultlens.messages import note, placed

NOT_THE_FILES_FAULT = (errno.EIO, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.EAGAIN)

# Whether the file that is being read is a data set's own copy.
is_stored: ContextVar[bool] = ContextVar("is_stored", default=False)


class Abandoned(Exception):
    """Nobody waits for this file any longer."""


@contextmanager
def reading(path: Path, shown: str, may_be_empty: bool = False) -> Iterator[None]:
    """Turns whatever goes wrong with a file into problems that name it as `shown`."""
    with placed(shown):
        try:
            if not path.is_file():
                if path.exists():
                    raise refusal("It is a folder or a device", "Name a file; a manifest can list many")
                raise refusal(
                    "There is no such file", "Check the path, which in a manifest starts from its folder"
                )
            if path.stat().st_size == 0 and not may_be_empty:
                raise refusal("The file is empty", "Export it again")
            yield
        except (InputError, Abandoned, PastCeiling):
            raise
        except PermissionError:
            remedy = "Change its permissions, or close the program that has it open"
            raise refusal("There is no permission to read it", remedy) from None
        except MemoryError:
            raise memory_refusal("this computer has free") from None
        except Exception as error:  # each format's library fails on damage in ways of its own
            if isinstance(error, OSError) and error.errno in NOT_THE_FILES_FAULT:
                remedy = "Check the disk and the temporary folder, and try again"
                raise refusal(f"The system failed while it was read ({error.strerror})", remedy) from None
            detail = (
                " ".join(str(error).replace(str(path), shown or path.name).split())[:200]
                or type(error).__name__
            )
            raise refusal(
                f"It is damaged, cut short, or not what its extension says ({detail})",
                "Export or copy it again",
            ) from error


def doubt(error: InputError) -> None:
    """Refuses a new file. One that a data set already holds stays readable, with a message."""
    if not is_stored.get():
        raise error
    note(f"{error.problems[0].cause}. It is still read, because it is already in the data set.")


def memory_refusal(than: str) -> InputError:
    remedy = "Export only a part. A small file that asks for so much should be exported again"
    return refusal(f"Reading it takes more memory than {than}", remedy)
