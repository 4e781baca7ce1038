"""One real Airflow with the plugin, a bucket and a headless Chromium."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx
from playwright.sync_api import Browser, expect, sync_playwright

from airflow_provider_nextstream.stores.opener import StoreOpener
from airflow_provider_nextstream.stores.s3_access import S3Access
from demo.cluster import AirflowCluster, aws_connection
from tests.support.ledgers import SteppedClock, write_attempt
from tests.support.programs import need_program
from tests.support.runs import Site
from tests.support.servers import Bucket

DAGS = Path(__file__).parent.parent / "plugin" / "dags"
USERS = {"admin": "admin", "editor": "user", "viewer": "viewer", "outsider": "user"}
PATIENCE_MS = 120_000
_OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_program("chromium"), args=_OFFLINE)
        yield browser
        browser.close()


@contextmanager
def staged(home, s3_server, dags=DAGS):
    environment = {
        "AIRFLOW_CONN_STORE": aws_connection(s3_server.endpoint),
        "AIRFLOW__CORE__AUTH_MANAGER": "tests.support.ui_auth.PayrollIsSecret",
    }
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        airflow = stack.enter_context(AirflowCluster(home, dags, environment=environment, users=USERS))
        yield Stage(airflow, s3_server.new_bucket("acme"), browser)


@dataclass
class Stage:
    airflow: AirflowCluster
    bucket: Bucket
    browser: Browser

    def site(self, name):
        client = self.bucket.server.client
        return Site(self.bucket.uri(name), StoreOpener(lambda: S3Access(client, client._get_credentials())))

    def start(self, dag_id, site):
        return self.airflow.trigger(dag_id, {"root": site.root})

    def point_at(self, site, run_id):
        """A finished task of the DAG `pointer` that claims this run."""
        record = {"operator": "run", "state_uri": f"{site.root}/state/", "aws_conn_id": "store", "run_id": run_id}
        run = self.airflow.trigger("pointer", record)
        assert run.wait() == "success"
        return run

    def large_run(self, rows):
        site = self.site("large")
        write_attempt(site.state, site.settings(dag_id="pointer"), SteppedClock(), until=rows, total=rows)
        return self.point_at(site, "run")

    def get(self, user, url):
        headers = {"Authorization": f"Bearer {self.airflow.token(user)}"} if user else {}
        return httpx.get(self.airflow.url + url, headers=headers, timeout=PATIENCE_MS / 1000, trust_env=False)

    @contextmanager
    def page(self, user, **options):
        """A browser tab, logged in through Airflow's own form."""
        options = {"viewport": {"width": 1440, "height": 1000}, "locale": "en-GB"} | options
        with self.browser.new_context(base_url=self.airflow.url, **options) as context:
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            if user:
                page.goto("/auth/login")
                page.locator("input[name=username]").fill(user)
                page.locator("input[name=password]").fill(self.airflow.password)
                page.locator("button[type=submit]").click()
                page.wait_for_url(lambda url: "/auth/" not in url)
            yield page


def route(run, name="task", task_id="render", **query):
    """One of the plugin's own addresses."""
    query = httpx.QueryParams(run_id=run.run_id, task_id=task_id, **query)
    return f"/nextstream/dags/{run.dag_id}/{name}?{query}"


def task_page(run, task_id="render"):
    """A task instance in Airflow's UI."""
    return f"/dags/{run.dag_id}/runs/{quote(run.run_id, safe='')}/tasks/{task_id}"


def frame_of(page):
    return page.frame_locator("iframe[title=NextStream]")


def find(view, text):
    view.get_by_label("Find a document").fill(text)
    view.get_by_role("button", name="Find").click()
