// Names, paths and errors are users' text, so they only ever become text nodes and attributes.

export const byId = (id) => document.getElementById(id);

const isShown = (child) => child || child === 0;

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isShown(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

/** `attributes` may be just the class. Children that are false, null or "" are left out. */
export const make = (tag, attributes, ...children) =>
  build(document.createElement(tag), typeof attributes === "string" ? { class: attributes } : attributes, children);

export const makeSvg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const note = (text) => make("p", "quiet", text);
export const problem = (text, tone = "bad") => make("p", `problem ${tone}`, text);

function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.dataset?.key !== fresh.dataset?.key) {
    old.replaceWith(fresh);
  } else if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else {
    for (const { name } of [...old.attributes]) {
      if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    patchChildren(old, fresh);
  }
}

function patchChildren(old, fresh) {
  const before = [...old.childNodes];
  const after = [...fresh.childNodes];
  after.forEach((child, at) => (at < before.length ? patch(before[at], child) : old.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
}

/**
 * Changes only what differs, so that a selection survives a refresh. A link or button has a
 * `data-key`, by which it keeps the focus wherever it moves, and never becomes another.
 */
export function fill(id, ...children) {
  const element = byId(id);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  patchChildren(element, make("div", {}, children));
  if (focused) {
    const same = element.querySelector(`[data-key="${CSS.escape(focused)}"]`);
    (same ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
  }
}
