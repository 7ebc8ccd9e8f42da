// Kernels against an axis: that of --pivot, or else the group size, where a kernel has several.

const MOST_LINES = 16;

function sweepOfPivot(pivot) {
  const devices = new Set(pivot.kernels.map(kernel => kernel.device));
  const label = kernel => [kernel.name.slice(0, 60), shapeOf({items: kernel.work_items, group: kernel.group_size}),
                           devices.size > 1 && `on ${kernel.device}`].filter(Boolean).join(" ");
  return {axis: pivot.axis, steps: pivot.steps, moreSteps: pivot.more_steps, metrics: pivot.metrics.map(metric => metric.name),
          lines: name => pivot.kernels.map(kernel => ({label: label(kernel), cells: kernel.metrics[name].map(cell =>
            ({...cell, unit: pivot.metrics.find(metric => metric.name === name).unit}))}))};
}

function sweepOfGroupSizes() {
  const families = new Map(), volume = kernel => kernel.group.reduce((a, b) => a * b);
  for (const kernel of kernels.filter(kernel => kernel.group)) {
    const key = JSON.stringify([kernel.name, kernel.source, kernel.items]);
    if (!families.has(key)) families.set(key, []);
    families.get(key).push(kernel);
  }
  const swept = [...families.values()].filter(family => family.length > 1).slice(0, MOST_LINES);
  const read = (kernel, name) => name === "time" ? timeOf(kernel, "median") : valueOf(kernel, name);
  return swept.length > 0 && {
    axis: "group_size", steps: [...new Set(sortedBy(swept.flat(), volume, 1).map(kernel => sizeText(kernel.group)))],
    metrics: [data.run.total > 0 && "time", ...data.metrics.filter(metric => metric.asked).map(metric => metric.name)
      .filter(hasValues)].filter(Boolean),
    lines: name => swept.map(family => ({label: `${family[0].brief} ${sizeText(family[0].items)}`,
      cells: sortedBy(family, volume, 1).map(kernel => ({...read(kernel, name), step: sizeText(kernel.group), kernel}))}))};
}

function sweepPlot(sweep, name) {
  const lines = sweep.lines(name).slice(0, MOST_LINES)
    .map(line => ({...line, cells: line.cells.filter(cell => cell.value != null)}));
  const cells = lines.flatMap(line => line.cells), every = Math.ceil(sweep.steps.length / 16);
  if (!cells.length) return html("p", {class: "dim"}, stateText(sweep.lines(name)[0].cells[0]));
  const across = {at: step => (sweep.steps.indexOf(step) + 0.5) / sweep.steps.length,
                  ticks: sweep.steps.filter((_, position) => position % every === 0).map(step => [step, step.slice(0, 20)])};
  const chart = plot({width: pageWidth(), height: 280, across, title: `${name} by ${sweep.axis}`, caption: sweep.axis,
                      up: linearAxis(0, 1.08 * largest(cells.map(cell => cell.value)), cells[0].unit)});
  const notes = new Set(cells.filter(cell => cell.state !== "measured").map(stateText));
  return [
    chart.add(lines.map((line, position) => [
      svg("polyline", {points: line.cells.map(cell => `${chart.x(cell.step)},${chart.y(cell.value)}`).join(" "),
                       fill: "none", stroke: colourOf(position), "stroke-width": 2}),
      line.cells.map(cell => svg("circle", {class: cell.best ? "point chosen" : "point", r: cell.best ? 6 : 4.5,
        cx: chart.x(cell.step), cy: chart.y(cell.value), fill: colourOf(position),
        onclick: () => cell.kernel && choose(cell.kernel),
        tip: `${line.label}\n${sweep.axis} ${cell.step}: ${valueText(cell)}\n${stateText(cell)}`}))])),
    html("div", {class: "legend code"}, lines.map((line, position) => html("span", {}, swatch(position), line.label))),
    html("p", {class: "foot"}, [cells.some(cell => cell.best) && "A ring marks the best.",
      sweep.lines(name).length > MOST_LINES && `The first ${MOST_LINES} kernels are drawn.`,
      sweep.moreSteps > 0 && `${plural(sweep.moreSteps, "further value")} of the axis, where the best may be, are left to -f csv.`,
      ...notes].filter(Boolean).join(" "))];
}

function showSweep() {
  const sweep = data.pivot ? sweepOfPivot(data.pivot) : sweepOfGroupSizes(), holder = html("div", {});
  if (!sweep || !sweep.metrics.length) return;
  const draw = name => holder.replaceChildren(html("div", {}, sweepPlot(sweep, name)));
  if (!data.pivot) byId("detail").after(byId("sweep"));
  show("sweep", html("div", {class: "bar"}, html("h2", {}, `Sweep over ${sweep.axis}`),
    html("select", {"aria-label": "Metric", onchange: event => draw(event.target.value)},
         sweep.metrics.map(name => html("option", {}, name)))), holder);
  draw(sweep.metrics[0]);
}
