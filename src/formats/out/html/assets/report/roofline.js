// A roofline for each device whose kernels have operations, bytes and a time.

const MOST_POINTS = 500;

// The rate is that of the launches that were counted, which may be unlike those that were timed.
function rooflinePoints(source) {
  return kernels.filter(kernel => kernel.source === source).map(kernel => ({
    kernel, intensity: valueOf(kernel, "arithmetic_intensity"),
    rate: valueOf(kernel, "arithmetic_intensity").value * valueOf(kernel, "dram_bandwidth").value,
  })).filter(point => point.intensity.value > 0 && point.rate > 0 && isFinite(point.rate)).slice(0, MOST_POINTS);
}

function roofsOf(source, chart, across) {
  const bandwidth = source.peak_bandwidth, y = chart.y;
  const ceilings = [["FP16 matrix", source.peak_matrix], ["FP32", source.peak_fp32], ["FP64", source.peak_flops_fp64]]
    .filter(([, peak]) => peak);
  const ridge = Math.min(across.high, ceilings.length ? ceilings[0][1] / bandwidth : Infinity);
  const start = Math.max(across.low, chart.floor / bandwidth), middle = start ** 0.7 * ridge ** 0.3;
  const slope = Math.atan2(y(10) - y(1), chart.x(10) - chart.x(1)) * 180 / Math.PI;
  return [
    ceilings.map(([name, peak]) => [
      svg("line", {class: "roof", x1: bandwidth ? chart.x(peak / bandwidth) : chart.left, x2: chart.right, y1: y(peak), y2: y(peak)}),
      svg("text", {x: chart.right - 6, y: y(peak) + (name === "FP64" ? 14 : -5), "text-anchor": "end"},
          `${name} ${scaled(peak, "flops/s")}`)]),
    bandwidth > 0 && [
      svg("line", {class: "roof", x1: chart.x(start), x2: chart.x(ridge), y1: y(start * bandwidth), y2: y(ridge * bandwidth)}),
      svg("text", {y: -7, transform: `translate(${chart.x(middle)} ${y(middle * bandwidth)}) rotate(${slope})`},
          `DRAM ${scaled(bandwidth, "bytes/s")}`)]];
}

function rooflineOf(source, points) {
  const peaks = [source.peak_matrix, source.peak_fp32, source.peak_flops_fp64].filter(Boolean);
  const ridges = source.peak_bandwidth ? peaks.map(peak => peak / source.peak_bandwidth) : [];
  const across = logAxis([...points.map(point => point.intensity.value), ...ridges, ...ridges.map(ridge => 4 * ridge)],
                         tick => tick < 1 ? String(tick) : scaled(tick));
  const tops = peaks.length ? peaks.map(peak => 1.3 * peak) : [across.high * source.peak_bandwidth].filter(Boolean);
  const up = logAxis([...points.map(point => point.rate), ...tops], tick => scaled(tick, "flops/s"));
  const chart = plot({width: pageWidth(), height: 360, across, up, title: "Roofline",
                      caption: "operations for each byte of DRAM traffic"});
  const dots = points.reverse().map(({kernel, intensity, rate}) => {
    const dot = svg("circle", {class: "point", cx: chart.x(intensity.value), cy: chart.y(rate), fill: colourOf(kernel.row),
      r: 3.5 + 1.5 * Math.sqrt(Math.min(shareOf(kernel), 40)), opacity: 0.9, onclick: () => choose(kernel),
      tip: `${kernel.brief}\n${scaled(rate, "flops/s")} at ${valueText(intensity)} a byte\n${stateText(intensity)}`});
    return Object.assign(dot, {kernel});
  });
  choiceListeners.push(kernel => dots.forEach(dot => dot.classList.toggle("chosen", dot.kernel === kernel)));
  const origin = !peaks.length && !source.peak_bandwidth ? "The device's peaks are not known; `gputally calibrate` measures them." :
    source.calibrated ? "The roofs were measured by a calibration, but for the matrix cores', which is rated." :
    "The roofs are the device's rated peaks.";
  return [chart.add(roofsOf(source, {...chart, floor: up.low}, across), dots),
          html("p", {class: "foot"}, `${source.name ?? "Unknown device"}. ${origin} A larger dot has more of the time.`)];
}

function showRoofline() {
  if (!(data.run.total > 0)) return;
  const charts = data.sources.map((source, position) => [source, rooflinePoints(position)])
    .filter(([, points]) => points.length).map(([source, points]) => rooflineOf(source, points));
  const states = new Set(kernels.map(kernel => valueOf(kernel, "arithmetic_intensity").state));
  if (charts.length || states.has("not_collected"))
    show("roofline", html("h2", {}, "Roofline"), charts.length ? charts :
      html("p", {class: "dim"}, "It needs operations and DRAM traffic: run with ", html("code", {}, "-e roofline"), "."));
}
