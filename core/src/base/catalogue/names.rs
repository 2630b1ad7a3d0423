//! The ways in which hosts, clouds and gateways spell a model.

/// Whether an id is spelt as Bedrock or Google Cloud spell it. There, a change of effort loses the cache.
pub(crate) fn is_cloud_id(id: &str) -> bool {
    id.contains("anthropic.") || id.contains('@')
}

/// Whether an agent's `model` says that it follows its parent.
pub(crate) fn is_inherit(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case("inherit")
}

pub(crate) fn without_window(name: &str) -> &str {
    name.split('[').next().unwrap_or_default().trim()
}

/// `claude-opus-5-6` is a version of `claude-opus-5` and of `opus-5`.
pub(super) fn is_version_of(id: &str, prefix: &str) -> bool {
    let prefix = prefix.to_ascii_lowercase();
    let rest = id.strip_prefix(&prefix).or_else(|| id.strip_prefix("claude-")?.strip_prefix(&prefix));
    let is_more_digits = |rest: &str| rest.starts_with('-') && rest.bytes().all(|it| it == b'-' || it.is_ascii_digit());
    rest.is_some_and(|rest| rest.is_empty() || is_more_digits(rest))
}

/// An id without its provider, date and variant, in Anthropic's own spelling.
pub(super) fn plain_id(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let name = name.rsplit('/').next().unwrap_or_default();
    let name = name.rsplit("anthropic.").next().unwrap_or_default();
    let mut name = without_dashed_date(name.split(['@', ':']).next().unwrap_or_default());
    let is_claude = name.starts_with("claude");
    let is_suffix = |last: &str| {
        let is_date = last.len() == 8 && is_number(last);
        // Another vendor's fast model is a model of its own.
        last == "latest" || is_claude && last == "fast" || is_date || last.strip_prefix('v').is_some_and(is_number)
    };
    while let Some((stem, _)) = name.rsplit_once('-').filter(|(_, last)| is_suffix(last)) {
        name = stem;
    }
    if !is_claude {
        return name.to_owned();
    }
    // Some gateways put the version before the family, as in `claude-4.6-opus`.
    let mut parts: Vec<_> = name.split(['-', '.']).collect();
    parts.sort_by_key(|part| is_number(part));
    parts.join("-")
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// OpenAI dates its ids as in `gpt-5-mini-2025-08-07`.
fn without_dashed_date(name: &str) -> &str {
    const SHAPE: &str = "-0000-00-00";
    let has_shape =
        |end: &str| end.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }).eq(SHAPE.bytes());
    match name.split_at_checked(name.len().saturating_sub(SHAPE.len())) {
        Some((stem, end)) if has_shape(end) => stem,
        _ => name,
    }
}

/// Whether an id is one of Anthropic's.
pub(crate) fn is_claude(id: &str) -> bool {
    id.contains("claude")
}
