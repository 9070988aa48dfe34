// How far down the article's body, or else the page, the screen has reached.

const PARAGRAPH_CHARACTERS = 80; // shorter ones are bylines, captions and labels
const BODY_CHARACTERS = 500; // more than a standfirst

let viewHeading;
let pixelsReached;
let viewDepth;

const shownNodes = (selector, root) => all(selector, root).filter((node) => node.offsetHeight);
const isTitled = (node, title) => node?.textContent.replace(/\s+/g, " ").includes(title || null);

const headingInView = () => {
  const headings = shownNodes(shownNodes("h1")[0] ? "h1" : "article");
  return headings.filter((node) => boxOf(node).top < innerHeight).pop() || headings[0];
};
const findHeading = () =>
  [...shownNodes("h1"), ...shownNodes("h2")].find((node) => isTitled(node, currentView.article?.title)) ||
  headingInView();

// The length of the running text, then the elements that hold it. Sites cut it into containers of one class.
const textContainers = (scope) => {
  const groups = {};
  let largest;
  for (const paragraph of shownNodes("p", scope)) {
    const length = paragraph.textContent.trim().length;
    const aside = paragraph.closest("aside,footer,[class*=comment],[id*=comment]");
    if (length < PARAGRAPH_CHARACTERS || (aside && !aside.contains(viewHeading))) continue;
    const parent = paragraph.parentNode;
    const group = (groups[parent.tagName + parent.className] ||= [0]);
    group.push(parent);
    if (!((group[0] += length) < largest?.[0])) largest = group;
  }
  return largest || [0];
};

// Widens the search from the headline until it takes in a text, so that a feed's next article stays out.
const bodyParts = () => {
  for (let scope = viewHeading; scope; scope = scope.parentElement) {
    const marked = shownNodes("[itemprop=articleBody]", scope);
    const [length, ...parts] = textContainers(scope);
    if (marked[0]) return marked;
    if (length > BODY_CHARACTERS) return parts;
    if (scope.matches("article") && (parts[1] || scope.offsetHeight > innerHeight)) return [scope];
  }
  return [];
};

const isTall = (node) => node.clientHeight > innerHeight / 2; // no carousel or menu
const scrolls = (node) =>
  isTall(node) &&
  node.scrollHeight > node.clientHeight &&
  /auto|scroll/.test(getComputedStyle(node).overflowY);

// The element that scrolls in place of the document, if one does. A header may still move the document a little.
const scrollingBox = (node) => {
  if (document.scrollingElement.scrollHeight > 1.5 * innerHeight) return;
  while (node && !scrolls(node)) node = node.parentElement;
  return node;
};

// Kept in pixels, since the body may grow as its pictures load.
const measureDepth = safely(() => {
  if (viewHeading && !viewHeading.offsetHeight) return;
  const parts = bodyParts();
  const box = scrollingBox(parts[0] || document.elementFromPoint(innerWidth / 2, innerHeight / 2));
  const whole = box || document.scrollingElement;
  let reached = whole.scrollTop + (box ? box.clientHeight : innerHeight);
  let height = whole.scrollHeight;
  if (parts[0] && !parts.includes(box)) {
    const { top } = boxOf(parts[0]);
    reached = Math.min(box ? boxOf(box).bottom : innerHeight, innerHeight) - top;
    height = boxOf(parts.pop()).bottom - top;
  }
  pixelsReached = Math.min(Math.max(pixelsReached, reached), height);
  viewDepth = Math.round((100 * pixelsReached) / height) || 0;
});
