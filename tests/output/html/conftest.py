"""Pages in headless Chromium and Firefox, each of which is started once and reaches no network."""

import shlex
import shutil

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
OPTIONS = {
    "chromium": {
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-domain-reliability",
            "--disable-sync",
            "--metrics-recording-only",
            "--no-pings",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
    },
    # With this channel, Playwright drives a stock Firefox, and turns its updates off.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            # Back then loads the page anew, which is the harder case, and one that Playwright can follow.
            "browser.sessionhistory.max_total_viewers": 0,
            "network.dns.disabled": True,
            "network.proxy.type": 0,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "dom.push.connection.enabled": False,
            "browser.region.network.url": "",
            "app.normandy.enabled": False,
            "toolkit.telemetry.enabled": False,
            "toolkit.telemetry.unified": False,
            "datareporting.healthreport.uploadEnabled": False,
            "datareporting.policy.dataSubmissionEnabled": False,
        },
    },
}


@pytest.fixture(scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def browser(request):
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    name = request.param
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        pytest.skip(f"{name} is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright[name].launch(executable_path=program, **OPTIONS[name])


@pytest.fixture
def shown(browser, tmp_path):
    """Opens a page from its text. The page must ask for no other file and raise no error."""
    page, path = browser.new_page(has_touch=True, viewport={"width": 1280, "height": 1100}), tmp_path / "report.html"
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: errors.append(message.text))

    def open_page(html):
        path.write_bytes(html.encode())
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert ({url.split("#")[0] for url in requests} - {path.as_uri()}, errors) == (set(), [])


@pytest.fixture
def opened(shown, cli, tmp_path):
    """Opens the page that a command writes."""

    def open_page(command, *more):
        path = tmp_path / "written.html"
        cli(*shlex.split(command), *more, "-o", path)
        return shown(path.read_bytes().decode())

    return open_page
