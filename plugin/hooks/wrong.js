// `/tierwise wrong` and `/tierwise new`. The program finds the likely fixes, and saves the one that the user picks.

/** @import { Choices, Complaint, Fix, SavedFix } from '../types/wire.js' */
/** @import { Host } from './register.js' */
/** @import { PluginSession } from './session.js' */
import { literal, printable } from "./text.js";

/** @type {Record<Fix, { verb: string, label: string, question: string }>} */
const FIXES = {
  no_risk: { verb: "risk", label: "A word is no risk here", question: "Which words are no risk" },
  stronger: { verb: "weak", label: "This needed a stronger model", question: "Which words mark such a prompt" },
};
const ALL_FIXES = /** @type {Fix[]} */ (Object.keys(FIXES));
const [TASK_IS_OVER, LEAVE] = ["This task is over", "Leave it"];
const UNCHANGED = "Nothing changed. With no dialog, use `/tierwise wrong risk WORDS`, `wrong weak WORDS` or `new`.";

/**
 * @param {Host} host
 * @param {PluginSession} session
 */
export async function endTask(host, session) {
  await session.record(host, { type: "task_ended" });
  return "The task is over, so the next prompt is routed afresh.";
}

/**
 * @param {Host} host
 * @param {PluginSession} session
 * @param {string[]} args nothing, or a fix's verb and its words; then `everywhere`, if it is for every project
 */
export async function correct(host, session, args) {
  const everywhere = args.at(-1)?.toLowerCase() === "everywhere";
  const [verb, ...words] = everywhere ? args.slice(0, -1) : args;
  const { prompt, decision, status, stored, program } = session;
  const model = decision?.recommended.model;
  if (!model || !program) return "No prompt has been routed yet.";
  /** @type {Complaint} */
  const complaint = { prompt, model, risky_words: status.floor_reason?.words, cwd: stored.cwd, everywhere };
  let fix = ALL_FIXES.find((name) => FIXES[name].verb === verb?.toLowerCase());
  let phrase = words.join(" ");
  if (verb && !fix) return UNCHANGED;
  if (!fix) {
    const choices = /** @type {Choices} */ (await program.call("correct", complaint));
    const labels = ALL_FIXES.filter((name) => choices[name].length > 0).map((name) => FIXES[name].label);
    const label = await ask(host, `What was wrong with ${model} for that prompt?`, [...labels, TASK_IS_OVER]);
    if (label === TASK_IS_OVER) return endTask(host, session);
    fix = ALL_FIXES.find((name) => FIXES[name].label === label);
    if (!fix) return UNCHANGED;
    phrase = await ask(host, `${FIXES[fix].question} ${place(everywhere)}?`, choices[fix].map(printable));
    if (phrase === LEAVE) return UNCHANGED;
  }
  complaint.fix = fix === "no_risk" ? { no_risk: phrase } : { stronger: phrase };
  const saved = /** @type {SavedFix} */ (await program.call("correct", complaint));
  const lines = describe(fix, literal(phrase), saved, everywhere);
  if (fix === "no_risk") lines.push(await endTask(host, session));
  return lines.join("\n");
}

/**
 * The dialog has two to four rows. It fails on Esc and where nobody can answer.
 * @param {Host} host
 * @param {string} question
 * @param {string[]} options
 */
function ask(host, question, options) {
  return host.ask(question, [...options, LEAVE].slice(0, 4)).catch(() => LEAVE);
}

/**
 * @param {Fix} fix
 * @param {string} phrase
 * @param {SavedFix} saved
 * @param {boolean} everywhere
 */
function describe(fix, phrase, { path, model }, everywhere) {
  const [effect, undo] =
    fix === "no_risk"
      ? [`${phrase} is no risk, though the words around it may be`, "take it out of `risk.ignore_words`"]
      : [`a prompt with ${phrase} counts as harder work`, "delete the last `[[rules]]` table"];
  return [
    `Saved: ${place(everywhere)}, ${effect}.`,
    `By itself, that prompt now goes to ${model ?? "the session's model"}.`,
    `To undo it, ${undo} in ${literal(path)}.`,
  ];
}

/** @param {boolean} everywhere */
function place(everywhere) {
  return everywhere ? "in every project" : "in this project";
}
