const form = document.getElementById("filter");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const items = all(".item").map((element) => ({
  element,
  text: (element.dataset.text ?? element.textContent).toLowerCase(),
  parts: [element, ...all("[data-stack]", element)].filter((part) => "stack" in part.dataset),
}));

function matches(item, stack, verdict, words) {
  const parts = item.parts.filter((part) => !stack || part.dataset.stack === stack);
  if (item.parts.length && !parts.length) return false;
  if (verdict && !parts.some((part) => part.dataset.verdicts?.split(" ").includes(verdict))) return false;
  return words.every((word) => item.text.includes(word));
}

function filter() {
  const { stack, verdict, text } = Object.fromEntries(new FormData(form));
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of items) item.element.hidden = !matches(item, stack, verdict, words);
  for (const cell of all("th[data-stack], td[data-stack]"))
    cell.hidden = Boolean(stack) && cell.dataset.stack !== stack;
  for (const group of all("section, .group")) {
    const inside = all(".item", group);
    group.hidden = inside.length > 0 && inside.every((item) => item.hidden);
    if (group.matches(".group") && inside.length && (verdict || words.length)) group.open = true;
  }
  document.getElementById("nothing").hidden = items.some((item) => !item.element.hidden);
}

// A link may lead into something that is folded away.
function unfold(hash) {
  let target = document.getElementById(hash.slice(1));
  for (; target; target = target.parentElement) if (target.tagName === "DETAILS") target.open = true;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
for (const link of all("a[href^='#']")) link.addEventListener("click", () => unfold(link.hash));
unfold(location.hash);
filter();
