// The picture of the memory path, and the bars of how busy each part is.

function valueLabel(x, y, value, suffix, attributes = {}) {
  return svg("text", {x, y, "text-anchor": "middle", class: value.state, tip: valueTip(value), ...attributes},
             valueText(value) + suffix);
}

// Its thickness follows the bytes, against the most on any arrow.
function arrow(from, to, y, value, most) {
  const known = value.unit === "bytes" && value.value != null, back = Math.sign(from - to);
  const half = known ? 0.75 + 6 * value.value / (most || 1) : 0.75, neck = to + back * 11;
  const points = [[from, -half], [neck, -half], [neck, -half - 4], [to, 0], [neck, half + 4], [neck, half], [from, half]];
  return svg("polygon", {points: points.map(([x, offset]) => `${x},${y + offset}`).join(" "), tip: valueTip(value),
                         fill: known ? (back > 0 ? "var(--c0)" : "var(--c1)") : "var(--rest)"});
}

function memoryPathOf(kernel) {
  const of = name => valueOf(kernel, name), has = name => of(name).value != null;
  const flows = ["l2_read_bytes", "l2_write_bytes", "dram_read_bytes", "dram_write_bytes"];
  if (![...flows, "l1_hit_rate", "l2_hit_rate"].some(name => has(name) || of(name).state === "suspect")) return null;
  const WIDTH = 86, PITCH = 198, most = largest(flows.map(name => of(name).value ?? 0));
  const box = (step, title, name, words) => [
    svg("rect", {class: "box", x: step * PITCH + 0.5, y: 8, width: WIDTH - 1, height: 124, rx: 6}),
    svg("text", {x: step * PITCH + WIDTH / 2, y: 34, "text-anchor": "middle", "font-weight": 600, "font-size": 14}, title),
    valueLabel(step * PITCH + WIDTH / 2, 78, of(name), "", {"font-size": 13.5, "font-weight": 600}),
    svg("text", {x: step * PITCH + WIDTH / 2, y: 95, "text-anchor": "middle", class: "dim"}, words)];
  const ends = step => [step * PITCH + WIDTH + 4, (step + 1) * PITCH - 4, step * PITCH + (WIDTH + PITCH) / 2];
  const traffic = (step, read, written) => {
    const [left, right, middle] = ends(step);
    return [arrow(right, left, 54, of(read), most), valueLabel(middle, 36, of(read), " read"),
            arrow(left, right, 88, of(written), most), valueLabel(middle, 114, of(written), " written")];
  };
  const requests = (step, name) => {
    const [left, right, middle] = ends(step);
    return [arrow(left, right, 70, of(name), most), valueLabel(middle, 56, of(name), ""),
            svg("text", {x: middle, y: 92, "text-anchor": "middle", class: "dim"}, "requests")];
  };
  const picture = svg("svg", {id: "memory", viewBox: "0 0 680 140", role: "group", "aria-label": "The memory path"},
    box(0, "Cores", ...(has("instructions") ? ["instructions", "instructions"] : ["work_items", "work items"])),
    requests(0, "l1_requests"), box(1, "L1", "l1_hit_rate", "hits"),
    has("l2_read_bytes") ? traffic(1, "l2_read_bytes", "l2_write_bytes") : requests(1, "l2_requests"),
    box(2, "L2", "l2_hit_rate", "hits"), traffic(2, "dram_read_bytes", "dram_write_bytes"),
    box(3, "DRAM", "dram_bandwidth", "bandwidth"));
  rove([...picture.querySelectorAll("text")].filter(label => label.tip));
  return [html("div", {class: "scroll"}, picture), bandwidthNote(kernel)];
}

// A bandwidth is over the time of the launches that were counted, which the mean time leaves out.
function bandwidthNote(part) {
  const [read, written, rate] = ["dram_read_bytes", "dram_write_bytes", "dram_bandwidth"].map(name => valueOf(part, name).value);
  const ns = 1e9 * (read + written) / rate, mean = part.time[2];
  return read != null && written != null && ns > 0 && isFinite(ns) && mean > 0 && Math.abs(ns / mean - 1) > 0.1 &&
    html("p", {class: "foot"}, `The bandwidth is over the ${scaled(ns, "ns")} that a launch took while it was counted. ` +
                               `The mean time is ${scaled(mean, "ns")}.`);
}

function loadsOf(kernel) {
  const peak = data.sources[kernel.source].peak_bandwidth, bandwidth = valueOf(kernel, "dram_bandwidth");
  const dram = {...bandwidth, unit: "percent", min: null, margin: null, value: peak && bandwidth.value != null ? 100 * bandwidth.value / peak : null};
  const names = {l2_busy: "L2 data", l2_lookup_busy: "L2 look-ups", l1_busy: "L1", issue_busy: "instruction issue",
                 matrix_busy: "matrix cores", fp64_busy: "FP64", occupancy: "occupancy"};
  const bars = [["DRAM", dram], ...Object.entries(names).map(([name, label]) => [label, valueOf(kernel, name)])]
    .filter(([, value]) => value.value != null);
  return bars.length > 1 && rove(bars.map(([label, value]) => html("div", {class: "meter", tip: valueTip(value)},
    html("span", {}, label), meterOf(value.value, label === "occupancy" ? "var(--rest)" : "var(--c0)"),
    html("span", {}, valueText(value)))));
}

const meterOf = (percent, colour) =>
  html("span", {class: "track"}, html("span", {style: `width:${Math.min(percent, 100)}%;background:${colour}`}));
