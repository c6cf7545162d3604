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
  if (event.target.name === "verdict") event.target.form.note.required = event.target.value === "overturned";
});
