// Sorting, filtering and searching the episodes. The choices live in the page's address.
"use strict";
const $ = (id) => document.getElementById(id);
const list = $("episodes");
const controls = $("controls");
const SEARCHED = ".id, .reason, .said, .note, .why div:not(:has(div))";
const episodes = [...list.children].map((element) => ({
  element,
  facts: element.dataset,
  texts: [...element.querySelectorAll(SEARCHED)].map((part) => part.textContent),
}));
let pattern = null;

function apply() {
  const chosen = Object.fromEntries(new FormData(controls));
  const literal = chosen.text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  pattern = literal ? new RegExp(`(${literal.replace(/\s+/g, "\\s+")})`, "i") : null;
  for (const { element, facts, texts } of episodes) {
    const differs = (name) => chosen[name] && chosen[name] !== facts[name];
    const found = !pattern || texts.some((text) => pattern.test(text));
    element.hidden = ["category", "difficulty", "outcome"].some(differs) || !found;
  }
  const shown = episodes.filter(({ element }) => !element.hidden).length;
  $("count").value = `${shown} of ${episodes.length} episodes`;

  const [sign, name] = chosen.sort.startsWith("-") ? [-1, chosen.sort.slice(1)] : [1, chosen.sort || "order"];
  // Unscored episodes go last in either direction.
  const key = ({ facts }) => (name in facts ? sign * Number(facts[name]) : Number.MAX_VALUE);
  const sorted = [...episodes].sort((a, b) => key(a) - key(b)).map(({ element }) => element);
  if (sorted.some((element, place) => element !== list.children[place])) list.append(...sorted);

  nearby.disconnect();
  for (const element of sorted) nearby.observe(element);
}

// A search for one letter has a hit in every word, so an episode is marked only as it comes near.
const nearby = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearby.unobserve(target);
    markHits(target);
  }
}, { rootMargin: "1500px" });

function markHits(episode) {
  if (!pattern && !episode.querySelector("mark")) return;
  for (const part of episode.querySelectorAll(`${SEARCHED}, .why span`)) {
    if (part.querySelector("span")) continue;
    const pieces = pattern ? part.textContent.split(pattern) : [part.textContent];
    part.replaceChildren(...pieces.map((piece, place) => (place % 2 ? make("mark", {}, piece) : piece)));
    const hit = part.querySelector("mark");
    hit?.closest("details")?.setAttribute("open", "");
  }
  // The group's first frame stays in view, so the frame with the hit goes beside it.
  const frame = episode.querySelector("figure mark")?.closest("figure");
  const strip = episode.querySelector(".strip");
  if (frame) strip.scrollLeft = frame.offsetLeft - (frame.previousElementSibling ? frame.offsetWidth : 0);
}

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const control of controls.querySelectorAll("[name]")) {
    control.value = wanted.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  apply();
}

controls.addEventListener("input", () => {
  apply();
  if ($("top-of-list").getBoundingClientRect().top < 0) $("top-of-list").scrollIntoView();
  const chosen = [...new FormData(controls)].filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
});
controls.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", readAddress);
readAddress();
