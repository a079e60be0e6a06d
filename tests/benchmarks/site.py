"""How soon a static site can be used, and how much it weighs: `python -m tests.benchmarks.site`."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from cilogic.web.site.archives import files_in
from tests.benchmarks.playground import cpu_milliseconds, keystrokes
from tests.browser import chromium
from tests.web.hosting import WebSpace, made_site

VISITS = 3
_STAGES = {"the editor": ".cm-line", "the first marks": "#editor .mark", "the first trace": "#proof iframe"}


def first_visit(url):
    """For each stage, the milliseconds and the CPU milliseconds since a new browser was sent there."""
    with chromium() as browser:
        page = browser.new_page()
        processes = psutil.Process().children(recursive=True)
        before = cpu_milliseconds(processes)
        page.goto(url, wait_until="commit")
        for selector in _STAGES.values():
            page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector, timeout=120_000)
            processes = psutil.Process().children(recursive=True)
            yield page.evaluate("performance.now()"), cpu_milliseconds(processes) - before


def main():
    with TemporaryDirectory() as folder, WebSpace(folder) as space:
        made_site(Path(folder))
        print(f"The folder holds {sum(map(len, files_in(Path(folder)).values())) / 1e6:.1f} MB.")
        visits = [list(first_visit(space.url)) for _ in range(VISITS)]
        rechecks, recheck_cpu = keystrokes(space.url)
    print("| Until | Median, ms | CPU of all processes, ms |\n|---|--:|--:|")
    for name, stage in zip(_STAGES, zip(*visits, strict=True), strict=True):
        times, cpu = zip(*stage, strict=True)
        print(f"| {name} | {median(times):,.0f} | {median(cpu):,.0f} |")
    print(f"| new marks, after a keystroke in a 50-line proof | {median(rechecks):,.0f} | {recheck_cpu:,.0f} |")


if __name__ == "__main__":
    main()
