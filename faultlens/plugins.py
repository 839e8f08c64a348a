"""Your own feature families and rankers, from a Python file."""

import hashlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from faultlens.errors import refusal

__all__ = ["Family", "use_plugins"]


@dataclass(frozen=True)
class Family:
    """Features of your own, which are computed together from the windows of one channel.

    Attributes
    ----------
    compute
        Gets the windows, and returns a dictionary: for each feature, one number per window. The windows have
        `samples` (a row per window) and `rate_hz`, and also `rpm`, `bearing` and `supply_hz`.
    features
        The name of each feature, and one sentence that tells an engineer what it means.
    kinds
        The kinds of channel that it reads: `vibration`, `current` or `speed`.
    needs
        Which of `rpm`, `bearing` and `supply_hz` it needs. Without them, the family is left out.
    follows_gain
        Whether the values change when the signal is multiplied by a constant. Such features rarely hold on
        another machine, so the search takes them only if they are clearly better.
    kinematic
        Whether they are read at frequencies that the machine's geometry gives. The search prefers these.
    """

    compute: Callable[[Any], Mapping[str, Any]]
    features: Mapping[str, str]
    kinds: tuple[str, ...] = ("vibration", "current")
    needs: tuple[str, ...] = ()
    follows_gain: bool = True
    kinematic: bool = False


@dataclass(frozen=True)
class Plugin:
    """One state of a file. A model names the state that it learned from, so later edits do not reach it."""

    file: str
    source: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()[:12]

    @cached_property
    def _tables(self) -> tuple[dict[str, Family], dict[str, Callable[..., Any]]]:
        names: dict[str, Any] = {"__name__": Path(self.file).stem}
        with self.running():
            exec(compile(self.source, self.file, "exec"), names)
            families, rankers = dict(names.get("FAMILIES", {})), dict(names.get("RANKERS", {}))
        if not families and not rankers:
            raise refusal("This plugin adds nothing", "Define FAMILIES or RANKERS in it", file=self.file)
        for name, family in families.items():
            if not isinstance(family, Family) or not isinstance(family.features, dict) or not family.features:
                remedy = "Give `Family(compute, {name: meaning})`, from faultlens.plugins"
                raise refusal("This is not a family with features", remedy, file=self.file, field=name)
        return families, rankers

    @property
    def families(self) -> dict[str, Family]:
        return self._tables[0]

    @property
    def rankers(self) -> dict[str, Callable[..., Any]]:
        return self._tables[1]

    @contextmanager
    def running(self) -> Iterator[None]:
        """A mistake in a user's code is bad input, and is reported with its line."""
        try:
            yield
        except Exception as error:
            own = [
                each.lineno
                for each in traceback.extract_tb(error.__traceback__)
                if each.filename == self.file
            ]
            line = f" in line {own[-1]}" if own else ""
            cause = f"This plugin failed{line}, with {type(error).__name__}: {error}"
            raise refusal(cause, "Mend it, and try again", file=self.file) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return remember, (self.file, self.source)


# Every state that this process has met, by its digest, and those that new training uses.
KNOWN: dict[str, Plugin] = {}
IN_USE: list[Plugin] = []


def use_plugins(files: Iterable[str | Path]) -> None:
    """Makes the families and rankers of these files known, in place of those of earlier calls.

    A workspace does this for you, with the `plugins` of params.yaml. Settings that you make afterwards
    include the new families and rankers, unless you give lists of your own.

    Parameters
    ----------
    files
        Python files that define `FAMILIES`, a dictionary of `Family`, or `RANKERS`, one of functions.
        A ranker gets standardised rows and their classes. It returns a score for each column, higher for
        better ones, as scikit-learn's `f_classif` does.
    """
    plugins = []
    for file in map(Path, files):
        try:
            plugins.append(remember(file.name, file.read_text(encoding="utf-8-sig")))
        except (OSError, UnicodeError):
            remedy = (
                "Save it there as UTF-8 text. For an installed package, write a file that imports from it"
            )
            raise refusal("This plugin cannot be read", remedy, file=file) from None
    IN_USE[:] = plugins


@contextmanager
def using(plugins: list[Plugin]) -> Iterator[None]:
    before, IN_USE[:] = list(IN_USE), plugins
    try:
        yield
    finally:
        IN_USE[:] = before


def remember(file: str, source: str) -> Plugin:
    """Its code runs only when one of its families or rankers is asked for."""
    plugin = Plugin(file, source)
    return KNOWN.setdefault(plugin.digest, plugin)


def added(table: str, built_in: Iterable[str] = ()) -> dict[str, Plugin]:
    """The plugin in use behind each name of `families` or of `rankers`."""
    found: dict[str, Plugin] = {}
    for plugin in IN_USE:
        for name in getattr(plugin, table):
            if name in found or name in built_in:
                raise refusal(f"The name {name!r} is taken", "Choose another", file=plugin.file)
            found[name] = plugin
    return found


def with_plugins(work: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`work` for another process or machine, which need not have the files."""
    return partial(_work_with, list(KNOWN.values()), list(IN_USE), work) if KNOWN else work


def _work_with(_known: list[Plugin], in_use: list[Plugin], work: Callable[[Any], Any], item: Any) -> Any:
    IN_USE[:] = in_use  # unpickling has remembered them all
    return work(item)
