"""The real book, as far as it can be checked without a rerun."""

import re
import shlex
from pathlib import Path

import nbformat
import pytest

from moel_core.companion.claims import records_in
from moel_core.companion.cli import _parser
from moel_core.companion.edition import check_published
from moel_core.companion.layout import Book
from moel_core.companion.notebooks import prepare

BOOK = Book(Path(__file__).parents[2])
chapters = pytest.mark.parametrize("chapter", BOOK.chapters())


@chapters
def test_the_published_copy_is_its_source_executed(chapter):
    check_published(BOOK, chapter)
    assert f"book/chapters/{chapter}\n" in (BOOK.root / "_toc.yml").read_text("utf-8")


@chapters
@pytest.mark.parametrize("profile", ["quick", "full"])
def test_other_profiles_say_that_they_are_not_the_published_edition(chapter, profile):
    assert "not the published edition" in prepare(BOOK, chapter, profile).cells[1].source


@chapters
def test_the_commands_to_try_name_real_parameters(chapter):
    commands = re.findall(r"^# moel (run .*)", BOOK.source(chapter).read_text("utf-8"), re.M)
    assert len(commands) >= 2
    for command in commands:
        arguments = _parser().parse_args(shlex.split(command))
        prepare(BOOK, arguments.chapter, arguments.profile, dict(arguments.parameter))


def test_claims_have_distinct_ids():
    notebooks = [nbformat.read(BOOK.published(chapter), 4) for chapter in BOOK.chapters()]
    outputs = [out for book in notebooks for cell in book.cells for out in cell.get("outputs", [])]
    ids = [record["id"] for record in records_in(outputs)]
    assert len(set(ids)) == len(ids) > 0
