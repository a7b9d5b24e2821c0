"""weald-abc: model choice or parameter estimation on DIYABC's files, with abcranger's flags."""

import argparse
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from weald import _core
from weald.abc import _reports
from weald.abc._choice import model_choice
from weald.abc._estimate import estimate
from weald.abc._files import read_observed, read_reference_table

ESTIMATION_FLAGS = ("chosenscen", "parameter", "noob")


def _at_least(least: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return read


def _share(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1")


def _groups(text: str) -> dict[int, list[int]]:
    groups = (list(map(_at_least(1), group.split(","))) for group in text.split(";"))
    return dict(enumerate(groups, 1))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="weald-abc", description=__doc__, add_help=False)
    add, count = parser.add_argument, _at_least(0)
    add("--help", action="help", help="show this help")
    add("-h", "--header", default="headerRF.txt", help="default: %(default)s")
    add("-r", "--reftable", default="reftableRF.bin", help="default: %(default)s")
    add("-b", "--statobs", default="statobsRF.txt", help="default: %(default)s")
    add("-o", "--output", help="prefix of the files; default: modelchoice_out or estimparam_out")
    add("-n", "--nref", type=count, default=0, help="use only the first so many simulations")
    add("-m", "--minnodesize", type=count, default=0, help="default: 1 to choose, 5 to estimate")
    add("-t", "--ntree", type=_at_least(1), default=500, help="default: %(default)s")
    add("-j", "--threads", type=count, default=0, help="default: all")
    add("-s", "--seed", type=count, help="default: random")
    add("-c", "--noisecolumns", type=count, default=5, help="default: %(default)s")
    add("--nolinear", action="store_true", help="add no LDA or PLS axes")
    add("--save", action="store_true", help="accepted, but no forest is written")
    add = parser.add_argument_group("model choice").add_argument
    add("-g", "--groups", type=_groups, help="choose between groups of scenarios: '1,2,3;4,5'")
    add("--allpost", action="store_true", help="write every model's probability to .allpost")
    add = parser.add_argument_group("parameter estimation, given the first three").add_argument
    add("--chosenscen", type=_at_least(1), help="the scenario")
    add("--parameter", help="a name, or a/b, a+b, a-b or a*b")
    add("--noob", type=count, help="simulations that test the median and the intervals")
    add("--plsmaxvar", type=_share, help="share that the PLS axes explain; default 0.9, 0: elbow")
    return parser


def _warn(message: object) -> None:
    print(f"weald-abc: warning: {message}", file=sys.stderr)


def _tell_of_idle_flags(given: argparse.Namespace, estimates: bool) -> None:
    idle = {
        "--save has no effect: each tree is dropped once it is used": given.save,
        "--groups has no effect on parameter estimation": estimates and given.groups,
        "--allpost has no effect on parameter estimation": estimates and given.allpost,
        "--plsmaxvar has no effect without PLS axes": (
            given.plsmaxvar is not None and (given.nolinear or not estimates)
        ),
    }
    for message, applies in idle.items():
        if applies:
            _warn(message)


def _analyse(given: argparse.Namespace, estimates: bool) -> dict[str, str]:
    observed = read_observed(given.statobs)
    table = read_reference_table(
        given.header, given.reftable, scenario=given.chosenscen, limit=given.nref or None
    )
    statistics = table.stats.shape[1]
    options: dict[str, Any] = {
        "n_estimators": given.ntree,
        "noise_columns": given.noisecolumns,
        "random_state": given.seed,
        "min_node_size": given.minnodesize or None,
        "n_jobs": given.threads or None,
        "verbose": sys.stderr.isatty(),
    }
    try:
        if not estimates:
            options |= {"lda": not given.nolinear, "all_posteriors": given.allpost}
            choice = model_choice(
                table.stats, table.scenarios, observed, groups=given.groups, **options
            )
            models = len(given.groups) if given.groups else table.n_scenarios
            return _reports.model_choice_files(choice, models, statistics, options)
        options |= {
            "pls": not given.nolinear,
            "oob_rows": given.noob,
            "expressions": given.parameter,
        }
        if given.plsmaxvar is not None:
            options["pls_share"] = given.plsmaxvar
        found = estimate(table.stats, table.parameters, observed, (0.05, 0.95), **options)
        return _reports.estimate_files(found, given.chosenscen, statistics, options)
    except ValueError as error:
        scenario = f"scenario {given.chosenscen} of " if estimates else ""
        raise ValueError(
            f"{error} (stats: {scenario}'{given.reftable}', as '{given.header}' describes it; "
            f"observed: '{given.statobs}')"
        ) from None


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    given = parser.parse_args(arguments)
    absent = [f"--{flag}" for flag in ESTIMATION_FLAGS if getattr(given, flag) is None]
    estimates = len(absent) < len(ESTIMATION_FLAGS)
    if estimates and absent:
        parser.error(f"parameter estimation also needs {' and '.join(absent)}")
    prefix = given.output or ("estimparam_out" if estimates else "modelchoice_out")
    folder = Path(f"{prefix}.settings").parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        parser.error(f"cannot write to the folder '{folder}'")
    _tell_of_idle_flags(given, estimates)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            files = _analyse(given, estimates)
        for warning in caught:
            _warn(warning.message)
        _core.abc.replace_files([(f"{prefix}.{end}", text.encode()) for end, text in files.items()])
    except (OSError, ValueError, MemoryError) as error:
        print(f"weald-abc: error: {str(error) or 'out of memory'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    sys.stdout.buffer.write((files["predictions"] + files.get("oobstats", "")).encode())
    return 0
