"""Runs the examples of the README and the manual: a page's blocks of one language as a script."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RUNNERS = {"python": [sys.executable], "r": ["Rscript"]}
EXAMPLES = [
    pytest.param(language, "\n".join(blocks), id=f"{page.stem}-{language}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for language in RUNNERS
    if (blocks := re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M))
]


@pytest.mark.parametrize(("language", "script"), EXAMPLES)
def test_the_examples_run(language, script, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    (tmp_path / "example").write_text(script)
    command = [*RUNNERS[language], "example"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_links_lead_to_pages_and_headings():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                titles = re.findall("^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"
