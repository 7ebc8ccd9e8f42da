// The head of the page, and the start of it all.

function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  dispatchEvent(new Event("resize"));
}

function sharesBar() {
  const top = kernels.filter(kernel => kernel.kind !== "graph" && kernel.row < COLOURS && shareOf(kernel));
  const rest = 100 - top.reduce((sum, kernel) => sum + shareOf(kernel), 0);
  return top.length > 0 && html("div", {class: "shares", role: "img", "aria-label": "Shares of the kernel time"},
    top.map(kernel => html("div", {style: `flex:${shareOf(kernel)};background:${colourOf(kernel.row)}`,
      tip: `${kernel.brief}\n${scaled(shareOf(kernel), "percent")} of the kernel time`, onclick: () => choose(kernel)})),
    rest > 0.05 && html("div", {style: `flex:${rest};background:var(--rest)`,
                                tip: `the other kernels\n${scaled(rest, "percent")}`}));
}

function foldedNote({rows, launches, time}) {
  const share = data.run.total > 0 ? ` and ${scaled(100 * time / data.run.total, "percent")} of the kernel time` : "";
  return html("p", {id: "folded"}, `The ${scaled(kernels.length)} longest rows are listed. The other ${scaled(rows)}, ` +
    `with ${scaled(launches)} launches${share}, are folded: they are in the figures above and in the timeline. ` +
    "-k picks kernels, --top all lists every row, and -f csv has them too.");
}

function showSummary() {
  const run = data.run;
  const devices = new Set(data.sources.map(source =>
    `${source.name ?? "unknown device"}${source.arch ? ` (${source.arch})` : ""}`));
  const facts = [run.id != null && `run ${run.id}`, ...devices, run.started, run.ending,
                 ...Object.entries(run.tags).map(tag => tag.join("="))];
  const figures = [["kernel time", run.total > 0 && scaled(run.total, "ns")],
                   ["wall time", run.wall != null && scaled(run.wall, "ns")],
                   ["launches", scaled(run.launches)], ["kernels and shapes", scaled(kernels.length + data.folded.rows)],
                   ["mode", run.mode], ["passes", run.passes > 0 && scaled(run.passes)]];
  document.title = `${run.command} \u2013 gputally`;
  show("summary",
    html("div", {class: "bar"}, html("h1", {class: "code full-name"}, run.command),
      html("button", {id: "theme", style: "flex:none",
                      onclick: () => setTheme(document.documentElement.dataset.theme !== "dark")}, "Light / dark")),
    html("p", {class: "dim"}, facts.filter(Boolean).join(" \u00b7 ")),
    html("div", {class: "figures"}, figures.filter(figure => figure[1]).map(([label, text]) =>
      html("div", {}, html("b", {}, text), html("span", {class: "dim"}, label)))),
    sharesBar(),
    data.folded.rows > 0 && foldedNote(data.folded),
    run.notices.map(([level, text]) => html("p", {class: level === "info" ? "dim" : level}, `${level}: ${text}`)));
}

function showReport() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  setTheme(dark.matches);
  dark.addEventListener("change", () => setTheme(dark.matches));
  showSummary();
  showTable();
  showSweep();
  showRoofline();
  showTimeline();
  choiceListeners.push(showDetail);
  if (kernels.length) choose(kernels[0]);
}
