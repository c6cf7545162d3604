import sys
from types import SimpleNamespace

import pytest

from arbiter.cli.main import main


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Run the command in this process, so that the models load once, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "160")

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["arbiter", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return command
