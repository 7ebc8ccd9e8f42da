// The timeline, on a canvas. A span is [lane, start, length, subject], and then for several that
// were joined their number and their busy time. A subject is a row, or -1 less a name's position.

const TRACK = 22, RULER = 22, DEEPEST = 6, CHARACTER = 6.7;
const labelsWidth = () => pageWidth() < 600 ? 80 : 170;

// Spans that overlap in a lane, as nested ranges do, go on further tracks.
function tracksOf(timeline) {
  const lanes = timeline.lanes.map(lane => ({...lane, tracks: []}));
  for (const span of timeline.spans) {
    const tracks = lanes[span[0]].tracks, isFree = track => track.at(-1)[1] + track.at(-1)[2] <= span[1];
    const track = tracks.find(isFree) ?? (tracks.length === DEEPEST ? tracks.at(-1) : null);
    if (track) track.push(span);
    else tracks.push([span]);
  }
  return ["ranges", "calls", "device"].flatMap(kind => lanes.filter(lane => lane.kind === kind))
    .flatMap(lane => lane.tracks.map((spans, depth) => ({label: depth ? "" : lane.label, kind: lane.kind, spans})));
}

const spanName = span => span[3] >= 0 ? kernels[span[3]].brief : data.timeline.names[-1 - span[3]];

function spanTip(span) {
  const when = `${scaled(span[2], "ns")}, at ${scaled(span[1], "ns")}`;
  return span[4] ? `${scaled(span[4])} joined, busy for ${scaled(span[5], "ns")} of ${when}\nthe longest is ${spanName(span)}`
                 : `${spanName(span)}\n${when}`;
}

const fitted = (text, pixels) => text.length * CHARACTER <= pixels ? text : text.slice(0, pixels / CHARACTER - 1) + "\u2026";

// With the digits that tell it from the next tick, however far into the run it is.
function tickText(ns, step) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.max(ns, step)) / 3)));
  const digits = Math.max(0, 3 * power - Math.floor(Math.log10(step) + 1e-9));
  return (ns / 1000 ** power).toFixed(digits) + [" ns", " \u00b5s", " ms", " s"][power];
}

// Kernels have their family's colour. Calls, copies and ranges have a paler one for each name.
function drawTrack(pen, track, top, place, [start, width], colours, cursor) {
  let drawnTo = -1;
  for (const span of track.spans) {
    const left = Math.max(start, place(span[1])), end = place(span[1] + span[2]), isKernel = span[3] >= 0;
    const right = Math.min(width, Math.max(end, left + 1)), isChosen = span[3] === chosen?.row;
    if (left >= width) break;
    if (end < start || (right - drawnTo < 0.7 && !isChosen && span !== cursor)) continue;
    drawnTo = right;
    pen.fillStyle = colours["c" + (isKernel ? kernels[span[3]].colour : (-1 - span[3]) % COLOURS)] ?? colours.rest;
    pen.globalAlpha = isKernel ? 1 : 0.4;
    pen.fillRect(left, top + 2, right - left - (right - left > 3), TRACK - 7);
    pen.globalAlpha = 1;
    pen.fillStyle = pen.strokeStyle = colours.ink;
    if (isChosen) pen.fillRect(left, top + TRACK - 4, right - left, 2);
    if (span === cursor) pen.strokeRect(left - 1, top + 1, right - left + 2, TRACK - 5);
    if (isKernel) pen.fillStyle = "#0b0e13";
    if (right - left > 44) pen.fillText(fitted(spanName(span), right - left - 8), left + 4, top + 13.5);
  }
}

function drawTimeline(canvas, tracks, view) {
  const width = canvas.clientWidth, height = RULER + TRACK * tracks.length, pen = canvas.getContext("2d"), start = labelsWidth();
  const style = getComputedStyle(canvas), place = time => start + (time - view.start) / view.length * (width - start);
  const names = ["ink", "dim", "line", "rest", "wash", ...Array.from({length: COLOURS}, (_, position) => "c" + position)];
  const colours = Object.fromEntries(names.map(name => [name, style.getPropertyValue("--" + name)]));
  const ticks = linearTicks(view.start, view.start + view.length, Math.max(2, (width - start) / 160));
  Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px ui-monospace, Menlo, Consolas, "Liberation Mono", monospace';
  if (view.gap) {
    const left = Math.max(start, place(view.gap.start));
    pen.fillStyle = colours.wash;
    pen.fillRect(left, RULER, Math.max(0, place(view.gap.start + view.gap.length) - left), height);
  }
  for (const tick of ticks) {
    pen.fillStyle = colours.line;
    pen.fillRect(place(tick), 0, 1, height);
    pen.fillStyle = colours.dim;
    pen.fillText(tickText(tick, ticks[1] - ticks[0] || view.length / 10), place(tick) + 4, 12);
  }
  tracks.forEach((track, line) => {
    pen.fillStyle = colours.dim;
    pen.fillText(fitted(track.label, start - 4), 0, RULER + line * TRACK + 14);
    drawTrack(pen, track, RULER + line * TRACK, place, [start, width], colours, view.cursor);
  });
}

function gapsOf({gaps, filtered, lanes}, goTo) {
  return gaps?.length > 0 && [html("h3", {}, "The longest gaps"), html("div", {id: "gaps"}, rove(gaps.map(gap =>
    html("button", {class: "line", onclick: () => goTo(gap)}, html("b", {}, scaled(gap.length, "ns")),
      html("span", {class: "dim"}, `at ${scaled(gap.start, "ns")}`), html("span", {}, hasSeveralDevices && `device ${gap.device}: `, gap.text))))),
    !lanes.some(lane => lane.kind === "calls") && html("p", {class: "foot"}, "A run of ", html("code", {}, "gputally trace"), " gives the causes."),
    filtered && html("p", {class: "foot"}, "The run left launches out, and their time counts as idle.")];
}

function showTimeline() {
  if (!data.timeline) return;
  const tracks = tracksOf(data.timeline), whole = Math.max(data.timeline.length, 1), view = {start: 0, length: whole};
  const status = html("p", {class: "choice", role: "status"}), [linkedStart, linkedLength] = (recalled("time") ?? "").split("-").map(Number);
  const canvas = html("canvas", {tabindex: 0, role: "img", style: `height:${RULER + TRACK * tracks.length}px`,
                                 "aria-label": "Timeline. Plus and minus zoom, and the arrow keys move."});
  const draw = () => drawTimeline(canvas, tracks, view), room = () => canvas.clientWidth - labelsWidth();
  const shareAt = event => Math.max(0, (event.offsetX - labelsWidth()) / room());
  let dragged = 0, line = tracks.findIndex(track => track.kind === "device");

  function change(factor, anchor = 0.5, shift = 0) {
    const length = Math.min(whole, Math.max(100, view.length * factor));
    view.start = Math.max(0, Math.min(whole - length, view.start + anchor * (view.length - length) + shift * length));
    view.length = length;
    remember({time: length < whole && `${Math.round(view.start)}-${Math.round(length)}`});
    draw();
  }

  function goTo(start, length, factor) {
    Object.assign(view, {start, length: Math.max(length, 1)});
    change(factor);
  }

  function goToGap(gap) {
    view.gap = gap;
    status.textContent = `Idle for ${scaled(gap.length, "ns")}: ${gap.text}`;
    goTo(gap.start, gap.length, 1.5);
    canvas.scrollIntoView({block: "nearest"});
  }

  function point(span) {
    if (!span) return;
    view.cursor = span;
    status.textContent = spanTip(span).replace("\n", ": ");
    if (span[1] < view.start || span[1] > view.start + view.length || span[2] < view.length / 200) goTo(span[1], span[2], 12);
    else draw();
  }

  // To a neighbour on the cursor's track, or to the span at about its time on another.
  function step(across, down = 0) {
    line = Math.max(0, Math.min(tracks.length - 1, line + down));
    const spans = tracks[line].spans, at = spans.indexOf(view.cursor), time = view.cursor?.[1] ?? view.start;
    point(at >= 0 ? spans[at + across] : spans.find(span => span[1] + span[2] > time) ?? spans.at(-1));
  }

  function findChosen() {
    const own = data.timeline.spans.filter(span => span[3] === chosen?.row);
    const next = own[(own.indexOf(view.cursor) + 1) % own.length];
    if (!next) return status.replaceChildren("The chosen kernel has no span of its own here.");
    line = tracks.findIndex(track => track.spans.includes(next));
    point(next);
  }

  function spanAt(event) {
    const time = view.start + shareAt(event) * view.length, slack = 2 * view.length / room();
    const spans = event.offsetX >= labelsWidth() && tracks[Math.floor((event.offsetY - RULER) / TRACK)]?.spans || [];
    const within = margin => spans.find(span => span[1] - margin <= time && time <= span[1] + span[2] + margin);
    return within(0) ?? within(slack);
  }

  const keys = {"+": () => change(0.5), "=": () => change(0.5), "-": () => change(2), 0: () => change(Infinity),
                ArrowLeft: () => change(1, 0, -0.2), ArrowRight: () => change(1, 0, 0.2), k: findChosen,
                n: () => step(1), p: () => step(-1), ArrowDown: () => step(0, 1), ArrowUp: () => step(0, -1),
                Enter: () => view.cursor?.[3] >= 0 && reveal(kernels[view.cursor[3]])};
  fill(canvas, {
    tip: event => spanAt(event) && spanTip(spanAt(event)),
    onkeydown(event) {
      if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      keys[event.key]();
    },
    onwheel(event) {
      if (!event.ctrlKey && document.activeElement !== canvas) return;
      event.preventDefault();
      change(event.deltaY > 0 ? 1.3 : 1 / 1.3, shareAt(event));
    },
    onpointerdown() { dragged = 0; },
    onpointermove(event) {
      if (!event.buttons) return;
      dragged += Math.abs(event.movementX);
      change(1, 0, -event.movementX / room());
    },
    onclick: event => dragged < 4 && spanAt(event)?.[3] >= 0 && reveal(kernels[spanAt(event)[3]]),
  }, []);
  const {grain, left_out} = data.timeline;
  show("timeline", html("div", {class: "bar"}, html("h2", {}, "Timeline"),
    [["Zoom in", "+"], ["Zoom out", "-"], ["All", 0], ["Next launch of the chosen", "k"]].map(([text, key]) => html("button", {onclick: keys[key]}, text))),
    canvas, status, legendOf(familyKeys(kernels), data.timeline.names.length > 0 && {text: "pale: calls, copies and ranges, by name"}),
    html("p", {class: "foot"}, "Click it, then zoom with the wheel or + and \u2212, and move by dragging or with Left and Right. " +
      "N, P, Up and Down go from span to span, and Enter to its row. The chosen kernel is underlined. Counted launches run alone, with gaps that a free run lacks.",
      grain > 0 && ` Spans within ${scaled(grain, "ns")} are joined; -o run.pftrace keeps each.`,
      data.thinned && " The later part has only a sample of its launches, so its gaps are not idle time.",
      left_out > 0 && ` ${plural(left_out, "span")} in further lanes are left out.`),
    gapsOf(data.timeline, goToGap));
  if (linkedStart >= 0 && linkedLength > 0) goTo(linkedStart, linkedLength, 1);
  addEventListener("theme", draw);
  layoutListeners.push(draw);
  choiceListeners.push(draw);
}
