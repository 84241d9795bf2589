"""Open built pages and decks in a browser, and list what is wrong with them."""

from contextlib import contextmanager

DESKTOP = {"width": 1366, "height": 900}
PHONE = {"width": 390, "height": 800}
SMALLEST_SLIDE_TEXT = 20  # px on a 1280 x 720 slide

# Whether all of an element is on the screen, and nothing covers its middle.
ON_SCREEN = """(element) => {
  const { top, bottom, left, right } = element.getClientRects()[0];
  const uppermost = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
  return top >= 0 && bottom <= innerHeight && right <= innerWidth && element.contains(uppermost);
}"""

# On a phone: what is cut off with no cue to swipe, and explorers that do not fit the screen.
PHONE_FAULTS = """() => {
  const faults = [];
  for (const formula of document.querySelectorAll(".bd-article .math > mjx-container")) {
    const edge = formula.closest("div.math, .box, section").getBoundingClientRect().right;
    const cut = [formula, formula.firstChild]
      .some((e) => e.getBoundingClientRect().right > edge + 2);
    if (cut && !formula.closest(".more-right")) faults.push("cut: " + formula.textContent);
  }
  for (const explorer of document.querySelectorAll(".explorer")) {
    const room = innerHeight - document.querySelector(".bd-header-article").offsetHeight;
    const panel = explorer.querySelector("svg").getBoundingClientRect().height;
    if (explorer.scrollHeight > room || panel < 170) faults.push("misfit: " + explorer.innerText);
  }
  return faults;
}"""

MATHS_FAULTS = r"""() => {
  const faults = [];
  for (const error of document.querySelectorAll("mjx-merror"))
    faults.push("broken formula: " + error.textContent);
  for (const text of document.querySelectorAll("mjx-assistive-mml mtext[mathcolor=red]"))
    faults.push("unknown TeX command: " + text.textContent);
  const notProse = "pre, code, .sig, .field-list strong, script, style, mjx-container";
  const walker = document.createTreeWalker(
    document.querySelector(".bd-article, .slides"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement } = walker.currentNode;
    if (parentElement.closest(notProse)) continue;
    if (/\$|\\[a-zA-Z(\[]|\*\*/.test(data)) faults.push("unrendered: " + data.trim().slice(0, 80));
  }
  return faults;
}"""

SLIDE_FAULTS = """(smallest) => {
  const slide = Reveal.getCurrentSlide(), scale = Reveal.getScale(), faults = new Set();
  const frame = Reveal.getSlidesElement().getBoundingClientRect();
  for (const element of slide.querySelectorAll("*")) {
    if (element.closest("aside, svg *, mjx-math *, mjx-assistive-mml")) continue;
    const box = element.getBoundingClientRect();
    if (!element.checkVisibility() || !box.width) continue;
    if (box.bottom > frame.bottom + 1) faults.add("overflows at the bottom");
    if (box.right > frame.right + 1 || box.left < frame.left - 1) faults.add("overflows sideways");
    const step = element.closest(".step")?.getBoundingClientRect();
    if (step && element.matches(".picture") && box.bottom > step.bottom + 1)
      faults.add("the figure runs into the text below it");
    const size = parseFloat(getComputedStyle(element).fontSize);
    const hasText = [...element.childNodes].some((node) => node.data?.trim());
    if (hasText && size < smallest && !element.closest("sub, sup"))
      faults.add(`text of ${size}px: ${element.textContent.slice(0, 30)}`);
  }
  return [...faults].map((fault) => `${slide.querySelector("h1, h2").textContent}: ${fault}`);
}"""


@contextmanager
def opened(browser, url, faults, loaded=None, **context_options):
    """A ready page. Script errors, missing files and outside requests go into ``faults``.

    The set ``loaded`` gets the address of everything that the page asks for.
    """
    context = browser.new_context(**{"viewport": DESKTOP, **context_options})
    page = context.new_page()
    page.set_default_timeout(120_000)

    def refuse(route):
        faults.append(f"request to another host: {route.request.url}")
        route.abort()

    def note_failure(request):
        if request.failure != "net::ERR_ABORTED":  # as when a click leaves amid a link's preview
            faults.append(f"failed to load: {request.url} ({request.failure})")

    context.route(lambda url: url.startswith(("http:", "https:")), refuse)
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on("requestfailed", note_failure)
    if loaded is not None:
        page.on("request", lambda request: loaded.add(request.url))
    try:
        page.goto(url)
        if context_options.get("java_script_enabled", True):
            settled(page)
        yield page
    finally:
        context.close()


def settled(page):
    page.wait_for_selector("html[data-ready]", state="attached")
    return page


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((box) => (box.open = true))")


def sideways_scroll(page):
    """By how many pixels the page is wider than the window."""
    return page.evaluate("document.documentElement.scrollWidth - innerWidth")


def each_slide(page):
    """Turn the pages as a clicker does, pausing when a slide is fully shown."""
    for number in range(page.evaluate("Reveal.getTotalSlides()")):
        for _ in range(page.locator("section.present .fragment").count()):
            page.keyboard.press("PageDown")
        assert page.evaluate("Reveal.getIndices().h") == number
        assert page.locator("section.present .fragment:not(.visible)").count() == 0
        yield number
        page.keyboard.press("PageDown")


def slide_faults(page):
    return page.evaluate(SLIDE_FAULTS, SMALLEST_SLIDE_TEXT)


def maths_faults(page):
    return page.evaluate(MATHS_FAULTS)
