//! The value of `--since`.

use jiff::Span;
use jiff::civil::DateTime;
use tierwise::Timestamp;

use crate::words::ZONE;

/// A time with an offset, a local date or time, or a span back from now.
pub(crate) fn parse(text: &str) -> Result<Timestamp, &'static str> {
    let text = text.trim();
    let absolute = || Ok::<_, jiff::Error>(text.parse::<DateTime>()?.to_zoned(ZONE.clone())?.timestamp());
    let relative = || {
        let span: Span = text.to_ascii_lowercase().parse()?;
        Ok::<_, jiff::Error>(jiff::Timestamp::now().to_zoned(ZONE.clone()).checked_sub(span.abs())?.timestamp())
    };
    let time = text.parse().or_else(|_| absolute()).or_else(|_| relative());
    let time = time.map_err(|_| "expected a date such as 2026-12-01, or a span such as 12h, 7d, 2w or 3mo")?;
    Ok(Timestamp(time.as_second().try_into().unwrap_or_default()))
}
