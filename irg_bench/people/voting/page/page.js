import { $, ask, enlarge, load, store, stored, trouble } from "./common.js";

const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie" };
const buttons = document.querySelectorAll("[data-side]");
// A double click or a bouncing key must not answer the next pair unseen.
const PAUSE_MS = 250;
const images = ["target", "left", "right"].map($);
const invited = new URLSearchParams(location.search).get("rater")?.trim() ?? "";

let rater = "";
// The trial that can be answered: null while pictures load and while a vote is on its way.
let open = null;

// A rater may edit the pseudonym that their link gave. That link then leads to the edited one.
function remember(name) {
  store("", name);
  store(invited, name);
}

function show(screen) {
  for (const id of ["welcome", "voting", "finish"]) $(id).hidden = id !== screen;
  $("who").hidden = screen === "welcome";
  $("name").textContent = rater;
  $("trouble").hidden = true;
}

function allow(trial) {
  open = trial;
  for (const button of buttons) button.disabled = !trial;
  $("leave").disabled = !trial && !$("voting").hidden;
}

async function welcome(name) {
  const answer = await ask("consent");
  if (answer.error) return trouble(answer.error, () => welcome(name));
  $("consent").textContent = answer.consent;
  $("invitation").hidden = answer.full;
  $("full").hidden = !answer.full;
  $("start").textContent = answer.full ? "Continue" : "Agree and start";
  $("rater").value = name;
  refuse("");
  show("welcome");
}

function refuse(text, taken = false) {
  $("refusal").textContent = text;
  $("resume").hidden = !taken;
}

async function resume() {
  const answer = await ask("next", { rater });
  if (answer.status === 403) return welcome(rater);
  if (answer.error) return trouble(answer.error, resume);
  proceed(answer);
}

async function proceed({ trial, finish }) {
  remember(rater);
  show(finish ? "finish" : "voting");
  allow(null);
  if (finish) return end(finish);
  $("progress").textContent = `Pair ${trial.number} of about ${trial.about}`;
  $("pictures").classList.add("waiting");
  const [loaded] = await Promise.all([
    load(images.map((image) => [image, `image/${trial.id}/${image.id}`])),
    new Promise((done) => setTimeout(done, PAUSE_MS)),
  ]);
  if (!loaded) return trouble("The pictures did not load.", resume);
  $("pictures").classList.remove("waiting");
  allow({ id: trial.id, since: performance.now() });
}

function end({ votes, completion_code: code }) {
  $("finish-title").textContent = votes ? "Thank you" : "This study is full";
  $("finish-text").textContent = votes
    ? `You have finished, and all ${votes} of your choices are saved.`
    : "Every pair already has its votes. Thank you for coming.";
  $("code").textContent = code;
  $("completion").hidden = !code;
}

function choose(side) {
  if (!open) return;
  const seconds = Math.round(performance.now() - open.since) / 1000;
  const vote = { rater, trial: open.id, side, seconds };
  allow(null);
  send(vote);
}

async function send(vote) {
  const answer = await ask("vote", vote);
  if (answer.error) return trouble(`Your last choice is not saved yet. ${answer.error}`, () => send(vote));
  proceed(answer);
}

$("welcome").onsubmit = async (event) => {
  event.preventDefault();
  rater = $("rater").value.trim();
  $("welcome").inert = true;
  const answer = await ask($("full").hidden ? "join" : "next", { rater });
  $("welcome").inert = false;
  if (answer.status === 409) return refuse(`${answer.error} Choose another, unless it is yours.`, true);
  if (answer.error) return refuse(answer.error);
  proceed(answer);
};
$("rater").oninput = () => refuse("");
for (const image of images) image.parentElement.onclick = () => open && enlarge(images, image);
$("resume").onclick = resume;
$("leave").onclick = () => { allow(null); remember(""); welcome(""); };
for (const button of buttons) button.onclick = () => choose(button.dataset.side);

addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  const covered = $("voting").hidden || document.querySelector("dialog");
  if (covered || modified || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  if (!event.repeat) choose(KEYS[event.key]);
});

rater = stored(invited) || (stored("") === invited ? invited : "");
if (rater) resume();
else welcome(invited);
