import base64
import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from faultlens.simulation.housing import housing_vibration
from pipelines.history import diagnoses
from pipelines.history.database import History
from pipelines.workspace.init import init_workspace

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>/P 7"
TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """An upright tablet, on which no script may fail and nothing may come from elsewhere."""
    context, faults = browser.new_context(viewport={"width": 768, "height": 1024}, has_touch=True), []
    context.set_default_timeout(120_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on(
        "dialog",
        lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog.message), dialog.accept()),
    )
    own = ("http://127.0.0.1:", "data:", "blob:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults


def drop(page, files):
    """`files` has each name's content."""
    script = """(files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, content] of files) {
            dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
        }
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(script, [[name, base64.b64encode(content).decode()] for name, content in files.items()])


def as_npy(samples):
    np.save(file := io.BytesIO(), samples)
    return file.getvalue()


def recording(seed, **faults):
    return housing_vibration(np.random.default_rng(seed), 1480, 12800, 2, **faults)


def describe(page, request):
    page.get_by_label("Speed, rpm").fill(str(request["rpm"]))
    page.get_by_label("Sampling rate").fill(str(request["sample_rate_hz"]))
    page.get_by_text("other bearings").tap()
    page.get_by_label("Bearing orders").fill(
        ",".join(str(request[key]) for key in ("bpfo", "bpfi", "bsf", "ftf"))
    )


def press(place, name):
    place.get_by_role("button", name=name, exact=True).tap()


def go(page, name):
    page.get_by_role("link", name=name).first.tap()
    assert page.evaluate("document.documentElement.scrollWidth") == 768


def add_the_machines(page):
    go(page, "Add the first machine")
    typed = {"Machine": MARKUP, "Area": "Yard", "Power, kW": "much", "Point": "DE", "Speed, rpm": "1480"}
    for label, text in (typed | {"Bearings": "6205", "Unit": "g", "Sampling rate, Hz": "12800"}).items():
        page.get_by_label(label, exact=True).fill(text)
    press(page, "Save the machine")
    expect(page.get_by_role("alert")).to_contain_text("Power, kW: 'much' is not a number")
    page.get_by_label("Power, kW").fill("45")
    press(page, "Save the machine")
    expect(page.get_by_role("status")).to_contain_text("1 machine added")
    rows = b"Fan 2,DE,1480,6205,g,12800\n,NDE,,6205,g,12800"
    drop(page, {"plant.csv": b"machine,point,rpm,bearing,unit,sample_rate_hz\n" + rows})
    expect(page.get_by_role("status")).to_contain_text("2 in all")


def take_a_route(page, http):
    go(page, "Add a route")
    past = "".join(f"{MARKUP},2025-{month:02}-01,1.2\n" for month in range(1, 11))
    two_axes = io.BytesIO()
    np.savez(two_axes, h=recording(3), v=recording(4))
    files = {
        "0001.npy": as_npy(recording(0, imbalance_mm_s=12)),
        "route.csv": f"file,asset,time\n0001.npy,{MARKUP},2025-11-01 09:00\nlost.npy,F,2025-11-01".encode(),
        "fan_2_DE_2025-11-01_0930.npy": as_npy(recording(1)),
        "unnamed.npz": two_axes.getvalue(),
        "photo.pdf": b"%PDF",
        "meter.csv": f"asset,time,velocity_mm_s\n{past}".encode(),
    }
    drop(page, files)
    expect(page.get_by_role("status")).to_have_text("3 ready · 3 need you · 1 of the manifest without files")
    press(page.get_by_role("region", name="unnamed.npz").first, "Leave out")  # each axis has its row
    guessed, unnamed = (page.get_by_role("region", name=name) for name in ("fan_2_DE", "unnamed.npz"))
    for label, value in {
        "Machine": "Fan 2",
        "Point": "DE",
        "Time": "2025-11-01T09:30",
        "Speed, rpm": "1480",
    }.items():
        expect(guessed.get_by_label(label, exact=True)).to_have_value(value)
    expect(page.get_by_role("region", name="photo.pdf")).to_contain_text("not read")
    for label, text in {
        "Machine": "fan 2",
        "Point": "NDE",
        "Time": "2025-11-01T09:35",
        "Speed, rpm": "fast",
    }.items():
        unnamed.get_by_label(label, exact=True).fill(text)
    expect(unnamed.get_by_role("combobox", name="Channel")).to_have_value("v")
    unnamed.get_by_label("Machine").press("Enter")
    assert http.get("/v1/readings").json()["total"] == 0

    held = []
    page.route("**/v1/readings", lambda route: held.append(route), times=1)
    press(page, "Store 4 files")
    expect(unnamed.get_by_label("Machine")).to_be_disabled()
    page.wait_for_timeout(100)
    held[0].continue_()
    expect(unnamed.get_by_role("alert")).to_contain_text("Speed, rpm: 'fast' is not a number")
    unnamed.get_by_label("Speed, rpm").fill("1480")
    press(page, "Store 1 file")
    expect(unnamed).to_contain_text("Stored as Fan 2 · NDE (v)")
    expect(page.get_by_role("region", name="0001.npy")).to_contain_text("Imbalance")


def look_at_the_fault(page):
    go(page, "Fleet")
    expect(page.get_by_role("heading", level=1)).to_have_text("1 of 2 machines needs work")
    expect(page.locator(".machine").first).to_contain_text(f"{MARKUP}alarmImbalance")
    page.get_by_label("Search").fill("fan")
    expect(page.locator(".machine")).to_have_count(1)
    expect(page.locator(".machine")).to_contain_text("overdue")
    page.get_by_label("Search").fill("")
    go(page, MARKUP)
    expect(page.get_by_role("img", name="Velocity, mm/s RMS")).to_contain_text("alarm 7.1")
    expect(page.get_by_role("img", name="Waterfall")).to_contain_text("2025")
    press(page, "Acknowledge")
    page.get_by_label("Note").fill("work order 5512")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_text("It returns if it gets worse. work order 5512")).to_be_visible()

    page.get_by_role("link", name="DE", exact=True).tap()
    card = page.locator("section", has=page.get_by_role("heading", name="Velocity spectrum"))
    area = card.locator(".nsewdrag")
    area.click(position={"x": area.bounding_box()["width"] * 0.026, "y": 100}, force=True)
    expect(card).to_contain_text(re.compile(r"is (0\.99|1\.0[01]) times the shaft's speed"))
    with page.expect_response("**/waveform?*") as zoomed:
        page.get_by_role("img", name="Waveform").locator("[data-title='Zoom in']").tap()
    assert zoomed.value.json()["waveforms"][0]["duration_s"] < 1.5
    press(page, "imbalance")
    press(page, "Save the finding")
    expect(page.locator("#finding")).to_contain_text("Saved:imbalance")


def mend_it(page):
    go(page, MARKUP)
    press(page, "Record a repair")
    page.get_by_label("Finished at").fill("2025-11-10T12:00")
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_text("Measure it again to check the repair")).to_be_visible()
    drop(
        page,
        {"fan 2 DE 2025-11-11.npy": as_npy(recording(5)), "fan 2 DE 2025-11-12.npy": as_npy(recording(6))},
    )
    press(page, "Store 2 files")
    page.get_by_role("region", name="11-11").get_by_role("link").tap()
    press(page, "Correct this reading")
    page.get_by_role("dialog").get_by_label("Machine").fill(MARKUP)
    press(page.get_by_role("dialog"), "Save")
    expect(page.get_by_text("The repair is accepted")).to_be_visible()
    go(page, "Add a route")
    page.get_by_role("region", name="11-12").get_by_role("link").tap()
    press(page, "Remove this reading")
    press(page, "Remove it")
    expect(page.get_by_text("2 readings")).to_be_visible()


def test_a_teams_month_with_no_model_across_a_restart(tmp_path, serving, page):
    workspace = init_workspace(tmp_path)
    with serving(workspace) as server:
        page.goto(server.url)
        add_the_machines(page)
        take_a_route(page, server.http)
        look_at_the_fault(page)
    with serving(workspace) as server:
        page.goto(server.url)
        expect(page.locator(".machine").first).to_contain_text("acknowledged")
        with page.expect_download() as saved:
            press(page, "Export the work list")
        assert pd.read_excel(saved.value.path())[["Asset", "Priority"]].to_numpy().tolist() == [
            [MARKUP, "Urgent"],
            ["Fan 2", "Overdue"],
        ]
        mend_it(page)
        go(page, "Fleet")
        go(page, "Month's report")
        expect(page.locator("main")).to_contain_text(
            re.compile("November 2025.*0 of 2 machines.*Found: imbalance.*Repaired")
        )
        page.emulate_media(media="print")
        expect(page.get_by_role("button", name="Print")).to_be_hidden()


def test_estimated_orders_and_a_range_of_speeds_are_shown(tmp_path, serving, page):
    typed = {"Machine": "Fan", "Point": "DE", "Bearings": "6312", "Unit": "g"}
    typed |= {"Lowest speed, rpm": "600", "Highest speed, rpm": "1500"}
    signal = {"signal": recording(0).tolist(), "sample_rate_hz": 12800, "rpm": 1480, "asset": "Fan"}
    with serving(init_workspace(tmp_path)) as server:
        page.goto(server.url)
        go(page, "Add the first machine")
        for label, text in typed.items():
            page.get_by_label(label, exact=True).fill(text)
        press(page, "Save the machine")
        expect(page.get_by_role("status")).to_contain_text("'6312' are estimated")
        reading = server.http.post("/v1/readings", json=signal).json()
        go(page, "Fleet")
        go(page, "Fan")
        page.get_by_text("The machine's frequencies").tap()
        expect(page.get_by_role("row", name="1x")).to_contain_text("10 to 25")
        expect(page.get_by_role("cell", name="BPFO (estimated)")).to_be_visible()
        page.goto(f"{server.url}/#reading/{reading['id']}")
        expect(page.get_by_role("button", name=re.compile(r"BPFO.*\(estimated\)")).first).to_be_visible()


def test_the_simulated_plant_is_apart_from_the_real_one(tmp_path, serving, page):
    workspace = init_workspace(tmp_path)
    with serving(workspace) as server:
        page.goto(server.url)
        press(page, "Look at a simulated plant")
        expect(page.locator(".machine").first).to_contain_text("Outer-race fault")
        go(page, "Feed pump 1")
        press(page, "Next ›")  # noqa: RUF001
        expect(page.get_by_text("21 to 28 of 28")).to_be_visible()
        press(page, "Back to my plant")
        expect(page.get_by_text("There is no machine yet")).to_be_visible()
    assert not workspace.plant_file.exists()


def test_from_a_dropped_recording_to_a_finding_and_a_drift_report(workspace, serving, page, outer_fault):
    with serving(workspace, env={"FAULTLENS_TOKEN": TOKEN}) as server:
        page.goto(f"{server.url}#diagnose")
        for token in ("not-the-token", TOKEN):
            expect(page.get_by_text("not the right one")).to_be_visible(visible=token == TOKEN)
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
        page.get_by_label("Judge with").select_option("")
        drop(page, {"<b>night.npy": as_npy(outer_fault["signal"])})
        press(page, "Diagnose")
        expect(page.get_by_role("alert")).to_contain_text('Give it with "Sampling rate, Hz"')
        expect(page.get_by_label("Sampling rate")).to_have_attribute("aria-invalid", "true")
        describe(page, outer_fault)
        press(page, "Diagnose")
        expect(page.locator(".fault h2").first).to_have_text("Outer-race fault")
        expect(page.get_by_role("img", name="Envelope spectrum")).to_contain_text("BPFO")

        page.get_by_label("Judge with").select_option("rig")
        page.get_by_label("Machine", exact=True).fill(MARKUP)
        press(page, "Diagnose")
        expect(page.locator(".verdict")).to_contain_text(f"{MARKUP} · <b>night.npy · 500 rpm")
        expect(page.locator(".shares span").first).to_have_text("outer")
        expect(page.locator(".evidence")).to_contain_text("makes outer more likely")
        go(page, "Earlier ones")
        page.get_by_text("no finding yet").tap()
        expect(page.get_by_text("Save the finding")).to_be_disabled()
        press(page, "inner race")
        press(page, "Save the finding")
        expect(page.locator("#finding")).to_contain_text("Saved:inner")
        [logged] = diagnoses.recent(History.of(workspace), 5)
        assert (logged.finding.label, logged.finding.asset) == ("inner", MARKUP)

        go(page, "Models")
        expect(page.locator("#view .score")).to_have_count(2)
        go(page, "Drift")
        page.locator("section", has_text="rig").get_by_text("Check now").tap()
        with page.context.expect_page() as opened:
            page.get_by_text("Open the report").tap()
        expect(opened.value.locator("body")).to_contain_text("rig")
        expect(
            opened.value.frame_locator("iframe").get_by_text("Recordings far outside").first
        ).to_be_visible()
        assert server.http.get(opened.value.url[:-1]).status_code == 401
        assert server.http.get(f"/v1/models?{opened.value.url.partition('?')[2]}").status_code == 401

        go(page, "Diagnose")
        page.get_by_label("Judge with").select_option("pumps")
        drop(
            page,
            {"pumps.csv": (workspace.root / "pumps-1.csv").read_bytes().replace(b"recording", b"run", 1)},
        )
        page.get_by_label("Column of recordings").fill("run")
        press(page, "Diagnose")
        page.get_by_role("button", name="bent-1-0-a").tap()
        expect(page.locator(".verdict h1")).to_have_text("bent")
