"""Throwaway PostgreSQL, Redis and S3 servers on 127.0.0.1. Each gives the variables that point AffectMap at it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.servers import Server, free_port

# Debian keeps its servers off PATH, and .ci/run puts SeaweedFS in the virtual environment.
ELSEWHERE = [*Path("/usr/lib/postgresql").glob("*/bin"), "/usr/sbin", Path(sys.prefix, "seaweedfs", "bin")]


def program(name):
    path = os.pathsep.join(map(str, [os.environ["PATH"], *ELSEWHERE]))
    return shutil.which(name, path=path) or pytest.skip(f"needs {name}, which .ci/run installs")


@contextmanager
def postgresql():
    """It sorts text as English does, like most real ones and unlike SQLite."""
    initdb, postgres, port = program("initdb"), program("postgres"), free_port()
    pytest.importorskip("psycopg")
    with tempfile.TemporaryDirectory(prefix="affectmap-postgresql-") as name:
        folder, user, password = Path(name), [], secrets.token_hex()
        (folder / "password").write_text(password)
        if os.geteuid() == 0:  # as whom it refuses to run
            shutil.chown(folder, "nobody")
            user = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        layout = "--encoding=UTF8 --locale=C --locale-provider=icu --icu-locale=en-US --no-sync"
        access = "--username=affectmap --pwfile=password --auth=scram-sha-256"
        subprocess.run(
            [*user, initdb, "data", *layout.split(), *access.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
        command = [*user, postgres, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        with Server(command, port, {}, folder, says="ready to accept connections"):
            yield {"DATABASE_URL": f"postgres://affectmap:{password}@127.0.0.1:{port}/postgres"}


@contextmanager
def redis():
    port, password = free_port(), secrets.token_hex()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--requirepass", password]
    with Server(command, port, {}, says="Ready to accept connections"):
        yield {"AFFECTMAP_REDIS_URL": f"redis://:{password}@127.0.0.1:{port}/0"}


@contextmanager
def s3():
    weed, boto3 = program("weed"), pytest.importorskip("boto3")
    key, secret, ports = "affectmap", secrets.token_hex(), set()
    while len(ports) < 8:
        ports.add(free_port())
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    options = dict(zip(names, ports, strict=True))
    with tempfile.TemporaryDirectory(prefix="affectmap-s3-") as folder:
        identity = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        Path(folder, "s3.json").write_text(json.dumps({"identities": [identity]}))
        options |= {
            **dict.fromkeys(["ip", "ip.bind", "s3.ip.bind"], "127.0.0.1"),
            **{f"{part}.localSocket": f"{folder}/{part}.sock" for part in ("s3", "filer")},
            "dir": folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 20,
            "volume.minFreeSpace": 0,
            "volume.preStopSeconds": 0,
            "s3.config": "s3.json",
            "s3.port.iceberg": 0,
        }
        command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        with Server(command, options["s3.port"], {}, Path(folder)) as server:
            access = {"aws_access_key_id": key, "aws_secret_access_key": secret, "region_name": "us-east-1"}
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
                boto3.client("s3", endpoint_url=server.url, **access).create_bucket(Bucket="affectmap")
                yield {
                    "AFFECTMAP_S3_BUCKET": "affectmap",
                    "AFFECTMAP_S3_URL": server.url,
                    "AFFECTMAP_S3_KEY": key,
                    "AFFECTMAP_S3_SECRET": secret,
                }
            server.kill()  # it would take many seconds to put away what nobody needs
