// Kernels against an axis: that of --pivot, or else the group size, where a kernel has several.

const MOST_LINES = 16;

// The rows behind a cell, if the page's run has any.
function rowOfCell(line, step) {
  const same = (size, wanted) => !wanted || sizeText(size) === sizeText(wanted), axis = {group_size: "group", work_items: "items"}[data.pivot.axis];
  return line.family?.kernels.find(kernel => data.sources[kernel.source].device === line.device_index &&
    (!line.code || line.code === kernel.code) && same(kernel.items, line.work_items) && same(kernel.group, line.group_size) && (!axis || sizeText(kernel[axis]) === step));
}

// A line has its kernel's colour, and lines of one colour have different dashes.
function sweepLines(pivot) {
  const devices = new Set(pivot.kernels.map(line => line.device)), seen = new Map();
  return pivot.kernels.slice(0, MOST_LINES).map(line => {
    const family = families.find(each => each.name === line.name), colour = colourOf(family?.colour ?? COLOURS);
    const earlier = seen.get(colour) ?? 0;
    seen.set(colour, earlier + 1);
    return {...line, family, colour, dashes: earlier ? `${2 * earlier} ${2 + earlier % 3}` : null,
      label: [family?.brief ?? line.name.slice(0, 60), shapeOf({items: line.work_items, group: line.group_size}),
              line.code && `code ${line.code}`, devices.size > 1 && `on ${line.device}`].filter(Boolean).join(" ")};
  });
}

function sweepPlot(pivot, metric) {
  const lines = sweepLines(pivot), cellsOf = line => line.metrics[metric.name].filter(cell => cell.value != null);
  const cells = lines.flatMap(cellsOf), every = Math.ceil(pivot.steps.length / 16);
  if (!cells.length) return html("p", {class: "dim"}, stateText(lines[0].metrics[metric.name][0]));
  const across = {at: step => (pivot.steps.indexOf(step) + 0.5) / pivot.steps.length,
                  ticks: pivot.steps.filter((_, position) => position % every === 0).map(step => [step, step.slice(0, 20)])};
  const high = 1.08 * largest(cells.map(cell => cell.value + Math.min(cell.noise ?? 0, cell.value)));
  const chart = plot({width: pageWidth(), height: 280, across, title: `${metric.name} by ${pivot.axis}`, caption: pivot.axis,
                      up: linearAxis(0, high, metric.unit)});
  // Lines stand side by side on a step, so that equal values do not hide each other.
  const pitch = Math.min(13, 0.7 * (chart.right - chart.left) / pivot.steps.length / lines.length);
  const x = (cell, position) => chart.x(cell.step) + pitch * (position - (lines.length - 1) / 2);
  const stroke = line => ({fill: "none", stroke: line.colour, "stroke-width": 2, "stroke-dasharray": line.dashes});
  const dots = lines.flatMap((line, position) => cellsOf(line).map(cell => {
    const kernel = rowOfCell(line, cell.step);
    return Object.assign(svg("circle", {class: cell.best ? "point best" : "point", r: cell.best ? 5.5 : 4.5,
      cx: x(cell, position), cy: chart.y(cell.value), fill: line.colour, onclick: () => kernel && reveal(kernel),
      tip: `${line.label}\n${pivot.axis} ${cell.step}: ${valueText({...cell, unit: metric.unit})}` +
           `${cell.noise > 0 ? ` \u00b1 ${scaled(cell.noise, metric.unit)}` : ""}\n${stateText(cell)}`}), {kernel});
  }));
  const lacking = lines.flatMap(line => line.metrics[metric.name]).length - cells.length;
  return [
    chart.add(lines.map((line, position) => [
      svg("polyline", {points: cellsOf(line).map(cell => `${x(cell, position)},${chart.y(cell.value)}`).join(" "), ...stroke(line)}),
      cellsOf(line).filter(cell => cell.noise > 0).map(cell => svg("line", {class: "noise", x1: x(cell, position), x2: x(cell, position),
        y1: chart.y(Math.max(0, cell.value - cell.noise)), y2: chart.y(Math.min(high, cell.value + cell.noise)), stroke: line.colour}))]),
      rove(dots)),
    legendOf(lines.map(line => ({key: svg("svg", {class: "key", viewBox: "0 0 24 8"}, svg("path", {d: "M0 4H24", ...stroke(line)})),
                                 text: line.label}))),
    html("p", {class: "foot"}, [cells.some(cell => cell.best) && `A ring marks the ${metric.best} of a line.`,
      cells.some(cell => cell.noise > 0) && "A bar is the noise of its value.",
      metric.within_noise && "A line has no ring where its best is within the noise of another value; stat --repeat 5 narrows that.",
      lacking > 0 && `${plural(lacking, "point has", "points have")} no value.`,
      pivot.kernels.length > MOST_LINES && `The first ${MOST_LINES} kernels are drawn.`,
      pivot.more_steps > 0 && `${plural(pivot.more_steps, "further value")} of the axis, where the best may be, are left to -f csv.`,
      ...new Set(cells.filter(cell => cell.state !== "measured").map(stateText))].filter(Boolean).join(" "))];
}

function showSweep() {
  const pivot = data.pivot, holder = html("div", {});
  const metrics = pivot?.kernels.length ? pivot.metrics.filter(metric => pivot.asked ||
    pivot.kernels.some(line => line.metrics[metric.name].some(cell => cell.value != null))) : [];
  if (!metrics.length) return;
  const select = html("select", {"aria-label": "Metric", onchange() { remember({sweep: select.value}); draw(); }},
    metrics.map(metric => html("option", {selected: metric.name === recalled("sweep") && ""}, metric.name)));
  const mark = () => holder.querySelectorAll("circle").forEach(dot => dot.classList.toggle("current", dot.kernel === chosen));

  function draw() {
    holder.replaceChildren(html("div", {}, sweepPlot(pivot, metrics[select.selectedIndex])));
    mark();
  }

  if (pivot.asked) byId("answer").before(byId("sweep"));
  else byId("detail").after(byId("sweep"));
  show("sweep", html("div", {class: "bar"}, html("h2", {}, `Sweep over ${pivot.axis}`), select), holder);
  draw();
  layoutListeners.push(draw);
  choiceListeners.push(mark);
}
