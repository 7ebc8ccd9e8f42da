// The timeline, on a canvas. A span is [lane, start, length, subject], and then for several that
// were joined their number and their busy time. A subject is a row, or -1 less a name's position.

const TRACK = 22, LABELS = 170, RULER = 22, DEEPEST = 6;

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
    .flatMap(lane => lane.tracks.map((spans, depth) => ({label: depth ? "" : lane.label, spans})));
}

const spanName = span => span[3] >= 0 ? kernels[span[3]].brief : data.timeline.names[-1 - span[3]];

function spanTip(span) {
  const when = `${scaled(span[2], "ns")}, at ${scaled(span[1], "ns")}`;
  return span[4] ? `${scaled(span[4])} joined, busy for ${scaled(span[5], "ns")} of ${when}\nthe longest is ${spanName(span)}`
                 : `${spanName(span)}\n${when}`;
}

function drawTrack(pen, track, top, place, width, colours) {
  let drawnTo = -1;
  for (const span of track.spans) {
    const left = Math.max(LABELS, place(span[1])), end = place(span[1] + span[2]);
    const right = Math.min(width, Math.max(end, left + 1)), isChosen = span[3] === chosen?.row;
    if (left >= width) break;
    if (end < LABELS || (right - drawnTo < 0.7 && !isChosen)) continue;
    drawnTo = right;
    pen.fillStyle = colours[span[3] >= 0 && span[3] < COLOURS ? "c" + span[3] : "rest"];
    pen.fillRect(left, top + 2, right - left - (right - left > 3), TRACK - 7);
    pen.fillStyle = colours.ink;
    if (isChosen) pen.fillRect(left, top + TRACK - 4, right - left, 2);
    pen.fillStyle = "#0b0e13";
    if (right - left > 44) pen.fillText(spanName(span).slice(0, (right - left - 8) / 6.7), left + 4, top + 13.5);
  }
}

function drawTimeline(canvas, tracks, view) {
  const width = canvas.clientWidth, height = RULER + TRACK * tracks.length, pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas), place = time => LABELS + (time - view.start) / view.length * (width - LABELS);
  const names = ["ink", "dim", "line", "rest", ...Array.from({length: COLOURS}, (_, position) => "c" + position)];
  const colours = Object.fromEntries(names.map(name => [name, style.getPropertyValue("--" + name)]));
  const ticks = linearTicks(view.start, view.start + view.length, Math.max(2, width / 160));
  Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = '11px ui-monospace, Menlo, Consolas, "Liberation Mono", monospace';
  for (const tick of ticks) {
    pen.fillStyle = colours.line;
    pen.fillRect(place(tick), 0, 1, height);
    pen.fillStyle = colours.dim;
    pen.fillText(tick === ticks[0] || !ticks[0] ? scaled(tick, "ns") : "+" + scaled(tick - ticks[0], "ns"), place(tick) + 4, 12);
  }
  tracks.forEach((track, line) => {
    pen.fillStyle = colours.dim;
    pen.fillText(track.label, 0, RULER + line * TRACK + 14, LABELS - 8);
    drawTrack(pen, track, RULER + line * TRACK, place, width, colours);
  });
}

function showTimeline() {
  if (!data.timeline) return;
  const tracks = tracksOf(data.timeline), whole = Math.max(data.timeline.length, 1), view = {start: 0, length: whole};
  const canvas = html("canvas", {tabindex: 0, role: "img", style: `height:${RULER + TRACK * tracks.length}px`,
                                 "aria-label": "Timeline. Plus and minus zoom, and the arrow keys move."});
  const draw = () => drawTimeline(canvas, tracks, view), room = () => canvas.clientWidth - LABELS;
  const shareAt = event => Math.max(0, (event.offsetX - LABELS) / room());
  let dragged = 0;

  function change(factor, anchor = 0.5, shift = 0) {
    const length = Math.min(whole, Math.max(100, view.length * factor));
    view.start = Math.max(0, Math.min(whole - length, view.start + anchor * (view.length - length) + shift * length));
    view.length = length;
    draw();
  }

  function spanAt(event) {
    const time = view.start + shareAt(event) * view.length, slack = 2 * view.length / room();
    const spans = event.offsetX >= LABELS && tracks[Math.floor((event.offsetY - RULER) / TRACK)]?.spans || [];
    const within = margin => spans.find(span => span[1] - margin <= time && time <= span[1] + span[2] + margin);
    return within(0) ?? within(slack);
  }

  const keys = {"+": () => change(0.5), "=": () => change(0.5), "-": () => change(2), 0: () => change(Infinity),
                ArrowLeft: () => change(1, 0, -0.2), ArrowRight: () => change(1, 0, 0.2)};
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
    onclick: event => dragged < 4 && spanAt(event)?.[3] >= 0 && choose(kernels[spanAt(event)[3]]),
  }, []);
  const {grain, left_out} = data.timeline;
  show("timeline", html("div", {class: "bar"}, html("h2", {}, "Timeline"),
    [["Zoom in", "+"], ["Zoom out", "-"], ["All", 0]].map(([text, key]) => html("button", {onclick: keys[key]}, text))),
    canvas, html("p", {class: "foot"}, "Click it, then zoom with the wheel or + and \u2212, and move by dragging or with " +
      "the arrow keys. The chosen kernel is underlined. Counted launches run alone, with gaps that a free run lacks.",
      grain > 0 && ` Spans within ${scaled(grain, "ns")} are joined; -o run.pftrace keeps each.`,
      data.thinned && " The later part has only a sample of its launches, so its gaps are not idle time.",
      left_out > 0 && ` ${plural(left_out, "span")} in further lanes are left out.`));
  addEventListener("resize", draw);
  choiceListeners.push(draw);
}
