// Newstrail's tracker; docs/tracker.md is its manual. `make tracker` joins this folder's files into one
// function, in which they share their names.

const script = document.currentScript;
const stub = window.newstrail;
if (!script || stub?.ready) return;

// Every way into this script passes through `safely`, so nothing is ever thrown into the page.
const safely =
  (action) =>
  (...values) => {
    try {
      return action(...values);
    } catch {}
  };
const on = (types, action) => types.split(" ").map((type) => addEventListener(type, safely(action), true));
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const boxOf = (node) => node.getBoundingClientRect();
const fromJson = safely(JSON.parse);
const toJson = (value) => JSON.stringify(value);
const clock = () => Date.now();
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
