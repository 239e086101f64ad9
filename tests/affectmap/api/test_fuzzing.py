"""A short, seeded run of schemathesis against a real server. FUZZ_SECONDS makes it a long one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from affectmap.api.tokens import new_token

SECONDS = os.environ.get("FUZZ_SECONDS")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.fixture
def no_encoder(monkeypatch, tmp_path):
    """A folder without the weights, so that annotating is refused rather than starting a download."""
    monkeypatch.setenv("AFFECTMAP_MODEL", str(tmp_path))
    monkeypatch.setenv("AFFECTMAP_CACHE", str(tmp_path))


def test_schemathesis_finds_no_server_error(no_encoder, server, affectmap, rated, owner, tmp_path):
    affectmap("analyse", "Rated")
    ids = f'[parameters]\n"path.study_id" = {rated.pk}\n"path.image_id" = {rated.stimuli.first().pk}\n'
    (tmp_path / "schemathesis.toml").write_text(ids)
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json", f"--checks={CHECKS}"]
    command += [f"--header=Authorization: Bearer {new_token(owner, 'fuzzing')}", "--no-shrink", "--no-color"]
    command += [f"--max-time={SECONDS}"] if SECONDS else ["--seed=1", "--max-examples=10", "--phases=examples,fuzzing"]
    hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("fuzzing.py"))}
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | hooks, capture_output=True, text=True)
    print(run.stdout, run.stderr, server.output)
    assert not run.returncode
