// A roofline for each device whose kernels have operations, bytes and a time.

const MOST_POINTS = 500;

// The rate is that of the launches that were counted, which may be unlike those that were timed.
function rooflinePoint(part) {
  const names = ["arithmetic_intensity", "dram_bandwidth"], lacking = names.find(name => numberOf(part, name) == null);
  const rate = numberOf(part, names[0]) * numberOf(part, names[1]);
  const without = numberOf(part, "flops") === 0 ? "no floating-point operations" :
    lacking ? `${lacking} is ${stateName(stateOf(part, lacking))}` : rate > 0 && isFinite(rate) ? null : "no DRAM traffic";
  return {part, rate, without, get intensity() { return valueOf(part, names[0]); }};
}

function missingNote(points) {
  const missing = points.filter(point => point.without), causes = new Map();
  for (const {without} of missing) causes.set(without, (causes.get(without) ?? 0) + 1);
  return missing.length > 0 && html("p", {class: "foot missing"},
    `${scaled(missing.length)} of ${scaled(points.length)} rows and variants have no dot: ` +
    [...causes].map(([cause, count]) => `${scaled(count)} (${cause})`).join(", ") + ". The longest is ",
    linkTo(sortedBy(missing, point => point.part.time[1], -1)[0].part), ".");
}

function roofsOf(source, chart, across) {
  const bandwidth = source.peak_bandwidth, y = chart.y;
  const ceilings = [["FP16 matrix", source.peak_matrix], ["TF32 matrix", source.peak_tf32], ["FP32", source.peak_fp32],
                    ["FP64", source.peak_flops_fp64]]
    .filter(([, peak]) => peak);
  const ridge = Math.min(across.high, ceilings.length ? ceilings[0][1] / bandwidth : Infinity);
  const start = Math.max(across.low, chart.floor / bandwidth), middle = start ** 0.7 * ridge ** 0.3;
  const slope = Math.atan2(y(10) - y(1), chart.x(10) - chart.x(1)) * 180 / Math.PI;
  return [
    ceilings.map(([name, peak]) => [
      svg("line", {class: "roof", x1: bandwidth ? chart.x(peak / bandwidth) : chart.left, x2: chart.right, y1: y(peak), y2: y(peak)}),
      svg("text", {x: chart.right - 6, y: y(peak) + (name === "FP64" || name === "TF32 matrix" ? 13 : -5), "text-anchor": "end"},
          `${name} ${scaled(peak, "flops/s")}`)]),
    bandwidth > 0 && [
      svg("line", {class: "roof", x1: chart.x(start), x2: chart.x(ridge), y1: y(start * bandwidth), y2: y(ridge * bandwidth)}),
      svg("text", {y: -7, transform: `translate(${chart.x(middle)} ${y(middle * bandwidth)}) rotate(${slope})`},
          `DRAM ${scaled(bandwidth, "bytes/s")}`)]];
}

function rooflineOf(source, all) {
  const points = all.filter(point => !point.without);
  const peaks = [source.peak_matrix, source.peak_fp32, source.peak_flops_fp64].filter(Boolean);
  const ridges = source.peak_bandwidth ? peaks.map(peak => peak / source.peak_bandwidth) : [];
  const across = logAxis([...points.map(point => point.intensity.value), ...ridges, ...ridges.map(ridge => 4 * ridge)],
                         tick => tick < 1 ? String(tick) : scaled(tick));
  const tops = peaks.length ? peaks.map(peak => 1.3 * peak) : [across.high * source.peak_bandwidth].filter(Boolean);
  const up = logAxis([...points.map(point => point.rate), ...tops], tick => scaled(tick, "flops/s"));
  const chart = plot({width: pageWidth(), height: 360, across, up, title: "Roofline",
                      caption: "operations for each byte of DRAM traffic"});
  const dots = points.map(({part, intensity, rate}) => Object.assign(svg("circle", {class: "point", opacity: 0.9,
    cx: chart.x(intensity.value), cy: chart.y(rate), fill: colourOf(rowOf(part).colour), onclick: () => reveal(part),
    r: 3.5 + 1.5 * Math.sqrt(Math.min(shareOf(part), 40)), tip: `${rowOf(part).brief}\n${placeOf(part)}\n` +
      `${scaled(rate, "flops/s")} at ${valueText(intensity)} a byte\n${stateText(intensity)}`}), {owner: part, rate}));
  const raised = svg("g", {class: "raised"}), status = html("p", {class: "choice"});

  // The chosen dot is drawn again on top, so that the order of the others, and the focus, stay.
  function mark() {
    const own = dots.filter(dot => dot.owner === chosenPart || rowOf(dot.owner) === chosenPart);
    const point = all.find(each => each.part === chosenPart);
    raised.replaceChildren(...own.flatMap(dot => {
      const [x, y, r] = ["cx", "cy", "r"].map(name => Number(dot.getAttribute(name))), side = x > pageWidth() / 2 ? -1 : 1;
      return [svg("circle", {class: "point chosen", cx: x, cy: y, r, fill: dot.getAttribute("fill")}),
              svg("text", {x: x + side * (r + 5), y: y + 4, "text-anchor": side < 0 ? "end" : "start"}, scaled(dot.rate, "flops/s"))];
    }));
    status.replaceChildren(!point ? "" : `${chosen.brief} (${placeOf(chosenPart)}) ` + (point.without ? `has no dot: ${point.without}.` :
      `does ${scaled(point.rate, "flops/s")} at ${valueText(point.intensity)} operations a byte.`));
  }

  const origin = !peaks.length && !source.peak_bandwidth ? "The device's peaks are not known; `gputally calibrate` measures them." :
    source.calibrated ? "The roofs were measured by a calibration, but for the matrix cores', which is rated." :
    "The roofs are the device's rated peaks.";
  return {mark, nodes: [status, chart.add(roofsOf(source, {...chart, floor: up.low}, across), rove(dots).reverse(), raised),
    legendOf(familyKeys(points.map(point => rowOf(point.part)))), missingNote(all),
    html("p", {class: "foot"}, `${hasSeveralDevices ? `Device ${source.device}, ` : ""}${source.name ?? "unknown device"}. ` +
      `${origin} A larger dot has more of the time. A dot above the FP32 roof uses matrix cores or a lower precision.`)]};
}

function showRoofline() {
  if (!(data.run.total > 0)) return;
  const pointsOf = source => kernels.filter(kernel => kernel.source === source).flatMap(partsOf).map(rooflinePoint);
  const sets = data.sources.map((source, position) => ({source, points: pointsOf(position)}));
  for (const {points} of sets)
    for (const point of points.filter(each => !each.without).slice(MOST_POINTS)) point.without = `past the ${MOST_POINTS} longest`;
  const drawn = sets.filter(set => set.points.some(point => !point.without));
  const isWanted = kernels.some(kernel => stateOf(kernel, "arithmetic_intensity") === "not_collected");
  let charts = [];

  function draw() {
    charts = drawn.map(set => rooflineOf(set.source, set.points));
    show("roofline", html("h2", {}, "Roofline"), charts.map(chart => chart.nodes),
      charts.length ? sets.filter(set => !drawn.includes(set)).map(set => missingNote(set.points)) :
        html("p", {class: "dim"}, "It needs operations and DRAM traffic: run with ", html("code", {}, "-e roofline"), "."));
    charts.forEach(chart => chart.mark());
  }

  if (!drawn.length && !isWanted) return;
  draw();
  layoutListeners.push(draw);
  choiceListeners.push(() => charts.forEach(chart => chart.mark()));
}
