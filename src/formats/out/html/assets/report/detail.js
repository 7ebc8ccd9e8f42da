// All about the chosen kernel.

const panel = (title, content, wide) => content && html("div", {class: wide && "wide"}, html("h3", {}, title), content);

function findingBlock(finding) {
  const gain = finding.most_gain_percent != null &&
    ` At most ${Math.ceil(finding.most_gain_percent)}% of its time can be gained` +
    (finding.short_of ? ` without ${finding.short_of}.` : ".");
  return html("div", {class: "finding " + finding.kind},
    html("p", {}, html("b", {}, finding.title, finding.state !== "measured" && ` (${finding.state})`, ". "),
         finding.because, gain),
    html("p", {class: "try"}, html("b", {}, "Try: "), finding.try));
}

function adviceOf(kernel) {
  const advice = kernel.advice, findings = findingsOf(kernel);
  const open = advice?.decided_by && html("p", {class: "dim"},
    `Undecided: ${advice.undecided.map(rule => rule.replaceAll("_", " ").replace(/^(l\d|dram)/, word => word.toUpperCase())).join(", ")}. A run with `,
    html("code", {}, "-e " + advice.decided_by), " would decide.");
  return html("div", {}, findings.map(findingBlock), open,
              !findings.length && !open && html("p", {class: "dim"}, "No rule applies, on what this device can count."));
}

// One launch a point; or, for many, the mean of neighbours in a band from their least to their most.
function spreadOf(kernel) {
  const {times, timed} = kernel.history;
  if (times.length < 2) return null;
  const buckets = times.map(time => Array.isArray(time) ? time : [time, time, time]);
  const [, , , median, least, most] = kernel.time, colour = colourOf(kernel.row);
  const across = {at: launch => (launch - 0.5) / timed,
                  ticks: linearTicks(1, timed, Math.min(timed - 1, 6)).map(tick => [tick, scaled(tick)])};
  const margin = Math.max(0.1 * (most - least), 0.03 * median);
  const up = linearAxis(Math.max(0, least - margin), most + margin, "ns");
  const chart = plot({width: 620, height: 180, across, up, title: "Time of each launch",
    caption: `${plural(timed, "timed launch", "timed launches")}: least ${scaled(least, "ns")}, ` +
             `median ${scaled(median, "ns")}, most ${scaled(most, "ns")}`});
  return chart.add(buckets.map(([mean, low, high], position) => {
    const x = chart.x(0.5 + (position + 0.5) * timed / buckets.length);
    const tip = low === high ? scaled(mean, "ns") : `${scaled(low, "ns")} to ${scaled(high, "ns")}`;
    return [low < high && svg("line", {x1: x, x2: x, y1: chart.y(low), y2: chart.y(high), stroke: colour,
                                       "stroke-width": 2, opacity: 0.4, tip}),
            svg("circle", {cx: x, cy: chart.y(mean), r: buckets.length > 80 ? 1.6 : 3, fill: colour, tip})];
  }), svg("line", {class: "roof", "stroke-dasharray": "4 4", x1: chart.left, x2: chart.right,
                   y1: chart.y(median), y2: chart.y(median)}));
}

// "XCC 2, INSTANCE 5" for a position among dimensions such as "XCC=8 INSTANCE=16".
function instanceName(strip, position) {
  return (strip.dimensions ?? `instance=${strip.values.length}`).split(" ").reverse().map(dimension => {
    const [name, size] = dimension.split("="), index = position % size;
    position = Math.floor(position / size);
    return `${name} ${index}`;
  }).reverse().join(", ");
}

// Other profilers' files may have instances as metrics of their own: NAME[0], NAME[1] and so on,
// perhaps with gaps. A gap is a null.
function stripsOf(kernel) {
  const strips = [...kernel.history.strips], gravity = Object.keys(SIGNS), partsOf = new Map();
  for (const metric of data.metrics) {
    const [, name, position] = metric.name.match(/^(.+)\[(\d{1,4})\]$/) ?? [];
    if (!name || strips.some(strip => strip.name === name)) continue;
    if (!partsOf.has(name)) partsOf.set(name, []);
    partsOf.get(name)[position] = valueOf(kernel, metric.name);
  }
  for (const [name, parts] of partsOf) {
    const values = Array.from(parts, part => part?.value ?? null), present = parts.filter(part => part.value != null);
    if (present.length < 2 || !values.some(Boolean)) continue;
    const {state, why} = sortedBy(present, part => gravity.indexOf(part.state), -1)[0];
    strips.push({name, state, why, values});
  }
  return sortedBy(strips, strip => largest(knownOf(strip)) / (meanOf(knownOf(strip)) + 100), -1).slice(0, 12);
}

const knownOf = strip => strip.values.filter(value => value != null);
const meanOf = values => values.reduce((a, b) => a + b) / values.length;

// Where a file's numbers have gaps, one number may hold two instances, so none is called hot.
function stripOf(strip) {
  const name = html("span", {class: "code", tip: strip.name}, strip.name + SIGNS[strip.state].replace(/\w+/, ""));
  if (strip.state === "suspect") return html("div", {class: "strip"}, name, html("span", {class: "suspect"}, stateText(strip)));
  const values = strip.values, known = knownOf(strip), most = largest(known), mean = meanOf(known);
  const hasGaps = known.length < values.length, isHot = value => !hasGaps && value > 1.5 * mean && value > 0.75 * most;
  const verdict = hasGaps ? `${known.length} of [0] to [${values.length - 1}] are in the run` :
    most < 1.05 * mean ? "even" : `${(most / mean).toFixed(1)}\u00d7 the mean at [${values.indexOf(most)}]`;
  return html("div", {class: "strip"}, name,
    svg("svg", {viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": strip.name},
      values.map((value, position) => value != null && svg("rect", {x: position, width: 0.92, height: 1,
        fill: isHot(value) ? "var(--bad)" : "var(--accent)", opacity: 0.08 + 0.8 * value / most,
        tip: () => `${instanceName(strip, position)}\n${scaled(value)}\n${stateText(strip)}`}))),
    html("span", {class: isHot(most) ? "" : "dim"}, verdict));
}

function metricRow(value) {
  const range = value.raw != null ? `read ${scaled(value.raw, value.unit)}` : rangeText(value);
  return html("tr", {}, html("td", {class: "left code"}, value.name), html("td", {class: value.state}, valueText(value)),
    html("td", {class: "dim"}, range), html("td", {class: "left " + value.state}, stateName(value.state)),
    html("td", {class: "left prose"}, value.description, value.note && " " + value.note,
      value.why && html("div", {class: value.state === "suspect" ? "suspect" : "dim"}, "Why: " + value.why),
      value.qualifiers?.map(text => html("div", {class: "dim"}, "# " + text)),
      value.formula && html("div", {class: "dim code"}, "= " + value.formula)));
}

let metricsAreOpen = false;

function metricsOf(kernel) {
  const values = [timeOf(kernel, "total"), timeOf(kernel, "median"), ...data.metrics
    .filter(metric => metric.asked || valueOf(kernel, metric.name).value != null).map(metric => valueOf(kernel, metric.name))];
  const headings = [["metric", "left"], ["value"], ["over launches"], ["state", "left"], ["meaning", "left"]];
  return html("details", {id: "metrics", class: "wide", open: metricsAreOpen,
                          ontoggle: event => { metricsAreOpen = event.target.open; }},
    html("summary", {}, html("h3", {}, `All ${values.length} values, with their states and meanings`)),
    html("div", {class: "scroll"}, html("table", {},
      html("tr", {}, headings.map(([text, style]) => html("th", {class: style}, text))), values.map(metricRow))));
}

function showDetail(kernel) {
  const strips = stripsOf(kernel);
  const facts = [kernel.shape, plural(kernel.launches, "launch", "launches"),
                 kernel.registers != null && plural(kernel.registers, "register"),
                 kernel.shared != null && `${scaled(kernel.shared, "bytes")} shared`,
                 kernel.scratch > 0 && `${scaled(kernel.scratch, "bytes")} scratch`];
  show("detail", html("h2", {class: "code"}, swatch(kernel.row), kernel.brief),
    kernel.name !== kernel.brief && html("p", {class: "dim code full-name"}, kernel.name),
    html("p", {class: "dim"}, facts.filter(Boolean).join(" \u00b7 ")),
    html("div", {class: "panels"},
      panel("What limits it", adviceOf(kernel)), panel("Memory path", memoryPathOf(kernel)),
      panel("How busy each part is", loadsOf(kernel)), panel("Spread over launches", spreadOf(kernel)),
      panel("Instances, the most uneven counters first", strips.length > 0 && strips.map(stripOf), true),
      metricsOf(kernel)));
}
