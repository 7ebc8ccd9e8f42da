// The run, and what every part of the page uses. Text reaches the page only as text nodes.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const kernels = data.kernels;
const metricAt = new Map(data.metrics.map((metric, position) => [metric.name, position]));
const COLOURS = 8;

// A family is all the rows of one name. They share a colour, which goes by the family's time.
const families = sortedBy(data.families, family => family.time, -1);
families.forEach((family, colour) => Object.assign(family, {colour, kernels: []}));
kernels.forEach((kernel, row) => {
  const family = data.families[kernel.family], {name, brief, colour} = family;
  Object.assign(kernel, {row, name, brief, colour, family, shape: shapeOf(kernel), grid: kernel.grid.replaceAll("x", "\u00d7").replace("/", " / ")});
  family.kernels.push(kernel);
  kernel.variants.forEach((variant, position) => Object.assign(variant, {kernel, number: position + 1, source: kernel.source}));
});
for (const source of data.sources) source.meanings = new Map(Object.entries(source.meanings));
const hasSeveralDevices = new Set(data.sources.map(source => source.device)).size > 1;
for (const history of data.histories) kernels[history.row].history = history;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "tip") node.tip = value;
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(3).filter(child => child || child === 0));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function show(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children).hidden = false;
}

function scaled(value, unit) {
  if (value == null) return "\u2013";
  if (unit === "percent") return value.toFixed(1) + "%";
  const prefixed = suffix => ["", "k", "M", "G", "T", "P", "E"].map(prefix => " " + prefix + suffix);
  const steps = {bytes: prefixed("B"), "bytes/s": prefixed("B/s"), "flops/s": prefixed("FLOP/s"),
                 ns: [" ns", " \u00b5s", " ms", " s"]}[unit];
  if (!steps && Math.abs(value) < 1e6 && (Number.isInteger(value) || value >= 1000))
    return Math.round(value).toLocaleString("en");
  const suffixes = steps ?? prefixed("").map(suffix => suffix.trim());
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < suffixes.length; step++) value /= 1000;
  return (Number.isInteger(value) || value >= 1000 ? Math.round(value) : value.toPrecision(3)) + suffixes[step];
}

function sizeText(size) {
  return size ? size.slice(0, size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1).join("\u00d7") : "";
}

function shapeOf(kernel) {
  return sizeText(kernel.items) + (kernel.group ? " / " + sizeText(kernel.group) : "");
}

// A row with no value comes last either way.
function sortedBy(rows, key, sign) {
  return rows.map(kernel => [key(kernel), kernel]).sort(([a], [b]) =>
    a == null || b == null ? (a == null) - (b == null) : sign * (a < b ? -1 : a > b ? 1 : 0)).map(pair => pair[1]);
}

// A part is what advice and a dot are about: a variant, or a row that has none.
const partsOf = kernel => kernel.variants.length ? kernel.variants : [kernel];
const rowOf = part => part.kernel ?? part;
const findingsOf = part => part.advice?.findings ?? [];
const deviceOf = part => `device ${data.sources[part.source].device}`;
const placeOf = part => [rowOf(part).shape, hasSeveralDevices && deviceOf(part), part.number && `variant ${part.number}`]
  .filter(Boolean).join(", ");

const plural = (count, one, many = one + "s") => `${scaled(count)} ${count === 1 ? one : many}`;
const colourOf = position => position < COLOURS ? `var(--c${position})` : "var(--rest)";
const swatch = position => html("span", {class: "swatch", style: `background:${colourOf(position)}`});
const shareOf = kernel => data.run.total > 0 && kernel.time[1] != null ? 100 * kernel.time[1] / data.run.total : null;

// As in the terminal: a value that is there carries a mark, and one that is not is a word.
const SIGNS = {measured: "", estimated: "~", simulated: "^", undefined: "undef", suspect: "suspect",
               not_collected: "\u2013", unsupported: "n/a"};
const stateName = state => state.replace("_", " ");
const MARKS = {"?": "an estimate that may be off by more than a quarter, or a rate by 10 points",
               "*": "the counted launches disagree", "+": "timed while it was counted, and so ran alone"};
const reasons = data.reasons.map(text =>
  ({mark: text[0].trim(), state: text.slice(1, text.indexOf(":")), why: text.slice(text.indexOf(":") + 1)}));

function meaningOf(source, name) {
  const meanings = data.sources[source].meanings;
  return meanings.get(name) ?? meanings.get(name.replace(/\[\d+\]$/, ""));
}

// For going through every row, where valueOf() would be slow.
const stateOf = (kernel, name) => reasons[kernel.values[metricAt.get(name)][0]].state;
const numberOf = (kernel, name) => kernel.values[metricAt.get(name)][1];

function valueOf(kernel, name) {
  const [reason, value, total, margin, min, max, raw] = kernel.values[metricAt.get(name)];
  return {name, value, total, margin, min, max, raw, ...reasons[reason], ...meaningOf(kernel.source, name)};
}

function timeOf(kernel, name) {
  const descriptions = {total: "The time of all its launches together.", mean: "The mean time of a launch.",
                        median: "The median time of a launch."};
  return {name: name + " time", value: kernel.time[1 + Object.keys(descriptions).indexOf(name)], unit: "ns",
          ...reasons[kernel.time[0]], description: descriptions[name]};
}

const signOf = value => value.mark || SIGNS[value.state] || (value.qualifiers ? "#" : "");
const valueText = value => (value.value == null ? "" : scaled(value.value, value.unit)) + signOf(value);
const stateText = value => stateName(value.state) + (value.why ? ": " + value.why : "");
const rangeText = value => value.min != null && `${scaled(value.min, value.unit)} to ${scaled(value.max, value.unit)}`;
const marginText = value => value.margin != null && value.value != null && value.state === "estimated" &&
  `within ${value.unit === "percent" ? value.margin.toFixed(1) + " points" : scaled(value.margin, value.unit)}`;
const meaningLines = meaning => [meaning.description, meaning.per && `Divide by: ${meaning.per}`,
  meaning.high && `When high: ${meaning.high}`, ...(meaning.traps ?? []).map(trap => `Trap: ${trap}`),
  ...(meaning.qualifiers ?? []).map(text => `# ${text}`)].filter(Boolean);
const valueTip = value => [value.name, value.description, rangeText(value) && `over launches: ${rangeText(value)}`,
  marginText(value), value.mark && `${value.mark} ${MARKS[value.mark]}`, stateText(value), ...value.qualifiers ?? []]
  .filter(Boolean).join("\n");

// `chosen` is a row, and `chosenPart` one of its variants or the row itself.
let chosen = null, chosenPart = null;
const choiceListeners = [], revealListeners = [], layoutListeners = [];

function choose(kernel, part = partsOf(kernel)[0]) {
  chosen = kernel;
  chosenPart = part;
  remember({row: kernel.row > 0 && kernel.row + 1, variant: part !== partsOf(kernel)[0] && (part.number ?? "all")});
  for (const listener of choiceListeners) listener(kernel);
}

// From a chart to the row and its panels.
function reveal(part) {
  choose(rowOf(part), part.number ? part : undefined);
  for (const listener of revealListeners) listener(chosen);
}

function showTip(text, x, y) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  tip.style.left = Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 24)) + "px";
  tip.style.top = (y + tip.offsetHeight + 24 < innerHeight ? y + 16 : y - tip.offsetHeight - 8) + "px";
}

// Any element may have a `tip`: text, or a function of the event that gives text.
function tipFor(event) {
  let node = event.target;
  while (node && !node.tip) node = node.parentNode;
  return typeof node?.tip === "function" ? node.tip(event) : node?.tip;
}

addEventListener("pointermove", event => showTip(tipFor(event), event.clientX, event.clientY));
addEventListener("focusin", event => {
  const box = event.target.getBoundingClientRect();
  showTip(event.target.matches(":focus-visible") && tipFor(event), box.left, box.bottom - 12);
});
addEventListener("keydown", event => event.key === "Escape" && showTip(null));
addEventListener("focusout", () => showTip(null));
addEventListener("wheel", () => showTip(null));
