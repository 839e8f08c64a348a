"""docs/python.md lists every public name, and each has a docstring with its parameters and its result."""

import doctest
import importlib
import inspect
import pkgutil
import re
from operator import attrgetter
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PAGE = CHECKOUT / "docs" / "python.md"
PUBLIC = [
    (module, name)
    for module, names in re.findall(
        r"^\| `(faultlens[\w.]*)` \|(.*?)\|", PAGE.read_text("utf-8"), re.MULTILINE
    )
    for name in re.findall(r"`(.+?)`", names)
]


def section(docstring, *titles):
    """The text under these numpydoc headings."""
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    return "".join(text for title, text in zip(parts[1::2], parts[2::2], strict=True) if title in titles)


def described(text):
    """The names of the entries that have a description under them."""
    heads = re.findall(r"^(\S[^:\n]*).*\n +\S", text, re.MULTILINE)
    return {name.strip(" *") for head in heads for name in head.split(",")}


def gaps(thing):
    docstring = inspect.cleandoc(thing.__doc__ or "")
    signature = inspect.signature(thing)
    names = {name for name in signature.parameters if name != "self" and not name.startswith("_")}
    if getattr(thing, "_is_protocol", False):  # it has no constructor of its own
        names = set()
    missing = sorted(names - described(section(docstring, "Parameters", "Attributes")))
    has_result = not inspect.isclass(thing) and signature.return_annotation not in (None, "None")
    if has_result and not described(section(docstring, "Returns", "Yields")):
        missing.append("the result")
    return missing if docstring else ["a docstring"]


def test_a_gap_in_a_docstring_is_found():
    def scaled(samples, gain, offset) -> float:
        """Scale samples.

        Parameters
        ----------
        samples : array
            The signal.
        gain : float
        """

    assert gaps(scaled) == ["gain", "offset", "the result"]


def test_the_page_lists_all_that_packages_export_and_all_that_pages_import():
    packages = [each.name for each in pkgutil.iter_modules([CHECKOUT / "faultlens"], "faultlens.")]
    named = {
        (each, name) for each in packages for name in getattr(importlib.import_module(each), "__all__", ())
    }
    for page in PAGE.parent.glob("*.md"):
        for module, names in re.findall(
            r"from (faultlens[\w.]*) import (\w[\w, ]*)", page.read_text("utf-8")
        ):
            named |= {(module, name.strip()) for name in names.split(",")}
    assert named - set(PUBLIC) == set()


@pytest.mark.parametrize(("module", "name"), PUBLIC)
def test_a_public_name_describes_its_parameters_and_its_result(module, name):
    # As `from module import name` does, this also finds a module inside a package.
    thing = attrgetter(name)(__import__(module, fromlist=[name.partition(".")[0]]))
    if inspect.isclass(thing) or inspect.isroutine(thing):
        assert gaps(thing) == []


def test_the_example_of_the_page_runs():
    outcome = doctest.testfile(str(PAGE), module_relative=False)
    assert outcome.attempted and not outcome.failed
