// The labelling card: what each key and button does. The server decides everything else.

// A choice this soon after a new pair is the echo of a double press.
const GUARD_MS = 250;
const GLANCE_MS = 1000;
const KEEP_ALIVE_MS = 30_000;

const KEYS = {
  a: "choose a", b: "choose b", t: "choose tie",
  1: "rate 1", 2: "rate 2", 3: "rate 3", 4: "rate 4", 5: "rate 5",
  arrowleft: "back", backspace: "back", arrowright: "forward", enter: "proceed", escape: "clear",
  s: "ask skip", f: "ask flag", x: "ask discard", n: "note",
  d: "toggle differences", r: "toggle raw", i: "help", "?": "help",
};

class Card {
  constructor(root, data, signal) {
    this.view = new View(root);
    this.$ = this.view.$;
    this.root = root;
    this.hand = new Hand(data, this, signal);
    this.clock = new Clock(data.who);
    this.readKey = `pairjury:${data.who}:instructions:${data.desk}`;
    this.current = null; // the pair being worked on
    this.revisited = null; // an entry of the history, shown in its place
    this.shown = null;
    this.reviewing = false; // the verdict is given, and the pair stays up for its reveal
    this.options = { raw: false, differences: false };
    this.$(".card").dataset.desk = data.desk;
    this.view.say(".who", data.name);
    this.listen(signal);
    this.draw();
    this.hand.sync();
  }

  listen(signal) {
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal, capture: true });
    on(window, "keydown", (event) => this.key(event));
    on(this.root, "click", (event) => {
      const button = event.target.closest("[data-do]");
      if (!button) return;
      // Left on a clicked button, the focus would let Enter or the space bar press it again.
      if (event.detail) this.$("main").focus({ preventScroll: true });
      this.act(button.dataset.do);
    });
    on(this.$(".reason form"), "submit", (event) => {
      event.preventDefault();
      this.pass(this.$(".reason input").value);
    });
    on(this.$(".instructions"), "close", () => {
      remember(this.readKey, this.hand.instructions);
      // The focus would go back to the menu link that led here, which would take the next Enter.
      this.$("main").focus({ preventScroll: true });
      this.draw();
    });
    on(window, "storage", (event) => {
      const entry = this.hand.outbox.addedBy(event);
      if (entry) this.hand.note(entry);
      if (event.key?.startsWith(this.hand.outbox.prefix)) this.changed();
      if (entry) this.hand.sync(); // that tab may be closed before it has sent it
    });
    on(document, "visibilitychange", () => {
      this.draw();
      if (!document.hidden) this.hand.sync();
    });
    // The card works on through an outage, but Streamlit's modal would take the mouse and the focus.
    const dismiss = () => document.querySelector('[data-testid="stDialog"] [aria-label="Close"]')?.click();
    const modals = new MutationObserver(dismiss);
    modals.observe(document.body, { childList: true });
    signal.addEventListener("abort", () => modals.disconnect());
    dismiss();
    on(window, "pagehide", () => this.clock.keep(this.current));
    on(window, "beforeunload", (event) => this.hand.outbox.unstored.size && event.preventDefault());
    for (const type of ["pointermove", "pointerdown", "wheel", "keyup"]) {
      on(window, type, () => Date.now() - this.hand.syncedAt > KEEP_ALIVE_MS && this.hand.sync());
    }
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    // The pair takes the focus for scrolling, but shows a ring only to those who tab to it.
    this.$("main").classList.toggle("tabbed", event.key === "Tab");
    const target = event.composedPath()[0];
    const typing = target.matches?.("input, textarea");
    // By position where the layout has no such letter, or needs Shift for digits.
    const position = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase();
    const key = /^[a-z\d?]/i.test(event.key) ? event.key.toLowerCase() : position;
    if (typing || key in KEYS) event.stopPropagation(); // Streamlit has letter keys of its own
    let action = KEYS[key];
    if (key === "enter" && !event.repeat && target.matches?.("button, a")) return;
    if (this.$(".instructions").open) action = key === "enter" ? "begin" : null;
    else if (this.$(".reason").open) action = !typing && /^[123]$/.test(key) ? `stock ${key}` : null;
    else if (typing) action = { enter: "leaveNote", escape: "clear" }[key];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) this.act(action);
  }

  act(action) {
    const [verb, value] = action.split(" ");
    const needsPair = !["back", "forward", "help", "begin", "cancel", "toggle"].includes(verb);
    const echo = ["choose", "rate", "proceed"].includes(verb) && performance.now() - this.shownAt < GUARD_MS;
    if (!echo && (this.shown || !needsPair)) this[verb](value);
    this.draw();
  }

  get kind() {
    return this.hand.pairs.get(this.shown)?.kind;
  }

  get reveal() {
    return this.hand.reveals[this.shown];
  }

  choose(choice) {
    if (!this.reviewing || this.reveal?.votes) this.choice = choice;
  }

  rate(level) {
    if (!this.choice || (this.reviewing && !this.reveal?.votes)) return;
    this.confidence = Number(level);
    if (this.reviewing) return;
    this.submit({ choice: this.choice, confidence: this.confidence }, this.kind !== "adjudication");
    if (this.kind === "pair") this.next();
    else this.reviewing = true;
  }

  // Enter, after a reveal: on to the next practice pair, or an adjudicator's final word.
  proceed() {
    if (!this.reviewing || !this.reveal) return;
    if (this.reveal.votes) {
      if (this.needsReason()) return this.note();
      this.submit({ choice: this.choice, confidence: this.confidence, final: true }, true);
    }
    this.next();
  }

  needsReason() {
    return this.choice !== this.reveal.given.choice && !this.$(".note").value.trim();
  }

  ask(kind) {
    if (this.$(`[data-do="ask ${kind}"]`).hidden) return;
    this.passing = [kind, this.shown];
    this.view.askReason(kind);
  }

  stock(number) {
    this.pass(this.view.all(".reason .stock span")[number - 1].textContent);
  }

  pass(reason) {
    if (!reason.trim()) return;
    const [choice, id] = this.passing;
    this.cancel();
    if (id !== this.shown) return;
    this.submit({ choice, note: reason }, true);
    this.next();
    this.draw();
  }

  submit(answer, closes) {
    const [note, seconds] = [this.$(".note").value, this.clock.seconds(this.shown)];
    const entry = { note, seconds, ...answer };
    this.hand.submit(this.shown, { ...entry, note: entry.note.toWellFormed() }, closes);
  }

  next() {
    if (this.revisited) this.revisited = null;
    else this.current = this.hand.queue[0] ?? null;
  }

  back() {
    const { history } = this.hand;
    const place = this.revisited ? history.indexOf(this.revisited) : history.length;
    if (place > 0 && !this.reviewing) this.revisited = history[place - 1];
  }

  forward() {
    const { history } = this.hand;
    if (this.revisited) this.revisited = history[history.indexOf(this.revisited) + 1] ?? null;
  }

  clear() {
    if (this.root.activeElement === this.$(".note")) this.$("main").focus();
    else if (!this.reviewing) this.choice = this.confidence = null;
  }

  note() {
    this.$(".note").hidden = false;
    this.$(".note").focus();
  }

  leaveNote() {
    this.$("main").focus();
    this.proceed();
  }

  toggle(option) {
    this.options[option] = !this.options[option];
    this.$(`[data-do="toggle ${option}"]`).ariaPressed = this.options[option];
    if (this.shown) this.drawTexts();
  }

  help() {
    this.$(".instructions .text").innerHTML = this.hand.instructions ?? "";
    this.$(".instructions").showModal();
    this.$(".instructions").scrollTop = 0;
  }

  begin() {
    this.$(".instructions").close();
  }

  cancel() {
    this.$(".reason").close();
  }

  // The hand has changed. A pair that someone is reading stays, even if its lease has gone:
  // swapping it under their eyes could put their label on the wrong pair.
  changed() {
    const { hand, current } = this;
    if (!this.opened && hand.state !== "loading") {
      this.opened = true;
      const [read] = remembered(this.readKey);
      if (read === undefined ? !hand.done : read !== hand.instructions) this.help();
    }
    const begun = this.shown === current && (this.choice || performance.now() - this.shownAt > GLANCE_MS);
    const mine = hand.queue.includes(current) || (begun && !hand.answered.has(current));
    const practising = this.reviewing && this.kind === "practice";
    if (!(current && (mine || practising))) this.current = hand.queue[0] ?? null;
    if (hand.trouble === "signed out" || hand.state === "stopped") this.current = null;
    if (!hand.history.includes(this.revisited)) this.revisited = null;
    this.draw();
  }

  show(id) {
    const earlier = this.revisited?.confidence ? this.revisited : {};
    Object.assign(this, { shown: id, shownAt: performance.now(), reviewing: false });
    [this.choice, this.confidence] = [earlier.choice, earlier.confidence];
    Object.assign(this.$(".note"), { value: earlier.note ?? "", hidden: !earlier.note });
    if (!id) return;
    if (earlier.seconds > this.clock.seconds(id)) this.clock.spent.set(id, earlier.seconds);
    this.drawTexts();
    this.$("main").scrollTop = 0;
    this.$("main").focus({ preventScroll: true });
  }

  drawTexts() {
    this.view.texts(this.hand.pairs.get(this.shown), this.options.raw);
    this.view.differences(this.options.differences);
  }

  draw() {
    const { hand, view, $ } = this;
    const id = this.revisited?.id ?? this.current;
    if (id !== this.shown) this.show(id);
    const { kind, reveal } = this;
    if (reveal?.votes && !this.reviewing) {
      // An adjudicator who comes back finds their first verdict as they left it.
      Object.assign(this, { reviewing: true, choice: reveal.given.choice, confidence: reveal.given.confidence });
    }
    const unsent = hand.outbox.all().length;
    this.clock.runFor(document.hidden || $(".instructions").open || this.reviewing ? null : id);
    view.status(hand, unsent, kind === "practice");
    if (!id) view.ending(hand, unsent);
    if (this.reviewing) view.reveal(reveal);
    if (reveal?.votes) $(".note").hidden = false;
    $(".note").placeholder = reveal?.votes ? "Your reason (needed if you change your verdict)" : "A note for the lead, saved with your label";
    Object.assign($(".card").dataset, { pair: id ?? "", choice: this.choice ?? "" });
    const visible = {
      ".pair": id,
      ".verdict": id,
      ".ending": !id,
      ".reveal": this.reviewing,
      '[data-do="proceed"]': this.reviewing && reveal,
      '[data-do="back"]': hand.desk === "label",
      '[data-do="forward"]': this.revisited,
      '[data-do="note"]': id && kind !== "practice",
      '[data-do="ask skip"]': id && kind !== "practice" && !this.revisited,
      '[data-do="ask flag"]': kind === "pair",
      '[data-do="ask discard"]': kind === "adjudication",
    };
    for (const [selector, on] of Object.entries(visible)) $(selector).hidden = !on;
    $('[data-do="back"]').disabled = !hand.history.length || this.revisited === hand.history[0];
    for (const button of view.all(".verdict [aria-pressed]")) {
      const [verb, value] = button.dataset.do.split(" ");
      button.ariaPressed = value === String(verb === "rate" ? this.confidence : this.choice);
      button.disabled = verb === "rate" && !this.choice;
    }
    view.say('[data-do="proceed"] span', reveal?.votes ? "Confirm" : "Next");
    view.say(".hint", id ? this.hint() : "");
  }

  hint() {
    if (this.reveal?.votes) {
      return this.needsReason() ? "Give a reason for the change, then confirm." : "Confirm your verdict, or change it.";
    }
    if (this.reviewing) return "";
    if (this.revisited) {
      const back = this.hand.history.length - this.hand.history.indexOf(this.revisited);
      return `${back} back. To change it, choose and then say how sure you are.`;
    }
    return this.choice ? "How sure are you?" : "Which answer is better?";
  }
}

// Streamlit calls this again whenever its data changes, and the result once, on leaving the page.
export default function ({ parentElement: root, data }) {
  if (!root.leaving || root.leaving.signal.aborted) {
    root.leaving = new AbortController();
    new Card(root, data, root.leaving.signal);
  }
  return () => root.leaving.abort();
}
