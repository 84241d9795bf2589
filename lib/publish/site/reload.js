// `bayes-course serve` adds this to each page: reload after a build, and show why one failed.
{
  const shown = document.currentScript.dataset.build;
  const banner = document.createElement("pre");
  banner.role = "alert";
  banner.style.cssText = `position: fixed; inset: auto 0 0; z-index: 9999; margin: 0; padding: 1em;
    max-height: 40vh; overflow: auto; white-space: pre-wrap; color: #fff; background: #8a1c1c`;

  const ask = async () => {
    try {
      const { build, fault } = await (await fetch("/.build")).json();
      if (build !== shown) return location.reload(); // the browser keeps the place
      if (banner.textContent !== fault) banner.textContent = fault;
      if (!fault) banner.remove();
      else if (!banner.isConnected) document.body.append(banner);
    } catch {
      // The server has stopped, and may start again.
    }
    setTimeout(ask, 100);
  };
  if (window === top) ask();
}
