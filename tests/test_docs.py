"""Every command and snippet in the manual runs.

The `sh` and `python` blocks of a page run in order in one scratch folder that holds a copy of
`examples/`, and its Python blocks share their names. A fence with title="name" is written to that
file instead. `<!-- exit 1 -->` before a block gives the status that it must end with.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from exactgam import limits

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
FENCE = re.compile(
    r"(?:<!-- exit (?P<status>\d+) -->\s*)?^(?P<fence> *`{3,})(?P<language>\w*)(?P<rest>[^\n]*)\n"
    r"(?P<body>.*?)^(?P=fence) *$",
    re.MULTILINE | re.DOTALL,
)

# One process runs a page, so that Python blocks and shell blocks can take turns.
RUNNER = """
def _block(line, language, title, status, body):
    import pathlib, subprocess, sys, traceback

    found = 0
    if title:
        pathlib.Path(title).parent.mkdir(parents=True, exist_ok=True)
        pathlib.Path(title).write_text(body, encoding="utf-8")
    elif language == "sh":
        found = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", body]).returncode
    else:
        try:
            exec(compile("\\n" * line + body, "the page", "exec"), globals())
        except Exception:
            traceback.print_exc()
            found = 1
    if found != status:
        sys.exit(f"the block at line {line} ended with {found}, not {status}")
"""


def blocks(text):
    for match in FENCE.finditer(text):
        title = dict(w.split("=", 1) for w in shlex.split(match["rest"]) if "=" in w).get("title")
        if title or match["language"] in ("sh", "python"):
            line = text.count("\n", 0, match.start("body"))
            body = textwrap.dedent(match["body"])
            yield line, match["language"], title, int(match["status"] or 0), body


def run_page(text, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, "-c", RUNNER + "".join(f"_block{block!a}\n" for block in blocks(text))],
        cwd=folder,
        env=os.environ | {"PATH": path, "MPLBACKEND": "Agg"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1200,
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_runs(page, tmp_path):
    done = run_page(page.read_text(encoding="utf-8"), tmp_path)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\(([^)#:\s]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_stated_limits_are_the_real_ones():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = re.findall(r"\| ([0-9,]+) \| `(MAX_\w+)` \|", page)
    assert stated
    for value, name in stated:
        assert int(value.replace(",", "")) == getattr(limits, name), name


@pytest.mark.parametrize(
    ("text", "passes"),
    [
        ("```sh\nfalse\ntrue\n```", False),
        ("```python\nassert 1 == 2\n```", False),
        ("<!-- exit 1 -->\n```sh\ntrue\n```", False),
        ("<!-- exit 3 -->\n\n```sh\nexit 3\n```\n```text\nfalse\n```", True),
        ('```toml title="a.toml"\nb\n```\n```sh\ngrep b a.toml\n```', True),
        ("```python\nrun = 1\n```\n```python\nassert run == 1\n```", True),
    ],
)
def test_the_runner_tells_good_pages_from_bad(text, passes, tmp_path):
    assert (run_page(text, tmp_path).returncode == 0) == passes
