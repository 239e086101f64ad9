"""The site of docs/deployment.md on 127.0.0.1, and a researcher who can choose which of its processes to ask."""

import http.client
import re
import secrets
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.cookies import SimpleCookie
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.servers import Server, affectmap_server, affectmap_worker, free_port
from tests import backing

ROOT = Path(__file__).parents[2]


@contextmanager
def cluster(folder):
    """Two web processes and two workers, which start at once on an empty database, each with its own data folder."""
    psycopg, port = pytest.importorskip("psycopg"), free_port()
    env = {
        "AFFECTMAP_URL": f"https://127.0.0.1:{port}",
        "AFFECTMAP_SECRET_KEY": secrets.token_hex(32),
        "AFFECTMAP_PROXY": "127.0.0.1",
        "AFFECTMAP_HEARTBEAT_SECONDS": "1",
        "DJANGO_ALLOW_ASYNC_UNSAFE": "",  # which the browser tests set
        "AWS_EC2_METADATA_DISABLED": "true",
        "DJANGO_SETTINGS_MODULE": "affectmap.settings",
    }

    def own(name):
        return env | {"AFFECTMAP_DATA": str(folder / name), "PGAPPNAME": name}

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(command, env=webs[0].env | own("command"), cwd=ROOT, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    with ExitStack() as stack:
        for service in (backing.postgresql, backing.redis, backing.s3):
            env |= stack.enter_context(service())
        webs = [affectmap_server("--workers", 0, **own(f"web-{number}")) for number in range(2)]
        workers = {name: affectmap_worker(**own(name)) for name in ("worker-0", "worker-1")}
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(stack.enter_context, [*webs, *workers.values()]))
        proxy = stack.enter_context(_nginx(folder, port, webs))
        proxy.certificate = folder / "affectmap.crt"
        database = stack.enter_context(psycopg.connect(env["DATABASE_URL"], autocommit=True))
        yield SimpleNamespace(
            env=env, webs=webs, workers=workers, proxy=proxy, run=run, execute=database.execute, folder=folder
        )
        for process in [*webs, *workers.values()]:
            assert "Traceback" not in process.output, process.output


def _nginx(folder, port, webs):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout affectmap.key -out affectmap.crt -subj /CN=127.0.0.1"
    command = [backing.program("openssl"), *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.DOTALL)[1]
    here = {":8001": f":{webs[0].port}", ":8002": f":{webs[1].port}", "443": f"127.0.0.1:{port}"}
    here |= {"/etc/ssl": str(folder), "/var/log/nginx": str(folder)}
    site = re.sub("|".join(here), lambda found: here[found[0]], site)
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ {scratch} {site} }}")
    return Server([backing.program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port, {})


class Researcher:
    """A browser's cookies, sent to the proxy or, as the proxy would, straight to one web process."""

    def __init__(self, site):
        self.site, self.cookies = site, SimpleCookie()

    def ask(self, server, path, form=None, **headers):
        """The response, with its `body`. A redirect is not followed."""
        if server is self.site.proxy:
            trust = ssl.create_default_context(cafile=server.certificate)
            connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=trust)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
        headers["Cookie"] = "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())
        if form is not None:
            headers |= {"Content-Type": MULTIPART_CONTENT, "Origin": self.site.env["AFFECTMAP_URL"]}
            form = encode_multipart(BOUNDARY, form | {"csrfmiddlewaretoken": self.cookies["affectmap_csrf"].value})
        connection.request("GET" if form is None else "POST", path, form, headers)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        assert response.status < 400, f"{path} gave {response.status}"
        return response
