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
  if (kernel.variants?.length) return html("p", {class: "dim"},
    "These figures are a blend of unlike launches, and describe none of them. Choose a variant for advice.");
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
  const [, , , median, least, most] = kernel.time, colour = colourOf(kernel.colour);
  const across = {at: launch => (launch - 0.5) / timed,
                  ticks: linearTicks(1, timed, Math.min(timed - 1, 6)).map(tick => [tick, scaled(tick)])};
  const margin = Math.max(0.1 * (most - least), 0.03 * median);
  const up = linearAxis(Math.max(0, least - margin), most + margin, "ns");
  const chart = plot({width: panelWidth(), height: 180, across, up, title: "Time of each launch",
    caption: plural(timed, "timed launch", "timed launches") + ", in order"});
  const legend = html("p", {class: "foot"}, `Least ${scaled(least, "ns")}, median ${scaled(median, "ns")} (dashed), ` +
    `most ${scaled(most, "ns")}.`, buckets.length < timed && " A dot is the mean of neighbours, and its line their range.");
  return [chart.add(buckets.map(([mean, low, high], position) => {
    const x = chart.x(0.5 + (position + 0.5) * timed / buckets.length);
    const tip = low === high ? scaled(mean, "ns") : `${scaled(low, "ns")} to ${scaled(high, "ns")}`;
    return [low < high && svg("line", {x1: x, x2: x, y1: chart.y(low), y2: chart.y(high), stroke: colour,
                                       "stroke-width": 2, opacity: 0.4, tip}),
            svg("circle", {cx: x, cy: chart.y(mean), r: buckets.length > 80 ? 1.6 : 3, fill: colour, tip})];
  }), svg("line", {class: "roof", "stroke-dasharray": "4 4", x1: chart.left, x2: chart.right,
                   y1: chart.y(median), y2: chart.y(median)})), legend];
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
  const strips = [...kernel.history.strips], gravity = Object.keys(SIGNS), instancesOf = new Map();
  for (const metric of data.metrics) {
    const [, name, position] = metric.name.match(/^(.+)\[(\d{1,4})\]$/) ?? [];
    if (!name || strips.some(strip => strip.name === name)) continue;
    if (!instancesOf.has(name)) instancesOf.set(name, []);
    instancesOf.get(name)[position] = valueOf(kernel, metric.name);
  }
  for (const [name, parts] of instancesOf) {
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
function stripOf(strip, source) {
  const meaning = meaningOf(source, strip.name) ?? {};
  const name = html("span", {class: "code", tabindex: 0, tip: [strip.name, ...meaningLines(meaning)].join("\n")},
                    strip.name + SIGNS[strip.state].replace(/\w+/, ""));
  if (strip.state === "suspect") return html("div", {class: "strip"}, name, html("span", {class: "suspect"}, stateText(strip)));
  const values = strip.values, known = knownOf(strip), most = largest(known), mean = meanOf(known);
  const hasGaps = known.length < values.length, isHot = value => !hasGaps && value > 1.5 * mean && value > 0.75 * most;
  const peers = known.filter(value => value > 0.95 * most).length - 1;
  const verdict = hasGaps ? `${known.length} of [0] to [${values.length - 1}] are in the run` : most < 1.05 * mean ? "even" :
    `${(most / mean).toFixed(1)}\u00d7 the mean at [${values.indexOf(most)}]${peers ? ` and ${peers} more` : ""}`;
  const cells = values.map((value, position) => value != null && svg("rect", {x: position, width: 0.92, height: 1,
    fill: isHot(value) ? "var(--bad)" : "var(--accent)", "fill-opacity": 0.08 + 0.8 * value / most,
    tip: () => `${instanceName(strip, position)}\n${scaled(value)}\n${stateText(strip)}`})).filter(Boolean);
  return html("div", {class: "strip"}, name,
    svg("svg", {viewBox: `0 0 ${values.length} 1`, preserveAspectRatio: "none", role: "group", "aria-label": strip.name}, rove(cells)),
    html("span", {class: isHot(most) ? "" : "dim"}, verdict));
}

function instancesOf(kernel) {
  const strips = stripsOf(kernel), key = style => html("span", {class: "swatch", style});
  const blocks = new Set(strips.map(strip => meaningOf(kernel.source, strip.name)?.block).filter(Boolean));
  return strips.length > 0 && [strips.map(strip => stripOf(strip, kernel.source)),
    legendOf({key: key("background:var(--accent);opacity:.12"), text: "none"},
             {key: key("background:var(--accent)"), text: "the most of its strip"},
             {key: key("background:var(--bad)"), text: "hot: over 1.5\u00d7 the mean"}),
    html("p", {class: "foot"}, "A cell is one instance of the counter, in one copy of its block."),
    [...blocks].map(text => html("p", {class: "foot"}, text))];
}

function metricRow(value) {
  const range = value.raw != null ? `read ${scaled(value.raw, value.unit)}` : rangeText(value) || marginText(value);
  const [description, ...aids] = meaningLines({...value, description: value.description || "No description is known."});
  return html("tr", {}, html("td", {class: "left code"}, value.name), html("td", {class: value.state}, valueText(value)),
    html("td", {}, value.total != null && scaled(value.total, value.unit) + signOf(value)),
    html("td", {class: "dim"}, range), html("td", {class: "left " + value.state}, stateName(value.state)),
    html("td", {class: "left prose"}, description,
      value.why && html("div", {class: value.state === "suspect" ? "suspect" : "dim"}, "Why: " + value.why),
      aids.map(text => html("div", {class: "dim"}, text)),
      value.formula && html("div", {class: "dim code"}, "= " + value.formula)));
}

// Instances come last and in the order of their numbers. The rows are made when the list is opened.
function metricsOf(part) {
  const order = new Intl.Collator("en", {numeric: true}), isInstance = value => value.name.endsWith("]");
  const listed = data.metrics.map(metric => ({...valueOf(part, metric.name), asked: metric.asked}))
    .filter(value => value.asked || value.value != null);
  const values = [{...timeOf(part, "mean"), total: part.time[1]}, timeOf(part, "median"), ...listed.filter(value => !isInstance(value)),
                  ...listed.filter(isInstance).sort((a, b) => order.compare(a.name, b.name))];
  const headings = [["metric", "left"], ["one launch"], ["all launches"], ["range"], ["state", "left"], ["meaning", "left"]];
  const body = html("tbody", {}), search = html("input", {type: "search", placeholder: "Search names and meanings",
    "aria-label": "Search the values", value: recalled("find"), oninput: refill});
  const details = html("details", {id: "metrics", class: "wide", open: recalled("values") && "", ontoggle: refill},
    html("summary", {}, html("h3", {}, `All ${values.length} values, with their states and meanings`)), search,
    html("div", {class: "scroll"}, html("table", {},
      html("thead", {}, html("tr", {}, headings.map(([text, style]) => html("th", {class: style}, text)))), body)));

  function refill() {
    const matches = matcherOf(search.value);
    remember({values: details.open && "open", find: search.value});
    body.replaceChildren(...values.filter(value => details.open && matches(searchable(`${value.name} ${value.description ?? ""}`))).map(metricRow));
  }

  refill();
  return details;
}

function showDetail(kernel) {
  const part = chosenPart, ofAll = kernel.variants.length ? ", of all variants" : "";
  const about = !kernel.variants.length ? "" : part.number ? `: variant ${part.number}` : ": the blend";
  const facts = [`row ${kernel.row + 1}`, hasSeveralDevices && deviceOf(kernel),
                 kernel.shape && `items / group ${kernel.shape}`, kernel.grid && `grid / block ${kernel.grid}`,
                 plural(kernel.launches, "launch", "launches"), kernel.counted > 0 && `${scaled(kernel.counted)} counted`,
                 kernel.time[1] != null && `${scaled(kernel.time[1], "ns")} in all`, kernel.code && `code ${kernel.code}`,
                 kernel.registers != null && plural(kernel.registers, "register"),
                 kernel.shared != null && `${scaled(kernel.shared, "bytes")} shared`,
                 kernel.scratch > 0 && `${scaled(kernel.scratch, "bytes")} scratch`];
  show("detail", html("h2", {class: "code"}, swatch(kernel.colour), kernel.brief),
    kernel.name !== kernel.brief && html("p", {class: "dim code full-name"}, kernel.name),
    html("p", {class: "dim"}, facts.filter(Boolean).join(" \u00b7 ")),
    html("div", {class: "panels"}, panel("Variants", variantsOf(kernel, part), true),
      panel("What limits it" + about, adviceOf(part)), panel("Memory path" + about, memoryPathOf(part)),
      panel("How busy each part is" + about, loadsOf(part)), panel("Spread over launches" + ofAll, spreadOf(kernel)),
      panel("Instances, the most uneven counters first" + ofAll, instancesOf(kernel), true),
      metricsOf(part)));
}
