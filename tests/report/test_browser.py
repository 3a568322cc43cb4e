"""The built report in Chromium and Firefox. `make test-report` installs what this needs."""

import base64
import json
import os
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import pytest

from tests.project import ROOT

pytestmark = pytest.mark.browser
REPORT = ROOT / "results/report.html"
PICTURES = ROOT / "results/screenshots"
SCREENS = {"laptop": (1280, 720), "phone": (375, 667)}


def driver_path(name):
    """Given no path, Selenium would download the driver."""
    return shutil.which(name) or pytest.fail(f"Install {name}, and put it on the PATH.")


def chromium(webdriver, downloads, is_dark):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = shutil.which("chromium") or "", True
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--hide-scrollbars"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0) + ["--force-dark-mode"] * is_dark
    options.arguments.extend(flags)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(driver_path("chromedriver")))


def firefox(webdriver, downloads, is_dark):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = shutil.which("firefox-esr") or "", True
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("layout.css.prefers-color-scheme.content-override", int(not is_dark))
    return webdriver.Firefox(options, webdriver.FirefoxService(driver_path("geckodriver")))


class Reader:
    def __init__(self, start, downloads, is_dark=False):
        from selenium import webdriver

        self.name, self.downloads = start.__name__ + "-dark" * is_dark, downloads
        self.driver = start(webdriver, downloads, is_dark)
        self.driver.command_executor.client_config.websocket_timeout = 300  # for the whole print

    def open(self, anchor="", screen="laptop", report=REPORT):
        width, height = SCREENS[screen]
        self.driver.get("about:blank")
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport={"width": width, "height": height}
        )
        self.screen = screen
        self.driver.get(f"{report.as_uri()}#{anchor}")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def shown(self, selector):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.filter(each => each.checkVisibility())", selector)

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.05).until(lambda _: condition())

    def click(self, selector, then):
        """Click the first of these that can be seen, and wait until something else can."""
        element = self.shown(selector)[0]
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()
        self.wait(lambda: self.shown(then))

    def listed(self):
        return self.run(
            "return arguments[0].map(row => row.dataset.claim)", self.shown("#all-claims li")
        )

    def photograph(self, name):
        PICTURES.mkdir(exist_ok=True)
        self.driver.save_screenshot(PICTURES / f"{self.name}-{self.screen}-{name}.png")

    def printed(self, name):
        PICTURES.mkdir(exist_ok=True)
        path = PICTURES / f"{self.name}-{name}.pdf"
        pdf = self.driver.browsing_context.print(context=self.driver.current_window_handle)
        path.write_bytes(base64.b64decode(pdf))
        text = subprocess.check_output(["pdftotext", "-raw", path, "-"], text=True)
        return unicodedata.normalize("NFKC", text)  # ligatures


@pytest.fixture(scope="module", params=[chromium, firefox], ids=lambda start: start.__name__)
def start(request):
    return request.param


@pytest.fixture(scope="module")
def reader(start, tmp_path_factory):
    reader = Reader(start, tmp_path_factory.mktemp("downloads"))
    yield reader
    reader.driver.quit()


@pytest.fixture(scope="module")
def claims():
    return {c["id"]: c for c in json.loads((ROOT / "figures/claims.json").read_bytes())["claims"]}


@pytest.fixture
def failure(claims):
    return next(claim for claim in claims.values() if claim["verdict"] == "not replicated")


def test_the_file_is_small_and_asks_for_no_other(reader):
    assert REPORT.stat().st_size < 10e6
    reader.open()
    assert reader.run("return performance.getEntriesByType('resource').length") == 0
    drawn = reader.run("return [...document.images].map(image => image.naturalWidth > 0)")
    assert drawn == [True] * len(list(ROOT.glob("results/default/figures/*/*.png")))
    lost = """return [...document.querySelectorAll("a[href^='#']")]
        .map(link => link.hash.slice(1).split("?")[0]).filter(id => !document.getElementById(id))"""
    assert reader.run(lost) == []


@pytest.mark.parametrize("screen", SCREENS)
def test_every_view_fits_the_screen_with_its_formulas(reader, screen):
    reader.open(screen=screen)
    reader.photograph("overview")
    too_wide = """return [...document.querySelectorAll(".view")].flatMap(view => {
        view.classList.add("shown");
        const boxes = [view, ...view.querySelectorAll("div.math")];
        const wide = boxes.filter(box => box.scrollWidth > box.clientWidth + 1);
        view.classList.remove("shown");
        return wide.map(box => `${view.id}: ${box.textContent.slice(0, 40)}`);
    })"""
    assert reader.run(too_wide) == []
    prose = reader.run("return [...document.querySelectorAll('article')].map(a => a.textContent)")
    assert not {"$", "\\", "^", "\ue000"} & set("".join(prose))


@pytest.mark.parametrize("screen", SCREENS)
def test_a_failed_claim_is_whole_and_linked_both_ways(reader, failure, screen):
    reader.open(failure["id"], screen)
    reader.photograph("claim")
    assert reader.shown(".reason")[0].text.startswith("Why.")
    tests = failure["checks"] + failure["controls"] + failure["positive_controls"]
    assert len(reader.shown("tr.failed")) == sum(test["passed"] is False for test in tests) > 0
    # An 8-point label, drawn at 170 dots an inch, is at least 10 pixels high.
    (picture,) = reader.shown("figure img")
    assert picture.size["width"] / picture.get_property("naturalWidth") * 8 * 170 / 72 >= 10
    reader.click(".enlarge", then="dialog img")
    reader.photograph("enlarged")
    reader.click("dialog button", then="body:not(:has(dialog[open]))")
    reader.click(".links a", then="article")
    reader.photograph("article")
    reader.click(f"article a[href='#{failure['id']}']", then=".reason")


def test_filters_live_in_the_address_and_survive_back(reader, claims):
    reader.open()
    count = int(reader.shown(".tally a[href*='not']")[0].text)
    reader.click(".tally a[href*='not']", then="#all-claims")
    assert [claims[id]["verdict"] for id in reader.listed()] == ["not replicated"] * count

    reader.open("all-claims")
    assert sorted(reader.listed()) == sorted(claims)
    reader.shown("input")[0].send_keys("MEYN  averag")
    reader.shown("select[name=verdict]")[0].send_keys("replicated")
    found, address = reader.listed(), reader.driver.current_url
    assert {(id.partition(".")[0], claims[id]["verdict"]) for id in found} == {
        ("qsa", "replicated")
    }
    reader.photograph("search")
    reader.click(f"#all-claims a[href='#{found[-1]}']", then=".tests")
    reader.driver.back()
    reader.wait(lambda: reader.listed() == found)
    assert reader.shown("input")[0].get_property("value") == "MEYN  averag"
    assert reader.run("return scrollY") > 0
    reader.open(address.partition("#")[2])
    assert reader.listed() == found


def test_the_keyboard_reaches_an_article_in_a_few_stops(reader):
    from selenium.webdriver import ActionChains, Keys

    reader.open()
    keys = [Keys.TAB, Keys.TAB, Keys.ENTER]
    ActionChains(reader.driver).send_keys(*keys).pause(0.5).send_keys(*keys[1:]).perform()
    reader.wait(lambda: reader.shown("article"))


def test_a_claims_data_downloads(reader, failure):
    reader.open(failure["id"])
    reader.click("a.table", then="figure")
    expected = (ROOT / failure["figure"]).with_suffix(".csv")
    saved = reader.downloads / f"{expected.parent.name}-{expected.name}"
    reader.wait(lambda: saved.exists() and saved.read_bytes() == expected.read_bytes())


def test_print_has_every_row_and_closed_section(reader, claims):
    reader.open()
    text = reader.printed("whole")
    assert {*re.findall(r"^(\w+\.\w+) ·", text, re.MULTILINE)} == claims.keys()
    tests = sum(len(c["checks"] + c["controls"] + c["positive_controls"]) for c in claims.values())
    assert len(re.findall(r"[✓✗?]\s*(?:passed|failed|undecided)", text)) == tests
    assert {*re.findall(r"ratecheck run (\w+\.\w+)", text)} >= claims.keys()


def test_the_dark_theme(start, failure, tmp_path):
    reader = Reader(start, tmp_path, is_dark=True)
    try:
        reader.open(failure["id"])
        reader.photograph("claim")
        ground = reader.run("return getComputedStyle(document.body).backgroundColor")
        assert max(map(int, re.findall(r"\d+", ground))) < 50
    finally:
        reader.driver.quit()


def test_a_command_from_the_printed_page_rebuilds_its_figure(reader, pristine, clone):
    reader.open("walk.variance", report=pristine / "results/report.html")
    (command,) = re.findall(r"ratecheck run \S+\.png", reader.printed("toy"))
    figure = clone / Path(command.split()[-1])
    figure.unlink()
    clone.run(*command.split())
    assert figure.read_bytes() == (pristine / "figures/walk/positions.png").read_bytes()
