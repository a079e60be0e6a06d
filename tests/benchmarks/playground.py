"""How long the playground takes to recheck a 50-line proof: `python -m tests.benchmarks.playground`."""

import http.client
import json
from statistics import median, quantiles
from time import perf_counter
from urllib.parse import urlsplit

import psutil

from cilogic.web.server import Playground
from tests.benchmarks.homework import EDITED_REASON, textbook_proof
from tests.browser import chromium

ROUNDS = 40

# From the key going down to the frame after the new marks have been put in place.
_STOPWATCH = """() => { window.lap = new Promise((resolve) => {
  addEventListener("keydown", (event) => {
    const watch = new MutationObserver(() => {
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
    });
    watch.observe(document.getElementById("theorems"), { childList: true });
  }, { once: true, capture: true });
}); }"""


def cpu_milliseconds(processes):
    return 1000 * sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running())


def requests(playground, job, texts, verdict):
    """The wall times, and the mean CPU time."""
    connection = http.client.HTTPConnection(urlsplit(playground.url).netloc)

    def timed(text):
        start = perf_counter()
        connection.request("POST", f"/api/{job}", json.dumps({"text": text}), {"Content-Type": "application/json"})
        if (found := json.load(connection.getresponse())["verdict"]) != verdict:
            raise SystemExit(f"expected {verdict}, found {found}")
        return 1000 * (perf_counter() - start)

    timed(texts[0])
    processes = [psutil.Process(), psutil.Process(playground.lanes[job].worker.pid)]
    before = cpu_milliseconds(processes)
    times = [timed(text) for text in texts[1:]]
    return times, (cpu_milliseconds(processes) - before) / len(times)


def keystrokes(url):
    """Each key lengthens a number in line 45, which stays true."""
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1400})
        page.goto(url)
        page.wait_for_selector("#proof iframe")
        page.get_by_label("Script", exact=True).press("ControlOrMeta+a")
        before_cursor, reason, rest = textbook_proof().partition(EDITED_REASON)
        page.keyboard.insert_text(reason + rest)
        page.keyboard.press("ControlOrMeta+Home")
        page.keyboard.insert_text(before_cursor)
        page.wait_for_selector("#status.proved")
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        page.wait_for_selector("#proof .verdict.proved")
        times, before = [], cpu_milliseconds(processes)
        for _ in range(ROUNDS):
            page.evaluate(_STOPWATCH)
            page.keyboard.press("7")
            times.append(page.evaluate("window.lap"))
        if not page.locator("#status.proved").count():
            raise SystemExit("the edited proof is not valid")
        return times, (cpu_milliseconds(processes) - before) / ROUNDS


def main():
    texts = [textbook_proof(f"{number}1") for number in range(ROUNDS + 1)]
    false = [text.replace("P(D8 or T8) <= 0.4", "P(D8 or T8) <= 0.0") for text in texts]
    slips = [text.replace(EDITED_REASON, " by inclusion_exclusion prior8, QU1") for text in texts]
    with Playground(0, 60, 1024) as playground:
        advice = requests(playground, "advice", slips, "invalid")
        rows = {
            "keystroke to painted marks, in Chromium": keystrokes(playground.url),
            "request, with one line changed": requests(playground, "marks", texts, "valid"),
            "request, with that line made false": requests(playground, "marks", false, "invalid"),
            "request for advice on a missing citation": advice,
        }
    print("| A 50-line proof | Median, ms | 95th percentile, ms | CPU of all processes, ms |\n|---|---|---|---|")
    for name, (times, cpu) in rows.items():
        print(f"| {name} | {median(times):.0f} | {quantiles(times, n=20)[-1]:.0f} | {cpu:.0f} |")


if __name__ == "__main__":
    main()
