// What all of gputally's pages share: a view that lives in the address, the theme, search, and keys.
/* exported recalled, remember, switchTheme, matcherOf, rove */

const viewState = new URLSearchParams(location.hash.slice(1));
const recalled = name => viewState.get(name);
let isSaving = false;

function saveView() {
  isSaving = false;
  try {
    history.replaceState(null, "", `${location.href.split("#")[0]}#${viewState}`);
  } catch {
    // A page inside a notebook has no address of its own.
  }
}

// A false or empty value is the default, and is left out. Browsers limit how often an address may change.
function remember(changes) {
  const before = String(viewState);
  for (const [name, value] of Object.entries(changes)) {
    if (value) viewState.set(name, value);
    else viewState.delete(name);
  }
  if (String(viewState) === before || isSaving) return;
  isSaving = true;
  setTimeout(saveView, 120);
}

addEventListener("hashchange", () => location.reload());

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function showTheme() {
  document.documentElement.dataset.theme = recalled("theme") ?? (prefersDark.matches ? "dark" : "light");
  dispatchEvent(new Event("theme"));
}

function switchTheme() {
  remember({theme: document.documentElement.dataset.theme === "dark" ? "light" : "dark"});
  showTheme();
}

prefersDark.addEventListener("change", showTheme);
showTheme();

// One spelling for the ways in which a shape is typed: 64×1, 64 x 1, 64*1 and (64, 1).
const searchable = text => text.toLowerCase().replace(/(\d)\s*[x\u00d7*,]\s*(?=\d)/g, "$1x").replace(/\s*\/\s*/g, "/");

// Every word must match. A word may have * for anything, | for or, and - before it for not.
function matcherOf(query) {
  const tests = searchable(query).split(/[\s"'(),]+|<<<|>>>/).filter(Boolean).map(word => {
    const isWanted = !/^-./.test(word);
    const choices = word.slice(isWanted ? 0 : 1).split("|").filter(Boolean).map(choice => choice.split(/\.?\*|\.\.+|\u2026/));
    const has = (text, pieces) => {
      let at = 0;
      return pieces.every(piece => (at = text.indexOf(piece, at)) >= 0 && (at += piece.length) >= 0);
    };
    if (/^(#|device:)\d+$/.test(word)) return text => `${text} `.includes(` ${word} `);
    return text => choices.some(pieces => has(text, pieces)) === isWanted;
  });
  return text => tests.every(test => test(text));
}

// Makes the items one stop for Tab. The arrow keys move among them, and Enter presses one.
function rove(items) {
  const order = [...items];
  order.forEach((item, position) => {
    item.setAttribute("tabindex", position ? -1 : 0);
    item.addEventListener("keydown", event => {
      const step = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity}[event.key];
      if (event.key === "Enter" && !item.matches("button")) item.dispatchEvent(new MouseEvent("click", {bubbles: true}));
      if (!step) return;
      const next = order[Math.max(0, Math.min(order.length - 1, position + step))];
      event.preventDefault();
      for (const other of order) other.setAttribute("tabindex", other === next ? 0 : -1);
      next.focus();
    });
  });
  return items;
}
