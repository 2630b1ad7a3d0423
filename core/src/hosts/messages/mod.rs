//! Conversations and responses, in the shapes of Anthropic's Messages API and OpenAI's Chat Completions.
//!
//! Both APIs gain fields and kinds of block all the time, so the readers check what they use and pass over the rest.

mod conversation;
mod json;
mod message;
mod response;
mod route;

pub use self::conversation::Messages;
pub use self::response::Response;
pub use self::route::MessagesRequest;
