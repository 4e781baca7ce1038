"""The pages as people use them: in Chromium, inside Airflow's own UI."""

import csv
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.runs import manifest
from tests.support.servers import wait_until
from tests.support.ui import find, frame_of, route, task_page

pytestmark = pytest.mark.slow


def extra_link(stage, run, map_index=-1):
    answer = stage.airflow.api.get(f"{run.path}/taskInstances/render/links", params={"map_index": map_index})
    return answer.json()["extra_links"]["NextStream"]


def test_a_visitor_is_asked_to_log_in_and_an_outsider_is_refused(stage, payroll):
    with stage.page(None) as page:
        page.goto(route(payroll))
        expect(page.get_by_role("alert")).to_contain_text("Log in to Airflow")
    with stage.page("outsider") as page:
        page.goto(route(payroll))
        expect(page.get_by_role("alert")).to_contain_text("You may not see this")


def test_the_tab_tells_of_a_finished_run_in_both_looks(stage, invoices):
    with stage.page("editor", viewport={"width": 1900, "height": 1000}) as page:
        requested = []
        page.on("request", lambda request: request.frame.parent_frame and requested.append(request.url))
        page.goto(task_page(invoices))
        page.locator("a[href$='/plugin/nextstream-run']:visible").first.click()
        tab = frame_of(page)
        expect(tab.locator("#committed, #skipped, #dead-lettered")).to_have_text(["31", "1", "32"])
        expect(tab.locator("#consumers tr", has_text="mailer")).to_contain_text("Up to date")
        expect(tab.locator("#report")).to_contain_text("Failed")
        expect(tab.locator("#report .totals div", has_text="Intact")).to_contain_text("31")

        expect(tab.locator(".cause .count")).to_have_text(["30 ×", "2 ×"])
        expect(tab.locator(".cause").first).to_contain_text("Correct the template or the data")
        tab.get_by_role("link", name="List all 30").click()
        tab.locator("#dead-letters").get_by_role("link", name="Next").click()
        expect(tab.locator("#dead-letters td.number")).to_have_text(["56", "57", "58", "59", "60"])

        with page.expect_download() as download:
            tab.get_by_role("link", name="Download CSV").click()
        rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
        assert len(rows) == 32 and rows[-1]["job_id"] == "'=1+1"

        find(tab, " inv-7 ")
        expect(tab.locator(".match")).to_contain_text("invoices/target/7.pdf")
        with page.context.expect_event("response", lambda it: "/pdf?" in it.url) as opened:
            tab.get_by_role("link", name="Open PDF").click()
        assert (opened.value.status, opened.value.headers["content-type"]) == (200, "application/pdf")

        expect(tab.locator("html")).to_have_css("color-scheme", "light")
        page.evaluate("document.documentElement.classList.replace('light', 'dark')")
        expect(tab.locator("html")).to_have_css("color-scheme", "dark")
        assert requested and all(url.startswith(f"{stage.airflow.url}/nextstream/") for url in requested)


def test_a_viewer_sees_the_receipt_and_users_text_stays_text(stage, invoices, hostile):
    with stage.page("viewer") as page:
        page.goto(route(invoices))
        expect(page.locator(".cause").last).to_contain_text(f"b{hostile}.jsonl, line 1 ({hostile})")
        page.get_by_role("link", name="List all 2").click()
        expect(page.locator("#dead-letters table")).to_contain_text(hostile)
        expect(page.locator("#report table")).to_be_visible()

        find(page, hostile)
        expect(page.locator(".match h3")).to_have_text([hostile, hostile])
        expect(page.locator(".match").last).to_contain_text("To open the PDF, you need the right")
        assert page.get_by_role("link", name="Open PDF").count() == 0
        assert page.locator("img").count() == 0

        find(page, f"{hostile}?")
        expect(page.locator(".no-match")).to_contain_text(f"{hostile}?")
        assert (page.locator("img").count(), page.title()) == (0, "NextStream")


def test_the_navigation_leads_to_a_sharded_run(stage, payroll):
    with stage.page("viewer") as page:
        page.locator("a[href$='/plugin/nextstream']").click()
        frame_of(page).get_by_role("link", name="payroll / render").click()
        page.wait_for_url("**/mapped/*/plugin/nextstream-run")
        expect(frame_of(page).locator("#shards .badge")).to_have_text(["Finished", "Finished"])
        expect(frame_of(page).locator("#committed")).to_have_text("20")
        assert page.url in (extra_link(stage, payroll, 0), extra_link(stage, payroll, 1))


def test_a_running_task_is_live_and_still_there_after_a_kill(stage):
    site = stage.site("slow")
    site.write("a.jsonl", [manifest(number, data={"sleep": 0.1}) for number in range(9000)])
    with stage.page("viewer") as page:
        run = stage.start("slow", site)
        page.goto(extra_link(stage, run))
        tab = frame_of(page)
        expect(tab.locator("#outlook")).to_contain_text("left")
        expect(tab.locator("#committed")).not_to_have_text(tab.locator("#committed").inner_text())
        expect(tab.locator(".chart rect").last).to_be_attached()

        run.signal("render", signal.SIGKILL)
        wait_until(lambda: run.task("render")["state"] == "up_for_retry", "Airflow to notice", interval=1)
        saved = len(site.rows(f"slow/render/{run.run_id}"))
        page.goto(extra_link(stage, run))
        expect(tab.locator("#committed")).to_have_text(f"{saved:,}")


def test_a_run_of_100_000_rows_loads_and_is_searched_to_its_end(stage):
    run = stage.large_run(100_000)
    with stage.page("viewer") as page:
        page.evaluate("localStorage.setItem('timezone', JSON.stringify('Asia/Tokyo'))")  # as Airflow's menu does
        page.goto(route(run, task_id="point"))
        expect(page.locator("#committed")).to_have_text("100,000")
        expect(page.locator("#attempts time")).to_have_text("1 Aug 2026, 09:00:00")
        find(page, "inv-100000")
        expect(page.locator(".match")).to_contain_text("line 100,000")
        find(page, "inv-100001")
        expect(page.locator(".no-match")).to_be_visible()
