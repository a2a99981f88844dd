"use strict";
const list = document.getElementById("episodes");
const controls = document.getElementById("controls");
const zoom = document.getElementById("zoom");
const episodes = [...list.children].map((element) => ({
  element,
  facts: element.dataset,
  words: [...element.querySelectorAll(".id, .said, .reason")]
    .map((part) => part.textContent).join("\n").toLowerCase(),
}));

function filter() {
  const chosen = Object.fromEntries(new FormData(controls));
  const text = chosen.text.trim().toLowerCase();
  for (const { element, facts, words } of episodes) {
    const differs = (name) => chosen[name] && chosen[name] !== facts[name];
    element.hidden = ["category", "difficulty", "outcome"].some(differs) || !words.includes(text);
  }
  const shown = episodes.filter(({ element }) => !element.hidden).length;
  document.getElementById("count").value = `${shown} of ${episodes.length} episodes`;
}

function sort() {
  const order = controls.elements.sort.value;
  const [sign, name] = order.startsWith("-") ? [-1, order.slice(1)] : [1, order];
  // Unscored episodes go last in either direction.
  const key = ({ facts }) => (name in facts ? sign * Number(facts[name]) : Number.MAX_VALUE);
  list.append(...[...episodes].sort((a, b) => key(a) - key(b)).map(({ element }) => element));
}

let enlarged = null;

function enlarge(figure) {
  enlarged = figure;
  const figures = [...new Set([figure.parentElement.firstElementChild, figure])];
  zoom.querySelector(".pair").replaceChildren(...figures.map((source) => {
    const copy = source.cloneNode(true);
    const image = copy.querySelector("img");
    copy.querySelector("button")?.replaceWith(image);
    if (image?.dataset.original) {
      const original = new Image();
      original.onload = () => { image.src = original.src; };
      original.src = image.dataset.original;
    }
    return copy;
  }));
  if (!zoom.open) zoom.showModal();
}

controls.addEventListener("input", (event) => (event.target.name === "sort" ? sort() : filter()));
controls.addEventListener("submit", (event) => event.preventDefault());
list.addEventListener("click", (event) => {
  const button = event.target.closest("figure button");
  if (button) enlarge(button.parentElement);
});
zoom.addEventListener("keydown", (event) => {
  const next = { ArrowLeft: enlarged.previousElementSibling, ArrowRight: enlarged.nextElementSibling };
  if (next[event.key]) enlarge(next[event.key]);
});
filter();
