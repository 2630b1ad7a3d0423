//! Joins lines into conversations, with one response for each message.

use std::collections::BTreeMap;

use tierwise::event::Stop;
use tierwise::{RouteRequest, SpawnRequest};

use super::line::{Line, Meaning};
use super::tools::ToolCalls;
use super::{Conversation, Item, Response, Step};

/// Past this many conversations in one file, the one that has been quiet for longest is ended.
const MAX_OPEN: usize = 64;

pub(super) struct Conversations<V> {
    /// The one that spoke last is last.
    open: Vec<Open>,
    started: u64,
    out: Output<V>,
}

/// A conversation that may get more lines.
struct Open {
    agent: Option<u64>,
    conversation: Conversation,
    /// A slash command that no model has answered yet.
    command: Option<Box<RouteRequest>>,
    /// The message whose lines are still coming, with its id.
    message: Option<(Option<u64>, Response)>,
    /// That message's tool calls, if it has any.
    tool_calls: Option<ToolCalls>,
    last_reply: Option<String>,
    /// The folder that the session started in. The shell may wander, and the project does not.
    cwd: Option<String>,
}

/// Hands finished steps to the visitor.
struct Output<V> {
    visit: V,
    /// The most output seen for each message. A hash table would need thrice its size in order to grow.
    outputs: BTreeMap<u64, u32>,
}

impl<V: FnMut(Item)> Conversations<V> {
    pub(super) const fn new(visit: V) -> Self {
        Self { open: Vec::new(), started: 0, out: Output { visit, outputs: BTreeMap::new() } }
    }

    pub(super) fn take(&mut self, Line { agent, cwd, meaning }: Line) {
        let mut open = self.open.iter().rposition(|open| open.agent == agent).map(|index| self.open.remove(index));
        // Old versions give subagents no id, so only a brief tells one from the next.
        if let Some(earlier) = open.take_if(|_| matches!(meaning, Meaning::Brief(_))) {
            self.out.end(earlier);
        }
        let mut open = open.unwrap_or_else(|| self.start(agent));
        if open.cwd.is_none() {
            open.cwd = cwd;
        }
        self.out.advance(&mut open, meaning);
        self.open.push(open);
    }

    fn start(&mut self, agent: Option<u64>) -> Open {
        let quietest = self.open.iter().position(|open| open.agent.is_some());
        if self.open.len() >= MAX_OPEN
            && let Some(index) = quietest
        {
            self.out.end(self.open.remove(index));
        }
        self.started += 1;
        let conversation = Conversation { number: self.started, is_subagent: agent.is_some() };
        Open { agent, conversation, command: None, message: None, tool_calls: None, last_reply: None, cwd: None }
    }

    pub(super) fn progress(&mut self, bytes: u64) {
        (self.out.visit)(Item::Progress(bytes));
    }

    pub(super) fn end_file(&mut self) {
        self.open.drain(..).for_each(|open| self.out.end(open));
    }
}

impl<V: FnMut(Item)> Output<V> {
    fn advance(&mut self, open: &mut Open, meaning: Meaning) {
        let command = open.command.take();
        match meaning {
            Meaning::Prompt(prompt) => self.prompt(open, prompt),
            Meaning::Command(command) => open.command = Some(command),
            Meaning::Brief(brief) => self.step(open, Step::Brief(Box::new(SpawnRequest::new(brief)))),
            Meaning::HostText => {}
            Meaning::ToolResults(results) => {
                open.command = command;
                if let Some(calls) = &mut open.tool_calls {
                    calls.add_results(results);
                }
            }
            Meaning::Block { id, response, text, tool_calls } => {
                if let Some(command) = command {
                    self.prompt(open, command);
                }
                let is_reply = !text.is_empty() && response.request.tokens.context() > 0;
                self.block(open, id, *response);
                if is_reply {
                    open.last_reply = Some(text);
                }
                if !tool_calls.is_empty() && !open.conversation.is_subagent {
                    open.tool_calls.get_or_insert_default().add_calls(tool_calls);
                }
            }
            Meaning::Compacted => {
                // A command's work may begin with a compaction.
                open.command = command;
                self.step(open, Step::Compacted);
            }
            Meaning::Cleared => {
                open.last_reply = None;
                self.step(open, Step::Cleared);
            }
        }
    }

    fn prompt(&mut self, open: &mut Open, mut prompt: Box<RouteRequest>) {
        prompt.last_reply.clone_from(&open.last_reply);
        self.step(open, Step::Prompt(prompt));
    }

    /// Each block repeats the usage so far, so the one with the most output is final.
    fn block(&mut self, open: &mut Open, id: Option<u64>, response: Response) {
        match &mut open.message {
            Some((same, earlier)) if id.is_some() && *same == id => {
                let output =
                    |it: &Response| it.earlier.iter().chain([&it.request]).map(|it| it.tokens.output).sum::<u64>();
                if output(&response) >= output(earlier) {
                    *earlier = response;
                }
            }
            _ => {
                self.finish_message(open);
                open.message = Some((id, response));
            }
        }
    }

    fn finish_message(&mut self, open: &mut Open) {
        let Some((id, mut response)) = open.message.take() else { return };
        if let Some(id) = id {
            let output = u32::try_from(response.request.tokens.output).unwrap_or(u32::MAX);
            let counted = self.outputs.get(&id).copied();
            self.outputs.insert(id, output.max(counted.unwrap_or_default()));
            response.request.counted_output = counted.map(u64::from);
        }
        response.folder.clone_from(&open.cwd);
        // The host's own messages, such as errors, have no input and end no turn in the usual way.
        let is_from_model = response.request.tokens.context() > 0;
        (self.visit)(Item::Step(open.conversation, Step::Response(response)));
        if let Some(calls) = open.tool_calls.take() {
            for mut call in calls.finish() {
                call.cwd.clone_from(&open.cwd);
                (self.visit)(Item::Step(open.conversation, Step::Tool(Box::new(call))));
            }
        } else if is_from_model && !open.conversation.is_subagent {
            let stop = Stop { last_reply: open.last_reply.clone(), ..Stop::default() };
            (self.visit)(Item::Step(open.conversation, Step::Stop(Box::new(stop))));
        }
    }

    fn step(&mut self, open: &mut Open, step: Step) {
        self.finish_message(open);
        (self.visit)(Item::Step(open.conversation, step));
    }

    fn end(&mut self, mut open: Open) {
        self.finish_message(&mut open);
        (self.visit)(Item::End(open.conversation));
    }
}
