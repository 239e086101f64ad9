"""The real commands, as processes."""

import http.cookiejar
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

from affectmap.server import WORKERS
from benchmarks.participants import Browser
from benchmarks.servers import Server, affectmap_server, affectmap_worker, free_port
from emotionspace import tasks
from jobs.models import Job
from jobs.tasks import start

ROOT = Path(__file__).parents[2]


def run(*command, cwd=ROOT, **env):
    own = {name: value for name, value in os.environ.items() if name not in {"DJANGO_SETTINGS_MODULE", "DATABASE_URL"}}
    result = subprocess.run(list(map(str, command)), env=own | env, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def workers(server):
    listing = run("ps", "-A", "-ww", "-o", "pid=,pgid=,args=")
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    return [int(row[0]) for row in rows if int(row[1]) == server.process.pid and "spawn_main" in row[2]]


def test_a_first_run_is_private_and_prints_the_owners_link(tmp_path):
    with affectmap_server(AFFECTMAP_DATA=str(tmp_path / "new"), DATABASE_URL="") as server:
        link = re.search(r"http://127.0.0.1:\d+(/link/\S+)", server.output)[1]
        assert "Create the owner" in Browser(server.port).fetch(link).text
        with pytest.raises(urllib.error.HTTPError) as missing:
            urllib.request.urlopen(server.url + "/nothing")
        assert "Nothing here" in missing.value.read().decode()  # with DEBUG on, Django lists its routes instead
        with pytest.raises(urllib.error.HTTPError, match="400"):
            urllib.request.urlopen(urllib.request.Request(server.url + link, headers={"Host": "elsewhere.example"}))
        again = subprocess.run(server.command, env=server.env, capture_output=True, text=True)
        assert again.returncode and re.fullmatch(r"Cannot listen on .* in use.*\n", again.stderr)
    assert len((tmp_path / "new/secret-key").read_text()) >= 50
    assert not any(
        (tmp_path / "new" / name).stat().st_mode & 0o077 for name in (".", "secret-key", "affectmap.sqlite3")
    )


def test_idle_browsers_do_not_stall_the_server(server):
    with ExitStack() as idle:
        for _ in range(200):
            idle.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(b"POST / HTTP/1.1\r\n")
        assert "Sign in" in Browser(server.port).fetch("/").text


@pytest.mark.parametrize("job_workers", [WORKERS])
def test_a_killed_worker_is_replaced_and_none_outlives_the_server(server, rated, owner, settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    wait_until(lambda: len(workers(server)) == WORKERS)
    for worker in workers(server):
        os.kill(worker, 9)
    start(tasks.analyse, title="Analysing", owner=owner, back="/", study_id=rated.pk, options={}, then="/")
    wait_until(lambda: Job.objects.get(chore=None).status == "done")
    assert rated.spaces.count() == 1 and workers(server)
    server.kill()
    wait_until(lambda: not workers(server), seconds=10)


def endless(progress):
    progress("Waiting", 0, 1)
    time.sleep(600)


@pytest.mark.parametrize("process", [affectmap_server, affectmap_worker])
def test_stopping_does_not_wait_for_a_job_and_leaves_it_to_be_retried(process, database_url, owner, settings):
    settings.TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}
    start(endless, title="Waiting", owner=owner, back="/")
    with process(AFFECTMAP_DATA=str(settings.MEDIA_ROOT.parent), DATABASE_URL=database_url) as running:
        wait_until(lambda: Job.objects.get().stage == "Waiting")
        running.process.terminate()
        assert running.process.wait(20) == 0 and not workers(running)
    assert Job.objects.get().status == "running"  # until its heartbeat is missed


def test_two_first_commands_at_once_both_work(tmp_path):
    command, env = [sys.executable, "-m", "affectmap", "studies"], {"AFFECTMAP_DATA": str(tmp_path), "DATABASE_URL": ""}
    both = [subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]


def test_manage_py_finds_no_fault_and_no_missing_migration(tmp_path):
    for arguments in (["check", "--fail-level", "WARNING"], ["makemigrations", "--check"]):
        assert re.search(
            "no issues|No changes", run(sys.executable, "manage.py", *arguments, AFFECTMAP_DATA=str(tmp_path))
        )


def test_the_web_process_starts_without_scikit_learn(tmp_path):
    code = "import sys, affectmap.wsgi, affectmap.urls; print('sklearn' in sys.modules)"
    assert run(sys.executable, "-c", code, AFFECTMAP_DATA=str(tmp_path)) == "False\n"


@pytest.mark.parametrize(
    "start", ["import affectmap.wsgi", "from affectmap import cli, workers as w; w.start_django()"]
)
def test_numpy_loads_after_its_threads_are_limited(tmp_path, start):
    code = f"{start}; import threadpoolctl; print({{each['num_threads'] for each in threadpoolctl.threadpool_info()}})"
    assert run(sys.executable, "-c", code, AFFECTMAP_DATA=str(tmp_path), OPENBLAS_NUM_THREADS="2") == "{1}\n"


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path)  # by way of the source archive
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    env = {"PYTHONPATH": str(tmp_path / "site"), "AFFECTMAP_DATA": str(tmp_path / "data"), "DATABASE_URL": ""}
    assets = run(sys.executable, "-c", "from affectmap.settings import ASSETS; print(ASSETS)", cwd=tmp_path, **env)
    assert Path(assets.strip()).is_relative_to(tmp_path.resolve())

    command, port = tmp_path / "site/bin/affectmap", free_port()
    with Server([command, "demo", "--port", port], port, env, tmp_path) as server:
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar()))
        assert browser.open(re.search(r"http\S+", server.output)[0]).read().decode().count("Simulated data") == 2
        for path in ("/studies/1/map/data.json", "/static/js/map.js", "/static/plotly/plotly.min.js"):
            assert len(browser.open(server.url + path).read()) > 1000
        collect = browser.open(server.url + "/studies/2/collect/").read().decode()
        assert "Open to participants" in collect and ">0 responses" in collect and "carelessness from 4" in collect
    assert len(run(command, "search", "demo fabrics", "warm", "--unrated", cwd=tmp_path, **env).splitlines()) == 17
    assert "Three factors" in run(command, "analyse", "demo fabrics", cwd=tmp_path, **env)
