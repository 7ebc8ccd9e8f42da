// The head of the page, and the start of it all.

function foldedNote({rows, launches, time}) {
  const share = data.run.total > 0 ? ` and ${scaled(100 * time / data.run.total, "percent")} of the kernel time` : "";
  return html("p", {id: "folded"}, `The ${scaled(kernels.length)} longest rows are listed. The other ${scaled(rows)}, ` +
    `with ${scaled(launches)} launches${share}, are folded: they are in the figures above and in the timeline. ` +
    "-k picks kernels, --top all lists every row, and -f csv has them too.");
}

function showSummary() {
  const run = data.run;
  const devices = new Set(data.sources.map(source =>
    `${hasSeveralDevices ? `device ${source.device}: ` : ""}${source.name ?? "unknown device"}${source.arch ? ` (${source.arch})` : ""}`));
  const facts = [run.id != null && `run ${run.id}`, ...devices, run.started, run.ending,
                 ...Object.entries(run.tags).map(tag => tag.join("="))];
  const least = run.undercount ? "at least " : "";
  const overheadShare = run.wall > 0 ? `, ${scaled(Math.min(100, 100 * run.overhead / run.wall), "percent")} of the run` : "";
  const figures = [["kernel time", run.total > 0 && least + scaled(run.total, "ns")],
                   ["wall time", run.wall != null && scaled(run.wall, "ns")],
                   ["held up by counting" + overheadShare, run.overhead > 0 && scaled(run.overhead, "ns")],
                   ["launches", least + scaled(run.launches)], ["kernels and shapes", scaled(kernels.length + data.folded.rows)],
                   ["mode", run.mode], ["passes", run.passes > 0 && scaled(run.passes)]];
  document.title = `${run.command} \u2013 gputally`;
  show("summary",
    html("div", {class: "bar"}, html("h1", {class: "code full-name"}, run.command),
      html("button", {id: "theme", style: "flex:none",
                      onclick: switchTheme}, "Light / dark")),
    html("p", {class: "dim"}, facts.filter(Boolean).join(" \u00b7 ")),
    html("div", {class: "figures"}, figures.filter(figure => figure[1]).map(([label, text]) =>
      html("div", {}, html("b", {}, text), html("span", {class: "dim"}, label)))),
    data.folded.rows > 0 && foldedNote(data.folded),
    run.notices.map(([level, text]) => html("p", {class: level === "info" ? "dim" : level}, `${level}: ${text}`)));
}

function showReport() {
  const first = kernels[recalled("row") - 1] ?? kernels[0], variant = recalled("variant"), isLinked = recalled("row");
  showSummary();
  showAnswer();
  showTable();
  showSweep();
  showRoofline();
  showFlames();
  showTimeline();
  choiceListeners.push(showDetail);
  layoutListeners.push(() => chosen && showDetail(chosen));
  if (first) choose(first, variant === "all" ? first : first.variants[variant - 1]);
  if (first && isLinked) revealListeners.forEach(listener => listener(first));
  let width = pageWidth();
  addEventListener("resize", () => {
    if (width === pageWidth()) return;
    width = pageWidth();
    for (const listener of layoutListeners) listener();
  });
}
