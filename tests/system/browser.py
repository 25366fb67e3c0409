"""Opens a page in headless Chromium, and asks it what it has drawn."""

import html
import json
import re
import shutil
import unittest

# Runs after the page, whose own policy forbids any script and so is taken out first. That also
# leaves only the escaping between a user's text and the browser.
SURVEY = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
const survey = {
    text: document.body.innerText,
    tags: [...new Set(all("*").map(element => element.localName))],
    scripts: document.scripts.length - 1,
    attributes: [...new Set(all("*").flatMap(element => element.getAttributeNames()))],
    fetched: performance.getEntriesByType("resource").length,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    broken_links: all("a").filter(a => !document.querySelector(a.getAttribute("href"))).length,
    charts: all("svg").map(svg => ({
        title: svg.getAttribute("aria-label"),
        height: box(svg).height,
        marks: [...svg.querySelectorAll("rect, circle, path")].map(mark => ({
            tip: mark.textContent, kind: mark.localName, x: box(mark).x, y: box(mark).y})),
        strays: [...svg.children].filter(mark => mark.getAttribute("d") !== ""
            && !within(box(mark), box(svg))).map(mark => mark.outerHTML)})),
};
document.documentElement.textContent = JSON.stringify(survey);
</script>"""


def survey(test, page, width=1280):
    """Skips the test if there is no Chromium."""
    if not shutil.which("chromium"):
        raise unittest.SkipTest("chromium is not installed")
    bare, policies = re.subn(r"<meta http-equiv=Content-Security-Policy[^>]*>", "", page)
    test.assertEqual(policies, 1)
    command = (
        *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        *(f"--window-size={width},900", f"--user-data-dir={test.folder / 'browser'}"),
        test.write("surveyed.html", bare + SURVEY).as_uri(),
    )
    dump = test.assert_ok(test.spawn(*command).finish()).stdout
    return json.loads(html.unescape(re.search(r"<html[^>]*>(.*)</html>", dump, re.DOTALL)[1]))
