"""Pages in headless Chromium, which is started once."""

import shlex
import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="session")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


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
    assert (requests, errors) == ([path.as_uri()], [])


@pytest.fixture
def opened(shown, cli, tmp_path):
    """Opens the page that a command writes."""

    def open_page(command, *more):
        path = tmp_path / "written.html"
        cli(*shlex.split(command), *more, "-o", path)
        return shown(path.read_bytes().decode())

    return open_page
