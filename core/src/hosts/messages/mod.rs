//! Conversations and responses, in the shapes of Anthropic's and OpenAI's APIs and of the Vercel AI SDK.
//!
//! They gain fields and kinds of block all the time, so the readers check what they use and pass over the rest.

mod call;
mod conversation;
mod json;
mod markers;
mod message;
mod request;
mod response;
mod route;
mod steps;
mod text;

pub use self::conversation::Messages;
pub use self::request::MessagesRequest;
pub use self::response::Response;
pub(in crate::hosts) use self::route::GATEWAY;
