import importlib
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = {"arbiter": "arbiter", "integrations": "", "policies": "arbiter_policies"}


def test_the_wheel_holds_every_source_file_under_arbiter_names(tmp_path):
    expected = set()
    for folder, package in SOURCES.items():
        copy = shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
        files = filter(Path.is_file, copy.rglob("*"))
        expected |= {(package / file.relative_to(copy)).as_posix() for file in files}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        names = set(wheel.namelist())
    assert expected <= names
    assert all(name.startswith("arbiter") for name in names)


@pytest.mark.parametrize("library", ["langchain", "openai", "pydantic_ai", "ray", "whisper"])
def test_an_adapter_without_its_library_names_the_extra(library, monkeypatch):
    for name in [*sys.modules, library]:
        if name.partition(".")[0] == f"arbiter_{library}":
            monkeypatch.delitem(sys.modules, name)
        elif name.partition(".")[0] == library:
            monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModuleNotFoundError, match=rf"arbiter-guard\[{library.replace('_', '-')}]"):
        importlib.import_module(f"arbiter_{library}")
