// Keeps a part of the page as the server last rendered it.

import { announce, enhance } from "./enhance.js";
import { listen } from "./table/events.js";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export function follow(part, signal) {
  const [label, button] = signal.children;
  const handlers = {
    open: () => (label.textContent = "This page updates by itself."),
    error: () => (label.textContent = "Out of touch with the server. Trying again…"),
    end: () => (signal.hidden = true),
    page({ html, status }) {
      replace(part, html);
      announce(status);
    },
  };
  let stop = listen(part.dataset.events, handlers);

  button.addEventListener("click", () => {
    if (stop) {
      stop();
      stop = null;
      label.textContent = "Updates are paused.";
    } else {
      stop = listen(part.dataset.events, handlers);
    }
    button.textContent = stop ? "Pause updates" : "Resume updates";
  });
  signal.hidden = false;
}

export function replace(part, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  enhance(fresh.content);
  const rows = () => [...part.querySelectorAll("[data-key]")];
  const tops = new Map(rows().map((row) => [row.dataset.key, row.offsetTop]));
  matchChildren(part, fresh.content);
  if (stillness.matches) return;
  for (const row of rows()) {
    const rise = tops.get(row.dataset.key) - row.offsetTop;
    if (rise) row.animate({ translate: [`0 ${rise}px`, "0 0"] }, { duration: 500, easing: "ease" });
  }
}

// Nodes are changed in place, which keeps the focus, the scroll and a screen reader's position.
function matchChildren(parent, model) {
  const wanted = [...model.childNodes];
  wanted.forEach((node, index) => {
    const present = parent.childNodes[index];
    if (!present) parent.append(node);
    else if (present.nodeName !== node.nodeName) present.replaceWith(node);
    else if (!present.isEqualNode(node)) matchNode(present, node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function matchNode(node, model) {
  if (!(node instanceof Element)) {
    node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) node.setAttribute(name, value);
  matchChildren(node, model);
}
