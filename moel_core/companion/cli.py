"""The `moel` command line."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from .layout import Book, BookError

_PROFILES = ("quick", "published", "full")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        from . import commands  # slow, and needs the book's tools
    except ModuleNotFoundError as error:
        print(f"moel: {error.name} is missing; install the library's [book] extra", file=sys.stderr)
        return 1
    try:
        getattr(commands, arguments.action)(Book.find(), arguments)
    except (BookError, OSError) as error:
        print(f"moel: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("moel: interrupted", file=sys.stderr)
        return 130
    return 0


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="moel", description="Rerun, render and check the book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: str, summary: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        return subparser

    run = command("run", "run", "rerun one chapter, and render the book with it")
    run.add_argument("chapter", metavar="CHAPTER")
    run.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter; write a list as a,b,c",
    )
    run.add_argument("--out", type=Path, metavar="DIR", help="default: _build/runs/CHAPTER")
    book = command("book", "rerun_book", "rerun every chapter, and render into _build/PROFILE/html")
    for rerun in (run, book):
        rerun.add_argument("--profile", choices=_PROFILES, default="quick", help="default: quick")

    command("html", "html", "render the published edition into _build/html, without running it")
    publish = command("publish", "publish", "rerun chapters, and replace their published copies")
    verify = command("verify", "verify", "rerun published chapters, and compare")
    for check in (publish, verify):
        check.add_argument("chapters", nargs="*", metavar="CHAPTER", help="default: all")
    return parser
