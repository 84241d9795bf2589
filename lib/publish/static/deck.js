// Start reveal.js once the maths is set, since fitting and printing measure each slide.
(() => {
  "use strict";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const address = new URLSearchParams(location.search);
  const printing = address.has("print-pdf");

  // Shrink the content of a slide, in steps of 3%, until all of it shows.
  function fit(slide) {
    const content = slide.querySelector(".content");
    if (!content) return;
    const parts = all(".step, .picture, mjx-math, table", content);
    const overflows = () => {
      const room = content.getBoundingClientRect();
      return parts.some((part) => {
        const box = part.getBoundingClientRect();
        const beyond = box.bottom > room.bottom + 1 || box.right > room.right + 1;
        return box.width && beyond && !part.closest("details:not([open]) > :not(summary)");
      });
    };
    slide.classList.add("measured");
    for (let scale = 1; scale > 0.05; scale *= 0.97) {
      content.style.setProperty("--fit", scale);
      if (!overflows()) break;
    }
    slide.classList.remove("measured");
  }

  // reveal.js ignores keys while an input has the focus. A slider gives it up when the mouse lets
  // go, and at any key but those that move it.
  function keepKeysForPresenting() {
    const release = () => document.activeElement.closest(".slides") && document.activeElement.blur();
    addEventListener("pointerup", ({ target }) => {
      if (target.closest("input[type=range], label, summary")) setTimeout(release);
    });
    const slidersOwn = /^(Arrow|Home|End|Tab|Shift)/;
    const onKey = (event) => {
      if (!event.target.matches("input[type=range]") || slidersOwn.test(event.key)) return;
      if (event.key.startsWith("Page")) event.preventDefault();
      release();
    };
    addEventListener("keydown", onKey, true);
  }

  // Tab reaches only what the room can see.
  function confineFocus() {
    for (const slide of Reveal.getSlides())
      slide.inert = slide !== Reveal.getCurrentSlide() && !Reveal.isOverview();
    for (const step of all(".fragment")) step.inert = !step.classList.contains("visible");
  }

  // The speaker view is a window that the deck opened, with copies of the deck in frames. They
  // exchange the positions of sliders and folds by messages, which also pass between local files.
  function mirrorControls() {
    const controls = all(".slides :is(input[type=range], details)");
    const read = (control) => control.open ?? control.value;
    const isCopy = address.has("receiver");
    let speakerView = null;
    let agreed = controls.map(read);
    const partners = () => {
      if (isCopy) return [top.opener];
      return Array.from({ length: speakerView?.length ?? 0 }, (_, at) => speakerView[at]);
    };
    const send = (message, except) => {
      for (const partner of partners()) if (partner !== except) partner?.postMessage(message, "*");
    };
    const onChange = ({ target }) => {
      const at = controls.indexOf(target);
      if (at < 0 || read(target) === agreed[at]) return;
      agreed = controls.map(read);
      send({ deckControls: agreed });
    };
    addEventListener("input", onChange, true);
    addEventListener("toggle", onChange, true);
    addEventListener("message", ({ source, data }) => {
      if (isCopy ? source !== top.opener : source?.top?.opener !== window) return;
      speakerView = source.top;
      if (data === "deck-controls?") source.postMessage({ deckControls: agreed }, "*");
      if (!data?.deckControls) return;
      agreed = data.deckControls;
      controls.forEach((control, at) => {
        if (read(control) === agreed[at]) return;
        control[control.matches("details") ? "open" : "value"] = agreed[at];
        control.dispatchEvent(new Event("input", { bubbles: true }));
      });
      send(data, source);
    });
    if (isCopy) send("deck-controls?");
  }

  // A link into the site leads nowhere from a deck that stands alone, or from paper.
  function unlinkLocalFiles() {
    for (const link of all("a[href]"))
      if (link.protocol === "file:" || link.hostname === "localhost") link.removeAttribute("href");
  }

  // A line must not break between a formula and the punctuation after it.
  function attachPunctuation() {
    for (const formula of all("span.math")) {
      const next = formula.nextSibling;
      const marks = next?.nodeType === Node.TEXT_NODE && next.data.match(/^[.,;:?!)]+/);
      if (!marks) continue;
      next.splitText(marks[0].length);
      formula.append(next);
    }
  }

  async function start() {
    attachPunctuation();
    await MathJax.startup.defaultPageReady();
    const slides = all(".slides > section");
    slides.forEach(fit); // laying the slides out makes the browser fetch their fonts
    await Promise.allSettled(all("img").map((image) => image.decode()));
    await document.fonts.ready;
    slides.forEach(fit);
    if (printing || !("onSite" in document.body.dataset)) unlinkLocalFiles();
    const laidOut = printing && new Promise((resolve) => Reveal.on("pdf-ready", resolve));
    await Reveal.initialize({
      width: 1280,
      height: 720,
      margin: 0.03,
      center: false,
      controls: false,
      display: "flex",
      hash: true,
      slideNumber: "c/t",
      transition: "none",
      defaultTiming: 30, // for the title slide; the speaker view paces the rest by their notes
      pdfMaxPagesPerSlide: 1,
      pdfSeparateFragments: false,
      scrollActivationWidth: null,
      plugins: [RevealNotes],
    });
    await laidOut;
    if (!printing) {
      const moves = "slidechanged fragmentshown fragmenthidden overviewshown overviewhidden";
      for (const move of moves.split(" ")) Reveal.on(move, confineFocus);
      confineFocus();
      keepKeysForPresenting();
      mirrorControls();
      addEventListener("toggle", ({ target }) => fit(target.closest(".slides > section")), true);
    }
    document.documentElement.dataset.ready = "true";
  }

  window.MathJax = {
    options: { enableMenu: false },
    chtml: { matchFontHeight: false, scale: 1.02 },
    startup: { pageReady: start },
  };
})();
