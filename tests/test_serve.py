"""`tagtide serve` and `prefect.yaml`, each with real processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil

from tagtide.jobs.status import status
from tagtide.jobs.topics import add_topic
from tagtide.serving import Server, password
from tests.data import ROOT
from tests.fakes.jetstream import FakeJetstream
from tests.fakes.timeline import made_up, now, seconds, spread
from tests.live.support import eventually
from tests.support import TAGTIDE, rows, small_stream


@contextmanager
def serving(workspace):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*TAGTIDE, "-w", workspace, "serve", "--port", str(port)]
    process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    try:
        assert process.stdout.readline() == f"Prefect's UI: http://127.0.0.1:{port}\n"
        yield process, Server(f"http://127.0.0.1:{port}/api", password(workspace))
    finally:
        if process.poll() is None:
            for member in (*process.children(recursive=True), process):
                member.kill()
        process.communicate()


def steer_from_the_ui(server):
    """Signs in, then reschedules, pauses, retries and starts the daily flow."""
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright, server.client() as api:
        daily = api.get("/deployments/name/daily/daily").json()["id"]

        def schedule():
            return api.get(f"/deployments/{daily}").json()["schedules"][0]

        def runs():
            return api.post(
                "/flow_runs/filter", json={"deployments": {"id": {"any_": [daily]}}}
            ).json()

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, site = browser.new_page(), server.url.removesuffix("/api")
        page.set_default_timeout(90_000)
        page.goto(f"{site}/deployments/deployment/{daily}")
        page.locator("input[type=password]").fill(server.auth)
        page.keyboard.press("Enter")

        switch = page.get_by_role("switch", name="toggle")
        switch.wait_for()
        page.get_by_role("button", name="Open menu").last.click()
        page.get_by_role("menuitem", name="Edit").click()
        page.get_by_role("textbox", name="Value").fill("30 6 * * *")
        page.get_by_role("button", name="Save").click()
        eventually(lambda: schedule()["schedule"]["cron"] == "30 6 * * *")
        assert "workspace" not in schedule()["parameters"]
        switch.click()
        eventually(lambda: not schedule()["active"])

        eventually(lambda: any(run["state_type"] == "COMPLETED" for run in runs()))
        ended = next(run["id"] for run in runs() if run["state_type"] == "COMPLETED")
        page.goto(f"{site}/runs/flow-run/{ended}")
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name="Retry").click()
        page.get_by_role("alertdialog").get_by_role("button", name="Retry").click()
        eventually(lambda: api.get(f"/flow_runs/{ended}").json()["run_count"] == 2)

        page.goto(f"{site}/deployments/deployment/{daily}/run")
        page.get_by_text("The day to do, in the workspace's time zone").wait_for()
        page.get_by_role("textbox", name="Run Name").fill("by hand")
        page.get_by_role("button", name="Submit").click()
        eventually(lambda: "by hand" in [run["name"] for run in runs()])


def test_serve_collects_behind_a_password_and_stops_on_one_signal(tagtide, workspace):
    with FakeJetstream() as fake:
        fake.add(spread(made_up(6_000), now() - seconds(10), now() + seconds(590)))
        workspace.change_settings(
            {"source": {"kind": "bluesky", "urls": [fake.url]}, "window": "3s"}
        )
        add_topic(workspace, "floods", match=["flood"])
        with serving(workspace) as (process, server):
            foreign = {"Origin": "https://example.org", "Access-Control-Request-Method": "POST"}
            with httpx.Client(base_url=server.url, trust_env=False) as stranger:
                assert stranger.post("/flow_runs/filter").status_code == 401
                allowed = stranger.options("/flow_runs/", headers=foreign).headers
                assert "access-control-allow-origin" not in allowed
            assert "already running" in tagtide("serve").err

            eventually(lambda: time.sleep(0.5) or len(rows(workspace, "from windows")) >= 2, 180)
            assert {count for (count,) in rows(workspace, "select on_topic from windows")} == {6}
            eventually(lambda: "hourly 20" in status(workspace).facts["next runs"])
            if shutil.which("chromium"):
                steer_from_the_ui(server)

            family = process.children(recursive=True)
            process.send_signal(signal.SIGTERM)
            assert process.wait(120) == 0
            assert "Traceback" not in process.stderr.read()
            assert psutil.wait_procs(family, timeout=30)[1] == []


def test_a_worker_completes_both_flows_from_prefect_yaml(workspace, prefect_server, tmp_path):
    small_stream().select("id", "created_at", "text").write_parquet(tmp_path / "posts.parquet")
    source = {"kind": "recording", "path": str(tmp_path / "posts.parquet")}
    workspace.change_settings({"source": source, "window": "1d", "sampling.rate": 0.5})
    add_topic(workspace, "floods", match=["flood"])
    shutil.copy(ROOT / "prefect.yaml", tmp_path)

    def prefect(*arguments):
        environment = os.environ | {"TAGTIDE_WORKSPACE": str(workspace.root)}
        command = [sys.executable, "-m", "prefect", *arguments]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, stdin=subprocess.DEVNULL)

    with prefect_server.client() as api:
        # Through the API, since Prefect's command for it asks GitHub for a template.
        api.post("/work_pools/", json={"name": "local", "type": "process"}).raise_for_status()
        prefect("--no-prompt", "deploy", "--all")
        for name in ("hourly", "daily"):
            deployment = api.get(f"/deployments/name/{name}/{name}").json()
            assert deployment["schedules"][0]["slug"] == name
            run = api.post(f"/deployments/{deployment['id']}/create_flow_run", json={}).json()
            prefect("worker", "start", "--pool", "local", "--run-once", "--install-policy", "never")
            assert api.get(f"/flow_runs/{run['id']}").json()["state_type"] == "COMPLETED"
    assert rows(workspace, "select day(window_start), on_topic > 0 from windows") == [(10, True)]
    assert rows(workspace, "select count(*) > 0 from events where topic = 'all'") == [(True,)]
    assert len(list(workspace.reports.rglob("*.html"))) == 1


def test_old_run_records_and_fingerprints_are_pruned(workspace, prefect_server):
    from tagtide.store.steps import Step
    from tagtide.tasks.upkeep import KEEP_RUNS, prune

    for age in (KEEP_RUNS * 2, KEEP_RUNS / 2):
        Step("score", {"run": "live", "window_start": now() - age}).bring_up_to_date(
            workspace.store, dict
        )
    with prefect_server.client() as api:
        flow = api.post("/flows/", json={"name": "hourly"}).json()["id"]

        def ended_run(folder):
            run = {
                "flow_id": flow,
                "parameters": {"workspace": folder},
                "state": {"type": "RUNNING"},
            }
            path = f"/flow_runs/{api.post('/flow_runs/', json=run).json()['id']}"
            api.post(f"{path}/set_state", json={"state": {"type": "COMPLETED"}}).raise_for_status()
            return path

        runs = [ended_run(str(workspace.root)), ended_run("/another")]
        prune.fn(workspace, now())
        assert len(rows(workspace, "from steps")) == 1
        assert [api.get(run).status_code for run in runs] == [200, 200]
        prune.fn(workspace, now() + KEEP_RUNS * 2)
        assert [api.get(run).status_code for run in runs] == [404, 200]


def test_runs_submitted_at_once_are_all_taken(prefect_server):
    """The UI sends each click once, whatever else is writing to Prefect's database."""
    with prefect_server.client() as api, ThreadPoolExecutor(4) as users:
        flow = api.post("/flows/", json={"name": "crowded"}).json()["id"]
        made = api.post("/deployments/", json={"name": "crowded", "flow_id": flow}).json()["id"]
        submit = f"/deployments/{made}/create_flow_run"
        answers = users.map(lambda _: api.post(submit, json={}).status_code, range(12))
        assert list(answers) == [201] * 12
        wanted = {"deployments": {"id": {"any_": [made]}}}
        assert api.post("/flow_runs/count", json=wanted).json() == 12
