// Draws the card. Only `html` from the server, which has sanitised it, is ever set as markup.

const CHOICES = { a: "A is better", tie: "Tie", b: "B is better", flag: "Flagged" };
const CONFIDENCE = [null, "a guess", "unsure", "fairly sure", "sure", "certain"];

const ENDINGS = {
  label: {
    finished: ["All done", "There are no more pairs for you. Thank you."],
    waiting: ["Nothing free just now", "Others are working on the last pairs. If one comes free, it will appear here."],
    empty: ["No pairs yet", "The study's lead has not drawn the pairs. They will appear here."],
    stopped: ["No more pairs for you", "Your labels are kept. If you expected more, ask the study's lead."],
    "not passed": ["The practice round is over", "Too few of your answers matched the expected ones to go on. Please talk to the study's lead."],
  },
  adjudicate: {
    finished: ["Nothing to adjudicate", "A pair comes here when it is flagged, or has all its labels and is still split or unsure."],
    waiting: ["No more for you just now", "Those that you skipped come back when you reload. Those that you labelled, or saw the models of, are for another lead."],
  },
};

const REASONS = {
  skip: ["Skip this pair", "Someone else will get it.", ["I don't know the subject", "I can't read the language", "I'd rather not read this"]],
  flag: ["Flag this pair", "The study's lead will look at it.", ["An answer reveals its model", "The text is broken or cut off", "The content is harmful"]],
  discard: ["Discard this pair", "It leaves every result.", ["An answer reveals its model", "The text is broken or cut off", "The prompt cannot be judged"]],
};

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class View {
  constructor(root) {
    this.$ = (selector) => root.querySelector(selector);
    this.all = (selector) => root.querySelectorAll(selector);
  }

  // Unchanged text is left alone, or screen readers would announce it again.
  say(selector, text) {
    if (this.$(selector).textContent !== text) this.$(selector).textContent = text;
  }

  texts(pair, raw) {
    const body = ({ html, raw: text }) => {
      const box = element("div", raw ? "text plain" : "text");
      if (!text.trim()) box.append(element("p", "absent", "This answer is empty."));
      else if (raw) box.textContent = text;
      else box.innerHTML = html;
      return box;
    };
    const turns = pair.prompt.map((turn) => {
      const box = element("div", `turn by-${turn.role.toLowerCase()}`);
      box.append(element("h2", "", turn.role), body(turn));
      return box;
    });
    this.$(".prompt").replaceChildren(...turns);
    for (const side of "ab") this.$(`.answer.${side} .body`).replaceChildren(body(pair[side]));
  }

  differences(on) {
    CSS.highlights?.delete("difference");
    const sides = [this.$(".answer.a .body"), this.$(".answer.b .body")];
    this.say(".remark", on && CSS.highlights ? markDifferences(...sides) : "");
  }

  ending(hand, unsent) {
    let words = ENDINGS[hand.desk][hand.state] ?? ["One moment", "Fetching the next pairs."];
    if (hand.leads?.length) words = [words[0], `${words[1]} The other leads: ${hand.leads.join(", ")}.`];
    if (unsent) words = ["Saving your last labels", "Please keep this page open."];
    if (hand.trouble === "offline") {
      words = ["Waiting for the server", "Your labels are safe in this browser and will be sent when it is back."];
    }
    if (hand.trouble === "signed out") {
      words = ["You are signed out", "Open your personal link again, or ask the study's lead for a new one."];
    }
    this.say(".ending h2", words[0]);
    this.say(".ending p", words[1]);
    this.say(".code b", hand.code ?? "");
    this.$(".code").hidden = !hand.code || unsent > 0;
  }

  status(hand, unsent, practising) {
    const done = hand.done.toLocaleString("en");
    const left = hand.left > 5000 ? "over 5,000" : hand.left.toLocaleString("en");
    const more = hand.left && hand.state !== "stopped" && hand.state !== "not passed";
    this.say(".count", practising ? "Practice round" : `${done} done${more ? ` · ${left} left` : ""}`);
    Object.assign(this.$("progress"), { max: hand.done + hand.left || 1, value: hand.done });
    let [level, text] = ["good", "All saved"];
    if (unsent) [level, text] = hand.trouble ? ["bad", `${unsent} not saved yet`] : ["busy", "Saving"];
    else if (hand.trouble) [level, text] = ["busy", "All saved · offline"];
    const refusal = hand.desk === "label" ? "refused: tell the lead" : "not kept: another lead had the pair";
    if (hand.refused && !unsent) [level, text] = ["bad", `${hand.refused} ${refusal}`];
    this.$(".saved").dataset.level = level;
    this.say(".saved", text);
  }

  reveal(reveal) {
    const line = ({ choice, confidence, note, simulated }) => {
      const item = element("li", "");
      item.append(element("strong", "", CHOICES[choice]));
      if (confidence) item.append(`, ${CONFIDENCE[confidence]}`);
      if (simulated) item.append(" (simulated)");
      if (note) item.append(element("bdi", "said", note));
      return item;
    };
    const list = element("ul", "");
    let title = "Saving your answer";
    if (reveal?.votes) {
      title = `You said: ${CHOICES[reveal.given.choice]}. The annotators said:`;
      list.append(...reveal.votes.map(line));
    } else if (reveal) {
      title = reveal.expected === reveal.given.choice ? "Right." : "Not this time. The expected answer:";
      list.append(line({ choice: reveal.expected, note: reveal.explanation }));
    }
    this.$(".reveal").replaceChildren(element("h2", "", title), list);
  }

  askReason(kind) {
    const [title, effect, reasons] = REASONS[kind];
    this.say(".reason h2", title);
    this.say(".reason p", effect);
    this.all(".reason .stock span").forEach((span, n) => (span.textContent = reasons[n]));
    this.$(".reason input").value = "";
    this.$(".reason").showModal();
  }
}
