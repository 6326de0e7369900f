// Labelled spans. Offsets count code points, as the server does, and never UTF-16 units.

import { button, el, fill, kbd } from "./dom.js";
import { hueOf, palette } from "./palette.js";
import { SELECTION_KEYS, Selection } from "./selection.js";

const length = (text) => [...text].length;

// The [start, end] of each token, where the item has tokens, or else of each word or character.
function boundsOf(item, granularity) {
  const segments = item.tokens ?? [...new Intl.Segmenter("en", { granularity }).segment(item.text)];
  const bounds = [];
  let [unit, point] = [0, 0];
  for (const segment of segments) {
    const piece = segment.segment ?? segment;
    const at = item.text.indexOf(piece, unit);
    const start = point + length(item.text.slice(unit, at));
    [unit, point] = [at + piece.length, start + length(piece)];
    if (piece.trim()) bounds.push([start, point]);
  }
  return bounds;
}

// Cut further where a span starts or ends inside a word.
function cutAt(spans, bounds) {
  const edges = [...new Set(spans.flatMap(([start, end]) => [start, end]))].sort((a, b) => a - b);
  return bounds.flatMap(([start, end]) => {
    const cuts = [start, ...edges.filter((edge) => start < edge && edge < end), end];
    return cuts.slice(1).map((cut, n) => [cuts[n], cut]);
  });
}

// The text with its spans marked and, given `bounds`, with pieces that can be selected.
export function markedText(scheme, item, spans, bounds = [], differs = () => false) {
  const points = [...item.text];
  const slice = (start, end) => points.slice(start, end).join("");
  let next = 0;
  function stretch(from, to) {
    const nodes = [];
    for (; next < bounds.length && bounds[next][1] <= to; next++) {
      const [start, end] = bounds[next];
      nodes.push(slice(from, start), el("span", { "data-piece": next }, slice(start, end)));
      from = end;
    }
    return [nodes, slice(from, to)];
  }
  let done = 0;
  const marked = spans.map((span) => {
    const [start, end, label] = span;
    const before = stretch(done, start);
    done = end;
    const look = { class: differs(span) ? "coloured differs" : "coloured", hue: hueOf(scheme, label) };
    return [before, el("mark", look, stretch(start, end), el("bdi", { class: "kind" }, label))];
  });
  return [marked, stretch(done, points.length)];
}

export function marking(scheme, item) {
  let spans = [];
  let bounds = [];
  let granularity = "word";
  const text = el("div", { class: "text marking", dir: "auto" });
  const selection = new Selection(text);
  const selected = () => [bounds[selection.range[0]][0], bounds[selection.range[1]][1]];

  // The cursor goes to the first piece that ends after `offset`.
  function draw(offset) {
    bounds = cutAt(spans, boundsOf(item, granularity));
    fill(text, markedText(scheme, item, spans, bounds));
    const cursor = bounds.findIndex(([, end]) => end > offset);
    selection.move(cursor < 0 ? Infinity : cursor);
  }
  function replaceWith(label) {
    const [start, end] = selected();
    spans = spans.filter((span) => span[1] <= start || end <= span[0]);
    if (label) spans = [...spans, [start, end, label]].sort((a, b) => a[0] - b[0]);
    draw(label ? end : start);
  }
  function toggleCharacters(event) {
    granularity = granularity === "word" ? "grapheme" : "word";
    event.currentTarget.setAttribute("aria-pressed", granularity === "grapheme");
    draw(selected()[0]);
  }

  const labels = palette(scheme, replaceWith, { coloured: true });
  const finer = { "data-key": "c", "aria-pressed": "false", onclick: toggleCharacters };
  return {
    text,
    controls: labels.node,
    hint: matchMedia("(pointer: coarse)").matches
      ? "Tap the first word, then the last, then a label."
      : "Select words by dragging or with Shift and the arrows, then choose a label.",
    extras: [
      button({ "data-key": "Backspace", onclick: () => replaceWith(null) }, kbd("⌫"), "Remove"),
      !item.tokens && button(finer, kbd("c"), "By character"),
    ],
    set(answer) {
      spans = answer ?? [];
      draw(0);
    },
    value: () => spans,
    onKey: (event) => selection.onKey(event),
    keys: [
      ...SELECTION_KEYS,
      ["1 2 3 …", "Give the selection a label"],
      ...labels.keys,
      ["Backspace", "Remove the span under the selection"],
      ...(item.tokens ? [] : [["C", "Select by character, or by word again"]]),
    ],
  };
}
