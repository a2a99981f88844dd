// Text from the server or the rater is only ever set through textContent.
const $ = (id) => document.getElementById(id);
const KEYS = { ArrowLeft: "left", ArrowRight: "right", ArrowDown: "tie" };
const buttons = document.querySelectorAll("[data-side]");
// A double click or a bouncing key must not answer the next pair unseen.
const PAUSE_MS = 250;

let rater = "";
// The trial that can be answered: null while pictures load and while a vote is on its way.
let open = null;

// Storage is refused in some private windows; the rater then types the pseudonym again.
function remembered() {
  try { return localStorage.getItem(location.pathname) ?? ""; } catch { return ""; }
}

function remember(name) {
  try { localStorage.setItem(location.pathname, name); } catch { /* as above */ }
}

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(path, { ...(body && post), signal: AbortSignal.timeout(20000) });
    return { status: response.status, ...(await response.json()) };
  } catch {
    return { error: "The server cannot be reached." };
  }
}

function show(screen) {
  for (const id of ["welcome", "voting", "finish"]) $(id).hidden = id !== screen;
  $("who").hidden = screen === "welcome";
  $("name").textContent = rater;
  $("trouble").hidden = true;
}

function trouble(text, retry) {
  $("trouble-text").textContent = text;
  $("trouble").hidden = false;
  $("retry").onclick = () => { $("trouble").hidden = true; retry(); };
  $("retry").focus();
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
  const loads = ["target", "left", "right"].map((place) => {
    // The time makes a browser fetch again a picture that failed to load.
    $(place).src = `image/${trial.id}/${place}?${Date.now()}`;
    return $(place).decode();
  });
  try {
    await Promise.all([...loads, new Promise((done) => setTimeout(done, PAUSE_MS))]);
  } catch {
    return trouble("The pictures did not load.", resume);
  }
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
  const answer = await ask("join", { rater });
  $("welcome").inert = false;
  if (answer.status === 409) return refuse(`${answer.error} Choose another, unless it is yours.`, true);
  if (answer.error) return refuse(answer.error);
  proceed(answer);
};
$("rater").oninput = () => refuse("");
$("resume").onclick = resume;
$("leave").onclick = () => { allow(null); remember(""); welcome(""); };
for (const button of buttons) button.onclick = () => choose(button.dataset.side);

addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if ($("voting").hidden || modified || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  if (!event.repeat) choose(KEYS[event.key]);
});

const invited = new URLSearchParams(location.search).get("rater")?.trim() ?? "";
rater = remembered();
if (rater && (!invited || invited === rater)) resume();
else welcome(invited);
