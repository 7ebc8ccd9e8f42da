// What the page opens on: where the time goes, and what to do first.
/* global COLOURS, colourOf, data, families, findingBlock, findingsOf, html, kernels, meterOf, panel, partsOf, placeOf,
          plural, reveal, rove, rowOf, scaled, shareOf, show, sortedBy, swatch */
/* exported showAnswer */

const FIRST_THINGS = 3;

const linkTo = part => html("button", {class: "link code", onclick: () => reveal(part)}, rowOf(part).brief);

function familyLine(family) {
  const share = 100 * family.time / data.run.total;
  return html("button", {class: "line", tip: family.name.slice(0, 600), onclick: () => family.kernels.length && reveal(family.kernels[0])},
    swatch(family.colour), html("span", {class: "brief code"}, family.brief),
    family.rows > 1 && html("span", {class: "dim shapes"}, plural(family.rows, "row")), meterOf(share, colourOf(family.colour)),
    html("b", {class: "figure"}, scaled(share, "percent")), html("span", {class: "figure"}, scaled(family.time, "ns")));
}

function timeByKernel() {
  const top = families.slice(0, COLOURS).filter(family => family.time > 0);
  const rest = data.run.total - top.reduce((sum, family) => sum + family.time, 0);
  return [html("div", {id: "families"}, rove(top.map(familyLine))),
    html("p", {class: "foot"}, "Each kernel over all its shapes and devices.",
      rest > 1e-6 * data.run.total && ` The others take ${scaled(rest, "ns")}, ${scaled(100 * rest / data.run.total, "percent")}.`)];
}

// One finding on several rows of a kernel is one thing to do. Its worth is the most time that it could gain.
function thingsToDo() {
  const things = new Map();
  for (const part of kernels.flatMap(partsOf)) {
    for (const finding of findingsOf(part)) {
      const key = `${rowOf(part).colour} ${finding.rule}`, worth = shareOf(part) * (finding.most_gain_percent ?? 0) / 100;
      const thing = things.get(key) ?? {part, finding, worth: 0, share: 0, count: 0};
      things.set(key, {...thing, worth: thing.worth + worth, share: thing.share + shareOf(part), count: thing.count + 1});
    }
  }
  return sortedBy(sortedBy([...things.values()], thing => thing.share, -1), thing => thing.worth, -1).slice(0, FIRST_THINGS);
}

function thingBlock({part, finding, worth, share, count}) {
  const block = findingBlock(finding);
  block.prepend(html("p", {}, linkTo(part), " ", html("span", {class: "dim"}, placeOf(part), count > 1 && `, and ${count - 1} more like it`)),
    html("p", {class: "dim"}, `${scaled(share, "percent")} of the kernel time`, worth > 0 && `; at most ${worth < 10 ? Math.ceil(10 * worth) / 10 : Math.ceil(worth)}% to gain`));
  return block;
}

function firstThings() {
  const things = thingsToDo(), open = kernels.flatMap(partsOf).filter(part => part.advice?.decided_by && !findingsOf(part).length);
  const openShare = open.reduce((sum, part) => sum + shareOf(part), 0);
  return html("div", {id: "first"}, things.map(thingBlock),
    open.length > 0 && html("p", {class: "dim"}, openShare > 0 ? `Nothing is decided for ${scaled(openShare, "percent")} of the kernel time. ` : "",
      "The rules need a run that gets the values of ", html("code", {}, "-e bottlenecks"), " for those kernels."),
    !things.length && !open.length && html("p", {class: "dim"}, "No rule applies, on what this device can count."));
}

function showAnswer() {
  if (kernels.length) show("answer", html("div", {class: "panels"},
    panel("Where the time goes", data.run.total > 0 && timeByKernel()), panel("What to do first", firstThings())));
}
