"""The code and policies in the manual run as written."""

import re
from pathlib import Path

import pytest

from arbiter import load_policy
from arbiter.policy.self_test import run_tests

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, names := {})
    assert "assert " in code or names["decision"].outcome == "media_wins"


@pytest.mark.parametrize("text", blocks("yaml"))
def test_policy(text, tmp_path):
    (tmp_path / "policy.yaml").write_text(text)
    results = run_tests(load_policy(tmp_path / "policy.yaml"))
    assert results
    assert not any(result.differences for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, section in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert section in (re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings)
