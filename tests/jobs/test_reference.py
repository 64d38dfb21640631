import runpy
import shlex
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from vaulttools.cli import memory

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "generate_reference.py"))


def test_the_reference_has_not_drifted():
    result = CliRunner().invoke(SCRIPT["main"], ["--check"])
    assert result.exit_code == 0, result.output or result.exception


def test_drift_is_noticed(tmp_path):
    CliRunner().invoke(SCRIPT["main"], ["--folder", str(tmp_path)])
    page = tmp_path / "settings.md"
    page.write_text(page.read_text(encoding="utf-8").replace("`25`", "`24`"), encoding="utf-8")

    result = CliRunner().invoke(SCRIPT["main"], ["--check", "--folder", str(tmp_path)])

    assert result.exit_code == 1
    assert [Path(line.partition(" is stale")[0]) for line in result.output.splitlines()] == [page]


@pytest.mark.parametrize("top", memory.list_commands(click.Context(memory)))
def test_each_command_has_help_and_an_example_with_real_options(top):
    for name, command in SCRIPT["commands"]([top]).items():
        example = SCRIPT["example_of"](command)
        assert command.help
        assert name in example

        words = shlex.split(example.partition(name)[2].removesuffix(')"'))
        options = {option for param in command.params for option in (*param.opts, *param.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options
