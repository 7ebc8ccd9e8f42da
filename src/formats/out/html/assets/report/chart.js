// Axes for the plots.

function linearTicks(low, high, wanted) {
  const rough = (high - low) / wanted || 1, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough), ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high && ticks.length < 40; count++) ticks.push(count * step);
  return ticks;
}

const largest = values => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = values => values.reduce((a, b) => Math.min(a, b), Infinity);

// An axis gives a value's place from 0 to 1, and its ticks as [value, label].
function linearAxis(low, high, unit) {
  high += high === low;
  return {at: value => (value - low) / (high - low),
          ticks: linearTicks(low, high, 5).map(tick => [tick, scaled(tick, unit)])};
}

function logAxis(values, label) {
  const low = Math.floor(Math.log10(smallest(values)) - 0.05), high = Math.ceil(Math.log10(largest(values)) + 0.05);
  const ticks = Array.from({length: high - low + 1}, (_, step) => Number("1e" + (low + step)));
  return {at: value => (Math.log10(value) - low) / (high - low), low: ticks[0], high: ticks.at(-1),
          ticks: ticks.map(tick => [tick, label(tick)])};
}

function plot({width, height, across, up, title, caption}) {
  const left = 84, right = width - 24, top = 10, bottom = height - 40;
  const every = Math.ceil(across.ticks.length * (12 + 7 * largest(across.ticks.map(tick => tick[1].length))) / (right - left));
  const x = value => left + across.at(value) * (right - left), y = value => bottom - up.at(value) * (bottom - top);
  const root = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title},
    up.ticks.map(([tick, label]) => [
      svg("line", {class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick)}),
      svg("text", {class: "dim", x: left - 8, y: y(tick) + 4, "text-anchor": "end"}, label)]),
    across.ticks.map(([tick, label], position) => [
      svg("line", {class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom}),
      position % every === 0 && svg("text", {class: "dim", x: x(tick), y: bottom + 16, "text-anchor": "middle"}, label)]),
    svg("text", {class: "dim", x: width / 2, y: height - 5, "text-anchor": "middle"}, caption));
  return {root, x, y, left, right, add: (...children) => fill(root, {}, children)};
}

// Plots are drawn at about the size at which they are shown, so that their text matches the page's.
const pageWidth = () => Math.max(260, byId("kernels").clientWidth - 36);
const panelWidth = () => pageWidth() >= 992 ? (pageWidth() - 32) / 2 : pageWidth();
const legendOf = (...entries) => html("div", {class: "legend"}, entries.flat().filter(Boolean).map(entry => html("span", {}, entry.key, entry.text)));
const familyKeys = shown => [...new Set(shown.map(kernel => Math.min(kernel.colour, COLOURS)))].sort()
  .map(colour => ({key: swatch(colour), text: colour < COLOURS ? families[colour].brief : "other kernels"}));
