// Shortcuts. Every page also works without them, by Tab and Enter.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select, audio");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;

  const step = { j: 1, k: -1 }[event.key];
  const target = [...document.querySelectorAll("[data-key]")].find((e) => e.dataset.key === event.key);
  if (step) {
    const rows = [...document.querySelectorAll("[data-row]")];
    rows[Math.max(0, rows.indexOf(document.activeElement) + step)]?.focus();
  } else if (target) {
    event.preventDefault();
    target.matches("a") ? target.click() : target.focus();
  }
});

// Asking here keeps the reviewer on the page; the server insists too.
document.addEventListener("click", (event) => {
  const button = event.target;
  if (button.name === "verdict") button.form.note.required = "needsNote" in button.dataset;
});

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Scrolls only the box, so that the page stays where the reviewer is.
function centre(box, element) {
  if (!element) return;
  const [outer, inner] = [box, element].map((each) => each.getBoundingClientRect());
  box.scrollTop += inner.top + inner.height / 2 - outer.top - outer.height / 2;
  box.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}

// Shows one finding's evidence. Without scripts, all of them are shown.
function choose(id, isAsked) {
  const finding = document.getElementById(id);
  if (!finding?.matches(".finding")) return;
  const { file, page, start } = finding.dataset;
  all(".finding").forEach((each) => (each.hidden = each !== finding));
  all("rect[data-finding]").forEach((each) => each.toggleAttribute("hidden", each.dataset.finding !== id));
  all("a[href^='#finding-']").forEach((each) => each.toggleAttribute("aria-current", each.hash === `#${id}`));
  all(".passage").forEach((box) => centre(box, box.querySelector("[aria-current]")));
  for (const figure of all("figure")) {
    const isOwn = figure.dataset.file === file;
    figure.hidden = file !== undefined && !isOwn;
    for (const viewer of all(".viewer", figure)) {
      viewer.hidden = isOwn && viewer.dataset.page !== page;
      centre(viewer, viewer.querySelector("rect:not([hidden])"));
    }
    const player = figure.querySelector("audio");
    player?.pause();
    if (player && isOwn && start) {
      player.currentTime = Number(start);
      if (isAsked) player.play().catch(() => {});
    }
  }
  if (isAsked) finding.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#finding-'], a.page");
  if (!link) return;
  event.preventDefault();
  if (link.hash) return choose(link.hash.slice(1), true);
  link.parentElement.classList.toggle("enlarged");
  centre(link.parentElement, link.querySelector("rect:not([hidden])") ?? link);
});

for (const player of all("audio[hidden]")) {
  player.hidden = !player.readyState;
  player.addEventListener("loadedmetadata", () => (player.hidden = false));
}
const isOnFinding = location.hash.startsWith("#finding-");
choose(isOnFinding ? location.hash.slice(1) : `finding-${document.getElementById("evidence")?.dataset.chosen}`);
