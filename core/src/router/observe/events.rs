//! Which parts of the session each event reaches.

use crate::base::{Choice, Reason, Risk, Rule, Rung};
use crate::config::{Config, Mode};
use crate::pipeline::assess::{Context, assess};
use crate::pipeline::floor::{Facts, floor};
use crate::pipeline::read::read;
use crate::router::Router;
use crate::session::event::{Action, Event, ModelSwitch, Pin, Purpose, Usage};
use crate::session::{Choices, Control, Notes, Session, Task};

pub(crate) fn apply(router: &Router, event: Event, session: &mut Session, notes: &mut Notes) {
    let config = &router.config;
    let (mode, risk_before) = (session.control(config).mode(), session.task.floor.risk);
    let (chance_before, floor_before) = (session.task.floor.chance(), session.task.floor.least);
    let (mut is_new_work, mut has_grown) = (false, false);
    match event {
        Event::Usage(usage) => on_usage(config, &usage, session, notes),
        Event::SideUsage(side) => {
            let control = Control { config, host: &session.host, choices: &session.choices };
            let ledger = &mut session.conversation.ledger;
            notes.actions.push(Action::Charge(ledger.charge(&side, control)));
            if side.purpose != Purpose::Question {
                ledger.warn_of_runaway(mode, notes);
            }
        }
        Event::TaskEnded => {
            session.task = Task::default();
            if let Some(turn) = &mut session.turn {
                turn.progress.is_closed = true;
            }
            notes.reasons.push(Reason::new(Rule::TaskEnded, "you ended the task"));
        }
        Event::Compacted => {
            session.conversation.forget();
            // A turn that has not begun was planned on caches that are now gone.
            if let Some(turn) =
                session.turn.as_ref().filter(|turn| !turn.progress.has_begun && !turn.progress.has_acted)
            {
                session.replan(config, Some(turn.minimum), false, notes);
            }
        }
        Event::Cleared => session.clear(),
        Event::Pin(pin) => on_pin(config, &pin, session, notes),
        Event::ModelSwitch(switch) => on_model_switch(config, &switch, session, notes),
        Event::Session(change) => {
            session.choices.change(&change);
            if let Some(setup) = &change.setup {
                session.set_up(setup, &router.agents);
            }
            session.host.clock.set(change.now);
            session.conversation.ledger.read(change.meter);
        }
        Event::Recall(recall) => session.recall(config, &recall),
        _ if mode == Mode::Off => {}
        Event::Interjection(interjection) => {
            let reading = read(config, &interjection.prompt);
            let verdict = assess(&router.rules, &reading, Context::default());
            if reading.commands().reset {
                session.reset_pins();
            }
            if session.turn.is_some() {
                session.choices.pin_turn(reading.commands().choice(), None);
            }
            let floor = floor(config, &verdict, Facts::default());
            session.supervisor(config, notes).on_interjection(&reading, &verdict, floor);
            is_new_work = true;
        }
        Event::Judged(judged) => session.on_judged(config, &judged.judge_replies, notes),
        Event::Failed(failure) => session.record_failure(config, &failure, notes),
        Event::Tool(mut tool) => {
            config.translate_tool(&mut tool.tool, &mut tool.input);
            has_grown = session.supervisor(config, notes).on_tool(&tool);
            is_new_work = true;
        }
        Event::Stop(stop) => {
            session.conversation.record_stop(&stop);
            session.supervisor(config, notes).on_stop(&stop);
        }
        Event::AgentStarted(start) => session.subagents.mark_started(&start.agent, &start.id),
        Event::AgentFinished(report) => session.supervisor(config, notes).on_agent_finished(report.answer.as_deref()),
    }
    if session.task.floor.risk > risk_before {
        session.supervisor(config, notes).on_risk_raised();
    }
    // More work, or a likelier risk, may be worth a stronger model for the rest of the turn.
    let is_riskier = is_new_work && session.task.floor.chance() > chance_before;
    let takes_floors_effort =
        is_new_work && session.host.abilities().direct && session.task.floor.least != floor_before;
    if takes_floors_effort || (has_grown || is_riskier) && session.task.floor.risk < Risk::Critical {
        session.replan(config, session.turn.as_ref().and_then(|turn| turn.route.model), true, notes);
    }
}

fn on_usage(config: &Config, usage: &Usage, session: &mut Session, notes: &mut Notes) {
    let known = session.find_model(config, &usage.model);
    let growth = usage.tokens().context().saturating_sub(session.conversation.tokens);
    session.supervisor(config, notes).on_request(usage, known, growth);
    session.record_request(config, usage, known, notes);
}

fn on_pin(config: &Config, pin: &Pin, session: &mut Session, notes: &mut Notes) {
    let model = pin.model.as_deref().and_then(|name| session.control(config).rung_of(name));
    session.supervisor(config, notes).learn_from_pin(model, false);
    if !pin.turn {
        session.choices.pin_session(pin);
    } else if session.turn.is_some() {
        session.choices.pin_turn(Choice { model, effort: pin.effort }, pin.model.as_deref());
        let pinned = [model.map(|model| model.to_string()), pin.effort.map(|effort| format!("{effort} effort"))];
        let reason = |pinned| Reason::new(Rule::AuthorityHost, format!("{pinned} is pinned for this turn"));
        notes.reasons.extend(pinned.into_iter().flatten().map(reason));
    }
    session.supervisor(config, notes).follow_pins();
}

fn on_model_switch(config: &Config, switch: &ModelSwitch, session: &mut Session, notes: &mut Notes) {
    let to_model = session.control(config).rung_of(&switch.to_model);
    if let Some(pin) = Choices::pin_in(switch) {
        on_pin(config, &pin, session, notes);
    } else if switch.source == "resume" {
        let may_be_routed = session.host.abilities().model && to_model == session.conversation.last_model;
        session.choices.resume_on(&switch.to_model, may_be_routed);
    } else if switch.source == "auto" && session.choices.follows_plan_mode() {
        session.choices.plan_mode = to_model == Some(Rung::Opus);
        session.supervisor(config, notes).follow_pins();
    }
}
