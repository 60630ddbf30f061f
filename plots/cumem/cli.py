"""The `cumem` command: finds the modules of `cumem.commands` and turns errors into exit codes."""

import argparse
import importlib
import io
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence

from cumem import __version__, commands
from cumem.commands._outputs import protect_inputs
from cumem.errors import CumemError, ExitCode
from cumem.text.console import note, say


class _StoreLast(argparse.Action):
    """As argparse's own, but a value is not dropped in silence."""

    def __call__(
        self,
        _parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault("given_options", set())
        if self.dest in given and getattr(namespace, self.dest) != values:
            note(f"{option_string} is given again; its last value is used")
        given.add(self.dest)
        setattr(namespace, self.dest, values)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cumem", description="Work with the results of cumem_bench.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"cumem {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name.startswith("_"):
            continue
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        description = module.__doc__ or found.name
        command = subparsers.add_parser(
            found.name,
            help=description.splitlines()[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.register("action", None, _StoreLast)
        module.configure(command)
        command.set_defaults(run_command=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # cron's locale may be ASCII
    try:
        args = build_parser().parse_args(argv)
        protect_inputs(args)
        return int(args.run_command(args))
    except CumemError as error:
        say(f"error: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        say("interrupted")
        return 128 + signal.SIGINT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        return ExitCode.BROKEN
    except Exception as error:
        # Python's own exit status for a crash is 1, which callers would read as a regression.
        if os.environ.get("CUMEM_TRACEBACK"):
            raise
        say(f"internal error: {error!r} (set CUMEM_TRACEBACK=1 to see where)")
        return ExitCode.BROKEN
